"""Dead-end situations (Ng Definition 27) as plain data, and the literals that they are made of."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rrl_ros.learning.actor_critic.grammar import Grammar
from rrl_ros.learning.approximation import Approximation
from rrl_ros.learning.base_features import BIAS, ground_atoms, literals_for, lone_types, relations
from rrl_ros.learning.observation import Task
from rrl_ros.learning.settings import Addition
from rrl_ros.learning.vocabulary import SHARED, Vocabulary
from rrl_ros.logic.literals import Conjunction, Literal, in_order

LEAST_RISK = 0.02
"""Below this share of its tries, an action is taken to have been blamed by accident."""
_FEWEST_TO_BE_SURE = 3
_CHAINS: list[Addition] = ["chains"]


class Situation(NamedTuple):
    """An action, and a condition in which it has led to a dead end."""

    block: str
    """As the vocabulary names it."""
    condition: Conjunction
    tried: int
    failed: int
    action: str = ""
    """For a ground situation, the one ground action that it is about."""
    heeded: bool = True
    """If not, it has proved worth the risk, and forbids nothing."""

    @property
    def is_fatal(self) -> bool:
        return self.failed == self.tried >= _FEWEST_TO_BE_SURE


def first_order_literals(tasks: Sequence[Task]) -> list[list[Literal]]:
    """By block: the state as Eq. 4.6 lifts it, and what holds one relation away from an argument
    or where the agent is. Without those, the way into a trap looks like the way past it.
    """
    vocabulary = tasks[0].vocabulary
    lone = lone_types(vocabulary, [task.problem for task in tasks])
    grammar = Grammar(vocabulary, _CHAINS)
    simplest = [each for each in grammar.primitives if not each.is_number]
    of_things = [each for each in simplest if each.sort]
    summaries = (each for concept in of_things for each in grammar.summaries(concept))
    concepts = [*simplest, *grammar.chains(of_things), *summaries]
    return [
        [*relations(vocabulary, signature, lone), *literals_for(signature, concepts, vocabulary)]
        for signature in vocabulary.blocks.values()
    ]


def ground_literals(vocabulary: Vocabulary) -> list[list[Literal]]:
    return [ground_atoms(vocabulary)] * len(vocabulary.blocks)


def describer_of(
    situations: Iterable[Situation], vocabulary: Vocabulary, more: Sequence[list[Literal]] = ()
) -> Approximation:
    """A feature for each atom that the situations test, and for `more` of them, by block."""
    atoms = {name: [*more[block]] if more else [] for block, name in enumerate(vocabulary.blocks)}
    for situation in situations:
        atoms[situation.block] += (e._replace(negated=False) for e in in_order(situation.condition))
    features = [
        [BIAS, *(frozenset({each}) for each in dict.fromkeys(own))] for own in atoms.values()
    ]
    features[SHARED] = []
    return Approximation(features, [[0.0] * len(own) for own in features])

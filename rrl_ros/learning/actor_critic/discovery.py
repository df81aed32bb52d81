"""The features that the actor-critic starts from, and those that it adds."""

import numpy as np

from rrl_ros.learning.actor_critic.batch import Batch
from rrl_ros.learning.actor_critic.evidence import (
    Evidence,
    actor_evidence,
    critic_evidence,
    samples_of,
)
from rrl_ros.learning.actor_critic.grammar import Grammar
from rrl_ros.learning.actor_critic.pool import find_concepts
from rrl_ros.learning.actor_critic.selection import Selector
from rrl_ros.learning.approximation import Rules
from rrl_ros.learning.base_features import BIAS, literals_for, lone_types, relations
from rrl_ros.learning.observation import Task
from rrl_ros.learning.schedule import thrift
from rrl_ros.learning.settings import Natural
from rrl_ros.learning.vocabulary import SHARED
from rrl_ros.logic.concepts import Concept, Op, complexity
from rrl_ros.logic.literals import Conjunction, in_order

_ALWAYS_OFFERED = 3
"""Each unit of complexity beyond this halves a concept's chance of being tried."""
_GLANCE, _LOOK = 1500, 12_000
"""The decisions on which many concepts are tried, and then the few that promise most."""
_STATES = 300
"""On which concepts are told apart."""
_PICKS = 12
_MOST, _MOST_SHARED = 1000, 60


def first_features(tasks: list[Task], settings: Natural) -> list[list[Conjunction]]:
    """A bias, each predicate of an argument or of none, and each between arguments."""
    vocabulary = tasks[0].vocabulary
    lone = lone_types(vocabulary, [task.problem for task in tasks])
    simplest = [e for e in Grammar(vocabulary, settings.concepts).primitives if not e.is_number]
    blocks = []
    for signature in vocabulary.blocks.values():
        literals = literals_for(signature, simplest, vocabulary)
        literals += relations(vocabulary, signature, lone)
        blocks.append([BIAS, *(frozenset({each}) for each in literals)])
    return blocks


class Discovery:
    """Keeps one pool of concepts, which it finds when it is first asked."""

    def __init__(self, tasks: list[Task], settings: Natural, random: np.random.Generator) -> None:
        self._tasks, self._random = tasks, random
        self._grammar = Grammar(tasks[0].vocabulary, settings.concepts)
        self._pool: list[Concept] = []
        self._times_asked, self._thrift = 0, max(thrift(tasks), 0.1)

    def _fewer(self, usual: int) -> int:
        return int(usual * self._thrift)

    def extended(self, blocks: list[Rules], batches: list[Batch], scale: float) -> list[Rules]:
        known, random = [[*each] for each in blocks], self._random
        if not self._times_asked:
            literals = (
                each for block in known[1:] for feature in block for each in in_order(feature)
            )
            used = [each.predicate for each in literals if isinstance(each.predicate, Concept)]
            self._pool = find_concepts(
                self._grammar, samples_of(batches, self._fewer(_STATES), random), used, random
            )
        self._times_asked += 1
        # Now and then it explains the advantages afresh, to find one rule for a patchwork of many.
        is_afresh = self._times_asked % 3 == 2
        errors = [each.advantages if is_afresh else each.actor_errors for each in batches]
        offered = [
            e for e in self._pool if random.random() < 0.5 ** (complexity(e) - _ALWAYS_OFFERED)
        ]

        def selector(concepts: list[Concept], evidence: Evidence) -> Selector:
            return Selector(concepts, self._tasks, known, evidence, scale)

        glance, look = (
            actor_evidence(batches, errors, self._fewer(size), random) for size in (_GLANCE, _LOOK)
        )
        promising = selector([*filter(_holds_at_any_size, offered)], glance).promising()
        picks = [*selector(promising, look).best(_PICKS)] if sum(map(len, known)) < _MOST else []
        if len(known[SHARED]) < _MOST_SHARED:
            of_states = [each for each in offered if not each.sort]
            picks += selector(
                of_states, critic_evidence(batches, self._fewer(_GLANCE), random)
            ).best(_PICKS // 2)
        extended = [dict(each) for each in blocks]
        for block, feature in picks:
            extended[block][feature] = 0.0
        # On a small problem a short chain does as well as these, so errors would not call for them.
        plainest = [e for e in self._pool if e.op in (Op.MOST, Op.CLOSER) and complexity(e) == 1]
        vocabulary = self._tasks[0].vocabulary
        for rules, signature in zip(extended, vocabulary.blocks.values(), strict=True):
            for literal in literals_for(signature, plainest[:_PICKS], vocabulary):
                rules.setdefault(frozenset({literal}), 0.0)
        return extended


def _holds_at_any_size(concept: Concept) -> bool:
    """A total over all things tells how far an episode has come, but only at one size."""
    return not (concept.op == Op.AT_LEAST and not concept.sort and concept.operands[0].operands)

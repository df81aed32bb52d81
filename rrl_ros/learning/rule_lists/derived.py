"""The derived relations that a rule may use: the other learners' concepts, one link deep. Longer
chains are written with variables.
"""

from collections.abc import Collection

from rrl_ros.learning.actor_critic.grammar import Grammar
from rrl_ros.learning.rule_lists.rules import GOAL
from rrl_ros.learning.settings import Addition
from rrl_ros.learning.vocabulary import Vocabulary
from rrl_ros.logic.concepts import Concept, Op, predicates_of

KINDS: tuple[Addition, ...] = ("counts", "closure", "distance", "extremes")
_COUNTS = (1, 2, 3)


def derived_relations(vocabulary: Vocabulary, kinds: Collection[Addition] = KINDS) -> list[Concept]:
    grammar = Grammar(vocabulary, kinds)
    simplest = [each for each in grammar.simplest() if not _reads_a_place_in_a_goal(each)]
    truths = [each for each in simplest if not each.is_number]
    amounts = [each for each in simplest if each.is_number]
    # Between two sorts, a count seldom says more than that there is one.
    chained = [each for each in grammar.chains(truths) if each.sort == each.operands[0].sort]
    tests = (
        test
        for number in (*amounts, *chained)
        for test in grammar.tests(number, () if _is_fluent(number, vocabulary) else _COUNTS, ())
    )
    return [*tests, *(each for each in grammar.comparisons(amounts) if each.op == Op.LESS)]


def _reads_a_place_in_a_goal(concept: Concept) -> bool:
    return any(name.startswith(GOAL) for name in predicates_of(concept))


def _is_fluent(number: Concept, vocabulary: Vocabulary) -> bool:
    """Its own value is tested by a range."""
    return not number.operands and number.link[0].predicate in vocabulary.numeric

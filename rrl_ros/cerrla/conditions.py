"""The conditions that a rule may be given (Sarjant §5.5), before anything is known to hold.

A condition is one literal, or a chain of them with variables of its own. It is added to a rule, and
dropped, as a whole.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product
from math import inf
from typing import NamedTuple

from rrl_ros.learning.base_features import literals_for
from rrl_ros.learning.rule_lists.rules import (
    GOAL,
    Rule,
    goal_literal,
    goal_name,
    signature_of,
)
from rrl_ros.learning.vocabulary import Signature, Vocabulary
from rrl_ros.logic.concepts import Concept
from rrl_ros.logic.literals import (
    ANYTHING,
    UNBOUNDED,
    Conjunction,
    Literal,
    Term,
    in_order,
    size_of,
)

Condition = Conjunction
Ranges = Mapping[str, tuple[float, float]]
_LINK = "Link"


class Draft(NamedTuple):
    """A rule, with its conditions still apart."""

    action: str
    conditions: frozenset[Condition] = frozenset()

    @property
    def size(self) -> float:
        return 1 + sum(cost_of(each)[0] for each in self.conditions)


@lru_cache(1 << 16)
def as_rule(draft: Draft) -> Rule:
    def own(term: Term, number: int) -> Term:
        return f"{term}_{number}" if isinstance(term, str) and term.startswith(_LINK) else term

    literals = (
        literal._replace(terms=tuple(own(term, number) for term in literal.terms))
        for number, condition in enumerate(sorted(draft.conditions, key=cost_of))
        for literal in condition
    )
    return Rule(draft.action, frozenset(literals))


def as_draft(rule: Rule) -> Draft:
    """Literals that share a variable stay together."""
    groups: list[set[Literal]] = []
    for literal in in_order(rule.conditions):
        joined = [each for each in groups if any(literal.variables & e.variables for e in each)]
        groups = [each for each in groups if each not in joined] + [{literal}.union(*joined)]
    return Draft(rule.action, frozenset(map(frozenset, groups)))


@lru_cache(1 << 16)
def cost_of(condition: Condition) -> tuple[float, int, int, int, str]:
    """Of two that say the same, the first in this order is kept (§5.3.3)."""
    said = [each for each in condition if not (goal_name(each.predicate) and each.variables)]
    return (
        size_of(said) + 0.5 * sum(isinstance(each.predicate, Concept) for each in said),
        sum(each.negated for each in said),
        sum(len(each.terms) for each in condition),
        sum(each.terms.count(ANYTHING) for each in said),
        repr(in_order(condition)),
    )


def opposite_of(condition: Condition) -> Condition | None:
    """A chain has none, nor has putting a goal object in an argument's place."""
    plain = {each for each in condition if goal_name(each.predicate)}
    said = condition - plain
    return frozenset({*plain, *(each.opposite for each in said)}) if len(said) == 1 else None


class Language:
    def __init__(
        self, vocabulary: Vocabulary, action: str, ranges: Ranges, *, names_goals: bool
    ) -> None:
        self._vocabulary, self._signature, self._ranges = (
            vocabulary,
            vocabulary.blocks[action],
            ranges,
        )
        known = vocabulary.predicates
        self._goals = {
            str(goal_name(name)): known[name][0]
            for name in known
            if goal_name(name) and names_goals
        }
        self._predicates = [name for name in known if not name.startswith(("type:", GOAL))]

    def atoms(self, *, anywhere: bool) -> Iterator[Condition]:
        """About an argument of the action, unless they may be `anywhere` in the state. To put a
        goal object in an argument's place is to say that it is one.
        """
        for literal in self._literals(self._goals):
            if anywhere or any(isinstance(term, int) for term in literal.terms):
                yield frozenset({literal, *(goal_literal(g, g) for g in literal.variables)})
        for (name, type_), (place, own) in product(self._goals.items(), enumerate(self._signature)):
            if type_ == own:
                yield frozenset({goal_literal(name, place)})

    def derived(self, concepts: Sequence[Concept]) -> Iterator[Condition]:
        for literal in literals_for(self._signature, concepts, self._vocabulary):
            yield frozenset({literal})

    def longer(self, chain: Condition) -> Iterator[Condition]:
        """Where its last literal has any object, a variable, and one more literal about that."""
        links = sorted({name for each in chain for name in each.variables})
        link, last = f"{_LINK}{len(links)}", {*links[-1:]}
        for end in in_order(chain):
            is_open = not end.negated and isinstance(end.predicate, str) and last <= end.variables
            for place, type_ in enumerate(signature_of(end, self._vocabulary) if is_open else ()):
                if end.terms[place] == ANYTHING and len(end.terms) > 1:
                    terms = (*end.terms[:place], link, *end.terms[place + 1 :])
                    rest = chain - {end} | {end._replace(terms=terms)}
                    for each in self._literals({link: type_}):
                        if link in each.terms and each not in rest:
                            yield from (rest | {each}, rest | {each.opposite})

    def _literals(self, variables: Mapping[str, str]) -> Iterator[Literal]:
        typed: list[tuple[Term, str]] = [*enumerate(self._signature), *variables.items()]
        for name in self._predicates:
            signature: Signature = self._vocabulary.predicates[name]
            choices = ([*(t for t, own in typed if own == type_), ANYTHING] for type_ in signature)
            for terms in product(*choices):
                named = [each for each in terms if each != ANYTHING]
                is_trivial = name.startswith(("same:", "is:")) and not all(
                    isinstance(each, int) for each in terms
                )
                if len({*named}) == len(named) and not is_trivial:
                    literal = Literal(name, terms)
                    is_number = name in self._vocabulary.numeric
                    yield from split(literal, self._ranges) if is_number else [literal]


def split(literal: Literal, ranges: Ranges) -> list[Literal]:
    """§5.5.2: the lower, middle and upper half of its range, and each side of zero. An end that
    lies at the limit of what has been seen stays open.
    """
    least, most = ranges.get(str(literal.predicate), (0.0, 0.0))
    floor, ceiling = literal.bounds
    low, high = max(floor, least), min(ceiling, most)

    def cut(share: float) -> float:
        value = low + share * (high - low)
        is_whole = least % 1 == most % 1 == 0 and most - least > 1
        return float(round(value)) if is_whole else float(f"{value:.4g}")

    parts = [(floor, cut(0.5)), (cut(0.25), cut(0.75)), (cut(0.5), ceiling)]
    parts += [(floor, 0.0), (0.0, ceiling)] * (low < 0 < high)
    parts = [(-inf if a <= least else a, inf if b >= most else b) for a, b in parts]
    return [
        literal._replace(bounds=each)
        for each in dict.fromkeys(parts)
        if low < high and each not in (literal.bounds, UNBOUNDED) and each[0] <= each[1]
    ]


def narrower(condition: Condition, ranges: Ranges) -> list[Condition]:
    return [
        condition - {literal} | {part}
        for literal in in_order(condition)
        if literal.bounds != UNBOUNDED
        for part in split(literal, ranges)
    ]

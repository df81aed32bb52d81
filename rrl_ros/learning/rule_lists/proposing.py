"""Which of the actions on offer each rule of a list proposes (Sarjant §4.5), in any world."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Flags, Ints, Words, inlined, kernel, starts_of
from rrl_ros.learning.rule_lists.rules import Rule
from rrl_ros.learning.vocabulary import DOING_NOTHING, SHARED, Vocabulary
from rrl_ros.logic.concepts import Concept
from rrl_ros.logic.matcher import (
    VARIABLE_LIMIT,
    Facts,
    Literals,
    Search,
    encode,
    match,
    new_search,
    plan,
)

_ONE = np.uint64(1)


class RuleTable(NamedTuple):
    """Rule r tests `steps[starts[r]:starts[r + 1]]`."""

    blocks: Ints
    starts: Ints
    steps: Ints
    literals: Literals
    used: Flags
    """Whether it has decided anything."""


class Desk(NamedTuple):
    """Working memory."""

    having: Words
    group: Ints
    search: Search


def new_desk(arity: int, objects: int) -> Desk:
    having = np.zeros((arity, objects), np.uint64)
    return Desk(having, np.zeros(64, np.int32), new_search(VARIABLE_LIMIT, objects))


class Encoder:
    """A search makes thousands of lists of the same rules, so each is planned only once."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._numbers: dict[str | Concept, int] = {
            name: number for number, name in enumerate(vocabulary.predicates)
        }
        self._blocks = {name: number for number, name in enumerate(vocabulary.blocks)}
        self._width = max([2, *map(len, vocabulary.predicates.values())])
        self._known: dict[Rule, tuple[list[str | Concept], Literals]] = {}
        self._nothing = encode([], [], [], self._width)

    def table(self, rules: Sequence[Rule]) -> tuple[RuleTable, list[Concept]]:
        """With the concepts that it reads, which are numbered after the predicates."""
        parts = [self._known.get(each) or self._encode(each) for each in rules]
        numbers, concepts = self._numbers, dict[str | Concept, int]()
        predicates = [
            numbers[each]
            if type(each) is str
            else concepts.setdefault(each, len(numbers) + len(concepts))
            for own, _ in parts
            for each in own
        ]
        _, *columns = zip(self._nothing, *(literals for _, literals in parts), strict=True)
        table = RuleTable(
            blocks=np.array([self._blocks[each.action] for each in rules], np.int32),
            starts=starts_of([len(own) for own, _ in parts]),
            steps=np.arange(len(predicates), dtype=np.int32),
            literals=Literals(np.array(predicates, np.int32), *map(np.concatenate, columns)),
            used=np.zeros(len(rules), np.bool_),
        )
        return table, [each for each in concepts if isinstance(each, Concept)]

    def _encode(self, rule: Rule) -> tuple[list[str | Concept], Literals]:
        steps = plan(rule.conditions, {})
        predicates = [each.predicate for each in steps]
        names = sorted({name for each in steps for name in each.variables})
        self._known[rule] = predicates, encode(steps, predicates, names, self._width)
        return self._known[rule]


@kernel
def propose(
    rules: RuleTable, facts: Facts, blocks: Ints, arguments: Ints, actions: Ints, desk: Desk,
    proposed: Flags, is_thorough: bool,
) -> int:  # fmt: skip
    """Fills in `proposed[rule, option]`, and returns the first rule that proposes any, or else -1.
    Unless it `is_thorough`, it stops there.
    """
    first = -1
    for rule in range(len(rules.blocks)):
        own, size, found = rules.blocks[rule], 0, False
        for option in range(len(actions)):
            block, proposed[rule, option] = blocks[actions[option]], False
            desk.group[size] = option
            size += block == own or (own == SHARED and block != DOING_NOTHING)
            if size == len(desk.group) or (size and option == len(actions) - 1):
                holds = _test(rules, rule, facts, arguments, actions, desk, size)
                for member in range(size):
                    proposed[rule, desk.group[member]] = holds >> np.uint64(member) & _ONE
                size, found = 0, found or holds != 0
        if found and first < 0:
            first = rule
            if not is_thorough:
                break
    return first


@inlined
def _test(
    rules: RuleTable, rule: int, facts: Facts, arguments: Ints, actions: Ints, desk: Desk, size: int
) -> np.uint64:
    """Those of the group for which the rule holds."""
    steps = rules.steps[rules.starts[rule] : rules.starts[rule + 1]]
    everyone = ~np.uint64(0) >> np.uint64(64 - size)
    _toggle(arguments, actions, desk, size)
    holds = match(rules.literals, steps, facts, desk.having, everyone, desk.search)
    _toggle(arguments, actions, desk, size)
    return holds


@inlined
def _toggle(arguments: Ints, actions: Ints, desk: Desk, size: int) -> None:
    for member in range(size):
        action = np.uint32(actions[np.uint32(desk.group[member])])
        for place in range(len(desk.having)):
            desk.having[place, np.uint32(arguments[action, place])] ^= _ONE << np.uint64(member)

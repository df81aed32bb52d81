"""Features (Ng §3.3) in the form that kernels read, in one block for each action.

Block 0 is shared: its features have no bound variable, and count towards every action. It takes
up the worth of the state, which leaves each action's own block to learn only its advantage.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Flags, Ints, Longs
from rrl_ros.learning.observation import slot_of
from rrl_ros.learning.vocabulary import Vocabulary
from rrl_ros.logic.concept_table import Program
from rrl_ros.logic.concepts import Concept
from rrl_ros.logic.literals import Conjunction, Literal, in_order
from rrl_ros.logic.matcher import LONGEST_PLAN, Literals, encode, plan


class FeatureTable(NamedTuple):
    """Arrays are indexed by block, then by feature."""

    counts: Ints
    parents: Ints
    """Two earlier features that must hold for this one to. Feature 0, the bias, always does."""
    lookups: Ints
    """For a lone literal of a concept: the concept, its slot, and whether it is negated."""
    joined: Flags
    """Whether the matcher must test its plan: the parents may hold of different objects."""
    plans: Ints
    lengths: Ints
    variables: Longs
    literals: Literals


def with_parents(features: Iterable[Conjunction]) -> list[Conjunction]:
    """The features, each after two that make it up. Those are added where they are missing."""
    found: dict[Conjunction, None] = {}

    def visit(feature: Conjunction) -> None:
        if feature not in found and len(feature) > 1 and not _split(feature, found):
            last = max(in_order(feature), key=lambda each: feature - {each} in found)
            visit(feature - {last})
            visit(frozenset({last}))
        found[feature] = None

    for feature in features:
        visit(feature)
    return [*found]


def _split(
    feature: Conjunction, known: dict[Conjunction, None] | dict[Conjunction, int]
) -> tuple[Conjunction, Conjunction] | None:
    splits = ((feature - {each}, frozenset({each})) for each in in_order(feature))
    return next((pair for pair in splits if pair[0] in known and pair[1] in known), None)


def facts_of(feature: Conjunction) -> Conjunction:
    return frozenset(each for each in feature if isinstance(each.predicate, str))


class FeatureSet:
    """Blocks of features, with a table that is kept in step as they grow."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        blocks: Sequence[Sequence[Conjunction]],
        parents: Sequence[Sequence[tuple[int, int]]] = (),
        room: int = 0,
    ) -> None:
        """Without `parents`, the blocks are in an order that `with_parents` gave."""
        self.blocks: list[list[Conjunction]] = [[] for _ in blocks]
        self.positions: list[dict[Conjunction, int]] = [{} for _ in blocks]
        self._ranges = vocabulary.ranges
        used = dict.fromkeys(each for block in blocks for f in block for each in in_order(f))
        facts = [
            *dict.fromkeys([*(e for e in used if type(e.predicate) is str), *self._ranges.values()])
        ]
        self._numbers = {literal: number for number, literal in enumerate(facts)}
        self.program = Program([e.predicate for e in used if isinstance(e.predicate, Concept)])
        shape = (len(blocks), max(map(len, blocks)) + room)
        self.table = FeatureTable(
            counts=np.zeros(len(blocks), np.int32),
            parents=np.zeros((*shape, 2), np.int32),
            lookups=np.full((*shape, 3), -1, np.int32),
            joined=np.zeros(shape, np.bool_),
            plans=np.zeros((*shape, LONGEST_PLAN // 2), np.int32),
            lengths=np.zeros(shape, np.int32),
            variables=np.zeros(shape, np.int64),
            literals=encode(facts, list(vocabulary.predicates), vocabulary.types),
        )
        for number, block in enumerate(blocks):
            for place, feature in enumerate(block):
                self.add(number, feature, parents[number][place] if parents else None)

    def fits(self, feature: Conjunction) -> bool:
        return len(plan(facts_of(feature), self._ranges)) <= self.table.plans.shape[2]

    def add(self, block: int, feature: Conjunction, parents: tuple[int, int] | None = None) -> None:
        table, known = self.table, self.positions[block]
        at = (block, len(self.blocks[block]))
        if steps := [self._numbers[each] for each in plan(facts_of(feature), self._ranges)]:
            table.plans[at][: len(steps)], table.lengths[at] = steps, len(steps)
            table.variables[at] = np.bitwise_or.reduce(table.literals.variables[steps])
        if len(feature) > 1:
            first, second = parents or map(known.__getitem__, _split(feature, known) or ())
            table.parents[at] = first, second
            table.joined[at] = table.variables[block, first] & table.variables[block, second]
        elif steps:
            table.joined[at] = True
        elif feature:
            table.lookups[at] = lookup_of(next(iter(feature)), self.program)
        known[feature] = at[1]
        self.blocks[block].append(feature)
        table.counts[block] += 1


def lookup_of(literal: Literal, program: Program) -> tuple[int, int, int]:
    assert isinstance(literal.predicate, Concept)
    slot = slot_of(tuple(map(int, literal.terms)))
    return program.places[literal.predicate], slot, literal.negated

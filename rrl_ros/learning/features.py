"""First-order features (Ng §3.3), grouped in one block for each action.

Block 0 is shared: its features have no bound variable, and count towards every action. It takes
up the worth of the state, which leaves each action's own block to learn only its advantage.
"""

from collections.abc import Iterator, Set
from itertools import product
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Flags, Floats, Ints, Longs
from rrl_ros.learning.vocabulary import Vocabulary
from rrl_ros.logic.literals import Conjunction, Literal, in_order
from rrl_ros.logic.matcher import LONGEST_PLAN, Literals, encode, plan

SHARED = 0


class FeatureTable(NamedTuple):
    """Features as kernels read them. Arrays are indexed by block, then by feature."""

    counts: Ints
    plans: Ints
    lengths: Ints
    parents: Ints
    """Two earlier features that must hold for this one to. Feature 0, the bias, always does."""
    joined: Flags
    """False where the parents share no variable, so that it holds whenever both do."""
    variables: Longs
    literals: Literals


def block_signatures(vocabulary: Vocabulary) -> list[tuple[str, ...]]:
    """The shared block, doing nothing, then the domain's actions."""
    return [(), (), *vocabulary.actions.values()]


def base_features(
    vocabulary: Vocabulary, signature: tuple[str, ...], lone: Set[str], *, shared: bool
) -> list[Conjunction]:
    """Algorithm 5: a bias, and every literal with each of its terms bound or free.

    A context is a condition on a free variable (Example 21), so it enters as a second literal.
    So does any fact that links up with an argument of the action. `lone` are the types that have
    one object only: it is no choice of the action's, and needs no free variable beside it.
    """
    atoms = [
        literal
        for name in vocabulary.predicates
        if not name.startswith("type:")
        for literal in _liftings(name, vocabulary, signature, lone)
    ]

    def is_about_argument(literal: Literal) -> bool:
        return any(isinstance(term, int) and signature[term] not in lone for term in literal.terms)

    def is_context(literal: Literal, other: Literal) -> bool:
        named = literal.predicate == vocabulary.location or literal.predicate.startswith("wanted:")
        return named and bool(literal.terms) and literal.terms[-1] in other.variables

    pairs = [
        frozenset({first, second})
        for first in atoms
        for second in atoms
        if (is_about_argument(first) and first.variables & second.variables)
        or (shared and is_context(first, second))
    ]
    singles = [frozenset({signed}) for literal in atoms for signed in (literal, literal.opposite)]
    return list(dict.fromkeys([frozenset(), *singles, *pairs]))


def _liftings(
    predicate: str, vocabulary: Vocabulary, signature: tuple[str, ...], lone: Set[str]
) -> Iterator[Literal]:
    def terms(type_: str) -> list[int | str]:
        bound: list[int | str] = [place for place, each in enumerate(signature) if each == type_]
        return bound if bound and type_ in lone else [*bound, type_]

    for chosen in product(*map(terms, vocabulary.predicates[predicate])):
        yield Literal(predicate, chosen)


class FeatureSet:
    """Blocks of features, with a table that is kept in step as they grow."""

    def __init__(
        self, vocabulary: Vocabulary, blocks: list[list[Conjunction]], room: int = 0
    ) -> None:
        self.blocks: list[list[Conjunction]] = [[] for _ in blocks]
        self.positions: list[dict[Conjunction, int]] = [{} for _ in blocks]
        self._ranges = vocabulary.ranges
        used = {literal for block in blocks for feature in block for literal in feature}
        literals = sorted(used | set(self._ranges.values()), key=str)
        self._numbers = {literal: number for number, literal in enumerate(literals)}
        shape = (len(blocks), max(map(len, blocks)) + room)
        self.table = FeatureTable(
            counts=np.zeros(len(blocks), np.int32),
            plans=np.zeros((*shape, LONGEST_PLAN // 2), np.int32),
            lengths=np.zeros(shape, np.int32),
            parents=np.zeros((*shape, 2), np.int32),
            joined=np.ones(shape, np.bool_),
            variables=np.zeros(shape, np.int64),
            literals=encode(literals, list(vocabulary.predicates)),
        )
        for number, block in enumerate(blocks):
            for feature in block:
                self.add(number, feature)

    def arrange(self, weights: list[dict[Conjunction, float]]) -> Floats:
        """Weights in the table's layout."""
        arranged = np.zeros(self.table.lengths.shape)
        for row, block, known in zip(arranged, self.blocks, weights, strict=True):
            row[: len(block)] = [known[feature] for feature in block]
        return arranged

    def fits(self, feature: Conjunction) -> bool:
        return len(plan(feature, self._ranges)) <= self.table.plans.shape[2]

    def add(self, block: int, feature: Conjunction) -> None:
        table, at = self.table, (block, len(self.blocks[block]))
        steps = [self._numbers[literal] for literal in plan(feature, self._ranges)]
        table.plans[at][: len(steps)], table.lengths[at] = steps, len(steps)
        table.variables[at] = np.bitwise_or.reduce(table.literals.variables[steps])
        known = self.positions[block]
        for literal in in_order(feature):
            rest, last = known.get(feature - {literal}), known.get(frozenset({literal}))
            if rest is not None and last is not None:
                table.parents[at] = rest, last
                table.joined[at] = table.variables[block, rest] & table.variables[block, last]
        known[feature] = at[1]
        self.blocks[block].append(feature)
        table.counts[block] += 1

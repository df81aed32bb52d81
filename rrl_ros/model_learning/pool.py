"""Builds every short relation that the evidence can tell from the others, simplest first."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, permutations
from math import prod
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Words
from rrl_ros.model_learning.evidence import Evidence, Types
from rrl_ros.model_learning.facts import facts_of
from rrl_ros.model_learning.relations import Part, Reads, Relation

_WIDEST = 2
"""The most arguments of a join."""
_VARIABLE = 0.125
"""What one adds to the size of a relation."""
_HIGHEST_COUNT = 4
_LARGEST_JOIN, _WORK, _ROOM = 1 << 24, 1 << 30, 1 << 25
"""In words: of one join before its variables are closed, of all of them, and of those kept."""


class _Pattern(NamedTuple):
    types: Types
    arity: int
    """The variables that stay open come first."""
    left: tuple[int, ...]
    right: tuple[int, ...]


class Pool:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.relations = evidence, list[Relation]()
        self._seen: dict[tuple[Types, Reads, int], int] = {}
        self._work = self._room = 0
        facts = self._admit(facts_of(evidence))
        present = [each for each in facts if Reads.NEXT_STATE not in each.reads]
        simple = [*present, *self._admit(one for each in present for one in _projections(each))]
        simple = [each for each in simple if each.types]
        joins = self._admit(self._joins(simple, simple))
        # A second hop only over what never changes: next to a hazard, say.
        fixed = [e for e in joins if e.reads == Reads.FIXED and len(e.types) == 1 == e.at_least]
        self._admit(self._joins([e for e in simple if e.reads and len(e.types) == 1], fixed))

    def _admit(self, offered: Iterable[Relation]) -> list[Relation]:
        """Of those that agree on all the evidence, the smallest."""
        first = len(self.relations)
        for each in offered:
            if not each.truth.any():
                continue
            key = each.types, each.reads, hash(each.truth.tobytes())
            place = self._seen.setdefault(key, len(self.relations))
            if place == len(self.relations):
                self.relations.append(each)
                self._room += each.truth.size
            elif each.size < self.relations[place].size:
                self.relations[place] = each
        return self.relations[first:]

    def _joins(self, lefts: list[Relation], rights: list[Relation]) -> Iterator[Relation]:
        groups: dict[Types, list[Relation]] = {}
        for each in rights:
            groups.setdefault(each.types, []).append(each)
        stacks = {types: np.array([e.truth for e in own]) for types, own in groups.items()}
        for left in sorted(lefts, key=lambda each: each.truth.size):
            for types, stack in stacks.items():
                for pattern in _patterns(left.types, types):
                    size = prod(self.evidence.shape(pattern.types)) * self.evidence.words
                    if size <= _LARGEST_JOIN and self._work < _WORK and self._room < _ROOM:
                        self._work += size * len(stack)
                        yield from _joined(left, groups[types], stack, pattern)


def _projections(relation: Relation) -> Iterator[Relation]:
    places = range(len(relation.types))
    for kept in (each for size in reversed(places) for each in combinations(places, size)):
        order = [*kept, *(each for each in places if each not in kept)]
        types = tuple(relation.types[each] for each in order)
        yield Relation(
            types[: len(kept)],
            np.bitwise_or.reduce(relation.truth, axis=tuple(order[len(kept) :])),
            relation.size + _VARIABLE * (len(places) - len(kept)),
            relation.reads,
            parts=(Part(relation, tuple(map(order.index, places))),),
            inner=types[len(kept) :],
        )


@cache
def _patterns(left: Types, right: Types) -> list[_Pattern]:
    """The ways to share variables between two relations, and to close some of the shared ones."""
    found: list[_Pattern] = []
    for shared in range(1, min(len(left), len(right)) + 1):
        for own in combinations(range(len(left)), shared):
            for others in permutations(range(len(right)), shared):
                if all(left[a] == right[b] for a, b in zip(own, others, strict=True)):
                    found += _closings(left, right, dict(zip(others, own, strict=True)))
    return found


def _closings(left: Types, right: Types, shared: dict[int, int]) -> Iterator[_Pattern]:
    seconds = [shared.get(place, len(left) + place) for place in range(len(right))]
    variables = sorted({*range(len(left)), *seconds})
    for size in range(max(1, len(variables) - _WIDEST), len(shared) + 1):
        for closed in combinations(shared.values(), size):
            order = [*(each for each in variables if each not in closed), *closed]
            yield _Pattern(
                tuple((left + right)[each] for each in order),
                len(order) - size,
                tuple(map(order.index, range(len(left)))),
                tuple(map(order.index, seconds)),
            )


def spread(stack: np.ndarray, places: Sequence[int], variables: int) -> np.ndarray:
    """A stack of relations, with an axis for each of the surrounding variables."""
    ordered = stack.transpose(0, *(np.argsort(places) + 1), len(places) + 1)
    return np.expand_dims(ordered, [1 + n for n in range(variables) if n not in places])


def _joined(
    left: Relation, rights: list[Relation], stack: Words, pattern: _Pattern
) -> Iterator[Relation]:
    types, arity = pattern.types, pattern.arity
    first = spread(left.truth[None], pattern.left, len(types))[0]
    seconds = spread(stack, pattern.right, len(types))
    # A negation may bring in no variable, or it would hold of the padding.
    for negated in (False, True)[: 1 + (len(types) == len(left.types))]:
        for right, second in zip(rights, ~seconds if negated else seconds, strict=True):
            if Reads.ACTION in right.reads and not (negated or Reads.ACTION in left.reads):
                continue  # it comes up again with the action on the left
            both = first & second
            both = both.reshape(*both.shape[:arity], -1, both.shape[-1])
            parts = Part(left, pattern.left), Part(right, pattern.right, negated)
            counts = arity and left.test and (left.reads, right.reads) == (Reads.FIXED, Reads.STATE)
            for at_least in range(1, 1 + (_HIGHEST_COUNT if counts else 1)):
                if at_least > 1:  # strike out the first that holds
                    both = both[..., 1:, :] & np.bitwise_or.accumulate(both, axis=-2)[..., :-1, :]
                yield Relation(
                    types[:arity],
                    np.bitwise_or.reduce(both, axis=-2),
                    left.size + right.size + _VARIABLE * (len(types) - arity) + (at_least > 1),
                    left.reads | right.reads,
                    parts=parts,
                    inner=types[arity:],
                    at_least=at_least,
                )

"""Steps as arrays of bits. The last axis runs over the steps, 64 to a word, and the others over
objects, so that one operation tests a condition on every step and binding at once.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import prod
from typing import Any

import numpy as np

from rrl_ros.kernels import Floats, Words, inlined, starts_of
from rrl_ros.model_learning.history import History, Step
from rrl_ros.rddl.syntax import Fluent, Kind, Value

Types = tuple[str, ...]
Tables = list[np.ndarray]
"""For each instance, by objects and then by step; that axis has length 1 if nothing changes."""


@inlined
def ones_in(word: Any) -> Any:
    """Of a word, or of each in an array. In a kernel it is one instruction."""
    word = word - ((word >> np.uint64(1)) & np.uint64(0x5555555555555555))
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (word * np.uint64(0x0101010101010101)) >> np.uint64(56)


def count(bits: Words) -> int:
    return int(ones_in(bits[bits != 0]).sum())


def packed(truths: np.ndarray) -> Words:
    return np.packbits(truths, axis=-1, bitorder="little").view(np.uint64)


def unpacked(bits: Words) -> np.ndarray:
    return np.unpackbits(np.ascontiguousarray(bits).view(np.uint8), axis=-1, bitorder="little")


class Evidence:
    """Each instance has whole words to itself, and objects that it lacks are padded in. A type
    that only ever has one object gets no axis.
    """

    def __init__(self, histories: Sequence[History]) -> None:
        self.histories = [each for each in histories if each.steps]
        self.domain, self.hidden = histories[0].problem.domain, histories[0].hidden
        counts = {
            type_: {len(each.problem.objects[type_]) for each in self.histories}
            for type_ in self.domain.types
        }
        self.sizes = {type_: max(1, *own) for type_, own in counts.items() if own != {1}}
        initials = [each[0].lower() for each in counts]
        self.stems = {
            type_: f"?{own if initials.count(own) == 1 else type_}"
            for type_, own in zip(counts, initials, strict=True)
        }
        """The name of a variable of each type."""
        self._starts = starts_of([-(-len(each.steps) // 64) for each in self.histories])
        self.words = int(self._starts[-1])
        self._states = [
            [np.array([getattr(step, when) for step in each.steps]).T for each in self.histories]
            for when in ("state", "next_state")
        ]
        self._taken, self._legal = (
            [_marked([getattr(step, name) for step in each.steps], each) for each in self.histories]
            for name in ("actions", "legal")
        )

    def axes(self, types: Types) -> Types:
        return tuple(each for each in types if each in self.sizes)

    def shape(self, axes: Types) -> tuple[int, ...]:
        return tuple(self.sizes[each] for each in axes)

    def where(self, test: Callable[[Step], bool]) -> Words:
        return self.bits((), [np.array([*map(test, each.steps)]) for each in self.histories])

    def present(self, types: Types) -> Words:
        return self.fixed(types, lambda shape: np.ones(shape, np.bool_))

    def fixed(self, types: Types, table: Callable[[tuple[int, ...]], np.ndarray]) -> Words:
        shapes = (each.problem.shape(types) for each in self.histories)
        return self.bits(types, [table(each)[..., None] for each in shapes])

    def values(self, fluent: Fluent, *, primed: bool = False) -> Tables:
        if fluent.kind == Kind.NON_FLUENT:
            return [each.names.table(fluent)[..., None] for each in self.histories]
        places = (each.names.places(fluent) for each in self.histories)
        return [states[own] for states, own in zip(self._states[primed], places, strict=True)]

    def having(self, fluent: Fluent, value: Value, *, primed: bool = False) -> Words:
        if fluent.kind == Kind.ACTION:
            return self._actions(self._taken, fluent, value)
        pairs = zip(self.values(fluent, primed=primed), self.histories, strict=True)
        return self.bits(fluent.parameters, [own == e.names.number(value) for own, e in pairs])

    def legal(self, action: Fluent, value: Value) -> Words:
        return self._actions(self._legal, action, value)

    def _actions(self, marks: Tables, action: Fluent, value: Value) -> Words:
        places = (each.names.places(action, value) for each in self.histories)
        return self.bits(action.parameters, [e[own] for e, own in zip(marks, places, strict=True)])

    def bits(self, types: Types, tables: Tables) -> Words:
        def in_words(table: np.ndarray, steps: int) -> Words:
            if table.shape[-1] != steps:
                return table * in_words(np.ones(steps, np.bool_), steps)
            padded = np.zeros((*table.shape[:-1], -(-steps // 64) * 64), np.bool_)
            padded[..., :steps] = table
            return packed(padded)

        parts = [in_words(own, len(e.steps)) for own, e in zip(tables, self.histories, strict=True)]
        return self._joined(types, parts, 1)

    def amounts(self, types: Types, tables: Tables, per_word: int = 64) -> Floats:
        """Laid out as the bits are; what never changes needs only one for each word."""
        return self._joined(types, [each.astype(float) for each in tables], per_word)

    def _joined(self, types: Types, parts: Tables, per_word: int) -> np.ndarray:
        shape = [self.sizes.get(each, 1) for each in types]
        whole = np.zeros((*shape, self.words * per_word), parts[0].dtype)
        for part, (start, stop) in zip(parts, pairwise(self._starts * per_word), strict=True):
            steps = slice(start, stop if part.shape[-1] == 1 else start + part.shape[-1])
            whole[*map(slice, part.shape[:-1]), steps] = part
        return whole.reshape(*self.shape(self.axes(types)), -1)

    def flat(self, axes: Types, array: np.ndarray) -> np.ndarray:
        """With one row for each binding."""
        return array.reshape(prod(self.shape(axes)), -1)


def _marked(lists: list[np.ndarray | None], history: History) -> np.ndarray:
    marks = np.zeros((len(lists), len(history.names.settings)), np.bool_)
    for row, actions in zip(marks, lists, strict=True):
        if actions is not None:
            row[actions] = True
    return marks.T

"""Translates between situations and the bits that kernels read."""

from collections.abc import Iterator, Sequence

import numpy as np

from rrl_ros.errors import InputError
from rrl_ros.kernels import Words
from rrl_ros.learning.approximation import Encoding, owners_of
from rrl_ros.learning.base_features import ground_atoms_of
from rrl_ros.learning.dead_ends.caution import END, Book, Caution, Danger, Mode, enter
from rrl_ros.learning.dead_ends.generalising import Cases, Pattern
from rrl_ros.learning.dead_ends.situations import Situation, describer_of
from rrl_ros.learning.observation import Task
from rrl_ros.learning.tally import new_tally
from rrl_ros.logic.literals import Literal, size_of

_CASES = 1 << 16
_MOST_SITUATIONS = 1 << 14


class Library:
    """A book that can hold `situations`, and with `atoms` (by block) learn any made of those."""

    def __init__(
        self, task: Task, situations: Sequence[Situation], atoms: Sequence[list[Literal]] = (),
        *, is_ground: bool = False,
    ) -> None:  # fmt: skip
        self._is_ground = is_ground or any(each.action for each in situations)
        self._names = [*task.vocabulary.blocks]
        self._owners = self._owners_in(task)
        self._numbers = {(self._names[b], a): n for n, (b, a) in enumerate(self._owners)}
        if any((each.block, each.action) not in self._numbers for each in situations):
            raise self._misfit(task)
        describer = describer_of(situations, task.vocabulary, atoms)
        self._encoding = Encoding(describer, task.vocabulary)
        width = 2 + max(map(len, describer.features)) // 64
        rows, cases = len(situations) + _MOST_SITUATIONS * bool(atoms), _CASES if atoms else 1
        self.book = Book(
            modes=np.zeros(len(Mode), np.int64),
            daring=np.zeros(2),
            firsts=np.full(len(self._owners), END, np.int32),
            rows=np.zeros((rows, 2), np.int32),
            patterns=np.zeros((rows, 2, width), np.uint64),
            tried=new_tally(cases),
            failed=np.zeros(cases, np.float32),
            cases=np.zeros((cases, width), np.uint64),
        )
        self._patterns: dict[tuple[str, frozenset], tuple[Words, Words]] = {}
        self.hold([each for each in situations if each.heeded])

    def _owners_in(self, task: Task) -> Sequence[tuple[int, str]]:
        return owners_of(task) if self._is_ground else [(n, "") for n in range(len(self._names))]

    @staticmethod
    def _misfit(task: Task) -> InputError:
        cause = "ground dead-end situations fit only instances with the same objects"
        return InputError(cause, task.problem.instance.at)

    def caution(self, task: Task) -> Caution:
        has_more = self._is_ground and ground_atoms_of(task.problem) != task.vocabulary.atoms
        if has_more or self._owners_in(task) != self._owners:
            raise self._misfit(task)
        blocks = task.world.sight.blocks
        cases = np.zeros((len(blocks), self.book.cases.shape[1]), np.uint64)
        cases[:, 0] = np.arange(len(blocks)) if self._is_ground else blocks
        return Caution(
            self.book, self._encoding.estimator(task), cases, np.zeros(len(blocks), np.int32),
            np.full((2, len(blocks) + 2), END, np.int32),
        )  # fmt: skip

    def hold(self, situations: Sequence[Situation]) -> None:
        """In place of those that the book had."""
        book = self.book
        book.firsts[:], book.modes[Mode.SIZE] = END, 0
        for row, each in enumerate(situations[: len(book.rows)]):
            if (key := (each.block, each.condition)) not in self._patterns:
                mask, values, *_ = self.pattern(each)
                self._patterns[key] = self._words(mask), self._words(values)
            book.patterns[row, :, 1:] = self._patterns[key]
            enter(book, self.owner(each), Danger.FATAL if each.is_fatal else Danger.RISKY)

    def _words(self, bits: int) -> Words:
        return np.frombuffer(bits.to_bytes(8 * (self.book.cases.shape[1] - 1), "little"), "<u8")

    def owner(self, situation: Situation) -> int:
        return self._numbers[situation.block, situation.action]

    def pattern(self, situation: Situation) -> Pattern:
        places = self._encoding.features.positions[self._names.index(situation.block)]
        mask = values = 0
        for each in situation.condition:
            bit = 1 << places[frozenset({each._replace(negated=False)})]
            mask, values = mask | bit, values | bit * (not each.negated)
        return Pattern(mask, values, situation.tried, situation.failed)

    def covers(self, situation: Situation, case: Words) -> bool:
        pattern = self.pattern(situation)
        bits = int.from_bytes(case[1:].tobytes(), "little")
        return self.owner(situation) == case[0] and bits & pattern.mask == pattern.values

    def situation(self, owner: int, pattern: Pattern) -> Situation:
        block, action = self._owners[owner]
        condition = frozenset(
            atom if pattern.values >> place & 1 else atom.opposite
            for place, feature in enumerate(self._encoding.features.blocks[block])
            for atom in feature
            if pattern.mask >> place & 1
        )
        return Situation(self._names[block], condition, pattern.tried, pattern.failed, action)

    def evidence(self, also: set[int]) -> Iterator[tuple[int, Cases]]:
        """The cases of each owner that has failed, or is among `also`."""
        book = self.book
        used = np.flatnonzero(book.tried.counts)
        owners = book.cases[used, 0]
        for owner in sorted({*also, *owners[book.failed[used] > 0].tolist()}):
            own = used[owners == owner]
            atoms = self._encoding.features.blocks[self._owners[owner][0]]
            words = book.cases[own, 1:].astype("<u8", order="C")
            truths = np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")
            yield owner, Cases(
                truths[:, : len(atoms)].astype(bool), book.tried.counts[own].astype(float),
                book.failed[own].astype(float), np.array([*map(size_of, atoms)]),
            )  # fmt: skip

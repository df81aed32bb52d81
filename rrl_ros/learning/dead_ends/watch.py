"""Learns situations during a run, and keeps them on trial.

The thesis assumes that every dead end can be avoided at no loss. Here some episodes dare what is
forbidden: they refute a situation that is too coarse, and show when a risk is worth taking.
"""

from collections.abc import Iterator, Sequence
from statistics import NormalDist

import numpy as np

from rrl_ros.learning.approximation import can_express
from rrl_ros.learning.dead_ends.caution import Danger, Mode, luck_of
from rrl_ros.learning.dead_ends.generalising import revised
from rrl_ros.learning.dead_ends.library import Library
from rrl_ros.learning.dead_ends.situations import Situation, first_order_literals, ground_literals
from rrl_ros.learning.episodes import Outcomes
from rrl_ros.learning.observation import Task
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.settings import DeadEnds

_FADING = 0.8
"""What is left of a round's weight in the trial after the next."""


class Watch:
    """Puts the tasks under its caution, unless there is nothing to avoid or to learn."""

    def __init__(self, tasks: list[Task], settings: DeadEnds | None, start: Policy | None) -> None:
        self._settings = settings = settings or DeadEnds(learn=False)
        vocabulary = tasks[0].vocabulary
        self._carried = _carried(start, tasks[0], settings) if start else ()
        has_dead_ends = vocabulary.knowledge.dead_end != "false" or self._carried
        self._learns = bool(settings.learn and has_dead_ends)
        self.situations: tuple[Situation, ...] = self._carried
        self.memory: dict[str, np.ndarray] = {}
        self._library: Library | None = None
        if not self._learns and not any(each.heeded for each in self._carried):
            return
        atoms = []
        if self._learns:
            is_lifted = settings.first_order
            atoms = first_order_literals(tasks) if is_lifted else ground_literals(vocabulary)
        self._library = Library(tasks[0], self._carried, atoms, is_ground=not settings.first_order)
        for task in tasks:
            task.caution = self._library.caution(task)
        book, self._trial = self._library.book, np.zeros((2, 4))
        """For careful and daring episodes: their number, goals, returns and squared returns."""
        book.modes[Mode.LOOKS_BACK] = settings.traps
        risks = [each.heeded for each in self._carried if not each.is_fatal]
        book.daring[:] = settings.daring if risks and all(risks) else 0.5, settings.daring
        book.daring[0] *= settings.daring > 0
        arrays: list[np.ndarray] = [*book.tried, book.failed, book.cases, book.daring, self._trial]
        self.memory = {f"dead ends {number}": each for number, each in enumerate(arrays)}

    def over(self, rounds: Iterator[Outcomes]) -> Iterator[Outcomes]:
        """Learns while each round is played, and not in between."""
        if not (self._library and self._learns):
            yield from rounds
            return
        modes = self._library.book.modes
        while True:
            modes[Mode.LEARNS] = True
            outcomes = next(rounds, None)
            modes[Mode.LEARNS] = False
            if outcomes is None:
                return
            self._judge(outcomes, self._library.book.daring)
            self.revise()
            yield outcomes

    def _judge(self, outcomes: Outcomes, daring: np.ndarray) -> None:
        """Episodes dare the risks as often as that is likely to earn more (Thompson sampling)."""
        least = self._settings.daring
        if not least or all(each.is_fatal for each in self.situations):
            return
        dared = np.array([luck_of(seed) < daring[0] for seed in outcomes.seeds])
        columns = np.array([dared | True, outcomes.goals, outcomes.returns, outcomes.returns**2])
        self._trial[:] = _FADING * self._trial + np.array([~dared, dared]) @ columns.T
        counts, goals, sums, squares = self._trial.T
        if counts.min() > 0:
            means = sums / counts
            variance = max((squares - sums * means).sum() / counts.sum(), 1e-9)
            lead = (means[1] - means[0]) / np.sqrt(variance * (1 / counts).sum())
            daring[0] = np.clip(NormalDist().cdf(lead), least, 1 - least)
        if not goals[0]:  # care that achieves nothing has not earned its place
            daring[0] = max(daring[0], 0.5)

    def revise(self) -> None:
        """Finds the situations afresh from the evidence, so that no early mistake lasts."""
        if not (self._learns and (library := self._library)):
            return
        known: dict[int, list] = {}
        for each in self._carried:
            known.setdefault(library.owner(each), []).append(library.pattern(each))
        found = [
            library.situation(owner, each)
            for owner, cases in library.evidence({*known})
            for each in revised(cases, known.get(owner, ()), generalise=self._settings.generalise)
        ]
        library.hold(found)
        is_careful = library.book.daring[0] < 0.5
        library.book.modes[Mode.DARES] = Danger.NONE if is_careful else Danger.RISKY
        self.situations = heeding(found, Danger.RISKY if is_careful else Danger.FATAL)

    def impose(self, situations: Sequence[Situation]) -> None:
        """On all play from now on. They must come from this run."""
        if self._library:
            self._library.hold([each for each in situations if each.heeded])
            self._library.book.modes[Mode.DARES] = Danger.NONE

    def alternatives(self, own: tuple[Situation, ...]) -> list[tuple[Situation, ...]]:
        """What a policy that was found with `own` might end with, the preferred first."""
        fewer = heeding(self.situations, Danger.FATAL), heeding(self.situations, None)
        return [*dict.fromkeys([self.situations, own, *fewer] if self._learns else [own])]


def heeding(situations: Sequence[Situation], least: Danger | None) -> tuple[Situation, ...]:
    return tuple(
        each._replace(heeded=least == Danger.RISKY or (least is not None and each.is_fatal))
        for each in situations
    )


def _carried(start: Policy, task: Task, settings: DeadEnds) -> tuple[Situation, ...]:
    """First-order situations go to a first-order run; ground ones, to one with the same facts."""
    vocabulary = task.vocabulary
    if not settings.first_order and start.vocabulary.atoms != vocabulary.atoms:
        return ()
    return tuple(
        each
        for each in start.dead_ends
        if bool(each.action) != settings.first_order
        and each.block in vocabulary.blocks
        and can_express(vocabulary, each.condition)
    )

"""What a decision may spend: seconds or rollouts."""

import time
from collections import defaultdict
from collections.abc import Callable
from typing import Literal

from rrl_ros.learning.search.settings import Search

Job = Literal["trials", "pairs"]
_RESERVE = 0.02
"""The share of the time that is kept back, to weigh up the results in."""
_MEMORY = 0.8
_LARGEST_CHUNK = 1 << 18
"""In steps. It bounds the memory, and how long Ctrl-C has to wait."""


class Budget:
    """Kernels cannot read the clock, so work is handed out in chunks that should fit."""

    def __init__(self, settings: Search, seconds_per_step: float) -> None:
        self._is_timed = settings.seconds is not None
        self._allowance = settings.rollouts or (settings.seconds or 0) * (1 - _RESERVE)
        self._paces: dict[Job, tuple[float, float]] = defaultdict(lambda: (seconds_per_step, 1))
        """The seconds and the steps of the latest chunks."""
        self._end, self._first_pace = 0.0, seconds_per_step
        self.rollouts = 0
        """Since the decision began."""

    def begin(self) -> None:
        # One stall must not make all later work look too slow to be tried.
        for job, (seconds, steps) in self._paces.items():
            self._paces[job] = min(seconds, max(_MEMORY * seconds, self._first_pace * steps)), steps
        self.rollouts = 0
        self._end = self._now() + self._allowance

    def affords(self, length: int) -> float:
        """How many more paired rollouts of that many steps."""
        return max(self._end - self._now(), 0.0) / self._price("pairs", length)

    def spend(
        self, job: Job, share: float, rollouts: int, length: int, run: Callable[[int], int]
    ) -> None:
        """Spend a share of what is left on groups of so many rollouts. `run` plays a number of
        groups, and counts their steps.
        """
        end = self._now() + share * (self._end - self._now())
        while (groups := int((end - self._now()) / (rollouts * self._price(job, length)))) > 0:
            if self._is_timed:
                # The pace may change, and steps that were quick may all at once be as at first.
                safe = (self._end - self._now()) / (2 * rollouts * length * self._first_pace)
                groups = max(1, min(groups // 2, int(safe)))
            groups, began = min(groups, _LARGEST_CHUNK // (rollouts * length) + 1), self._now()
            (seconds, steps), played = self._paces[job], run(groups)
            self._paces[job] = _MEMORY * seconds + self._now() - began, _MEMORY * steps + played
            self.rollouts += groups * rollouts

    def _now(self) -> float:
        return time.perf_counter() if self._is_timed else self.rollouts

    def _price(self, job: Job, length: int) -> float:
        seconds, steps = self._paces[job]
        return length * seconds / steps if self._is_timed else 1

"""What a decision may spend: seconds or rollouts."""

import time
from collections.abc import Callable

from rrl_ros.learning.search.settings import Search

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
        self._seconds, self._steps, self._end = seconds_per_step, 1.0, 0.0
        self.rollouts = 0
        """Since the decision began."""

    def begin(self) -> None:
        self.rollouts = 0
        self._end = self._now() + self._allowance

    def affords(self, length: int) -> float:
        """How many more rollouts of that many steps."""
        return max(self._end - self._now(), 0.0) / self._price(length)

    def spend(self, share: float, rollouts: int, length: int, run: Callable[[int], int]) -> None:
        """Spend a share of what is left on groups of so many rollouts. `run` plays a number of
        groups, and counts their steps.
        """
        end = self._now() + share * (self._end - self._now())
        while (groups := int((end - self._now()) / (rollouts * self._price(length)))) > 0:
            if self._is_timed:
                groups = (groups + 1) // 2  # the pace may change
            groups, began = min(groups, _LARGEST_CHUNK // (rollouts * length) + 1), self._now()
            self._steps = _MEMORY * self._steps + run(groups)
            self._seconds = _MEMORY * self._seconds + self._now() - began
            self.rollouts += groups * rollouts

    def _now(self) -> float:
        return time.perf_counter() if self._is_timed else self.rollouts

    def _price(self, length: int) -> float:
        return length * self._seconds / self._steps if self._is_timed else 1

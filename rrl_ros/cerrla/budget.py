"""How much of a run is left, and its learning curve so far."""

import numpy as np

from rrl_ros.cerrla.arena import Arena
from rrl_ros.learning.training import Point, Progress

_POINTS = 30
"""On the curve, each time that the episodes double."""


class Budget:
    def __init__(self, arena: Arena, episodes: int | None, progress: Progress) -> None:
        """Without `episodes` it counts steps, not time, so that a seed repeats exactly."""
        self._arena, self._episodes, self._progress = arena, episodes, progress
        self.curve: list[Point] = []
        self._noted = 0.0

    @property
    def total(self) -> int:
        arena = self._arena
        return self._episodes or arena.step_limit * max(1, arena.episodes) // max(1, arena.steps)

    @property
    def left(self) -> int:
        return self.total - self._arena.episodes

    @property
    def spent(self) -> float:
        return self._arena.episodes / max(1, self.total)

    def note(self, greedy: float = np.nan, *, is_last: bool = False) -> None:
        """With the mean return of the best list, where that is known."""
        arena, last = self._arena, self.curve[-1].episodes if self.curve else 0
        new = arena.episodes - last
        if new > (0 if is_last or np.isfinite(greedy) else _POINTS + last / _POINTS):
            mean, self._noted = (arena.earned - self._noted) / new, arena.earned
            self.curve.append(Point(arena.episodes, arena.steps, mean, greedy))
            self._progress(arena.episodes, self.total, mean)

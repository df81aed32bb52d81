"""The best of the latest policies (Sarjant §4.6.1 and §4.6.2)."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from rrl_ros.cerrla.distributions import Sample


class Elites:
    def __init__(self, count: Callable[[Sample, int], None]) -> None:
        """`count` is told of each that joins, with 1, and of each that leaves, with -1."""
        self._count, self._samples, self._values = count, list[Sample](), np.zeros(256)
        self._members: set[int] = set()

    def __len__(self) -> int:
        return len(self._members)

    def add(self, used: Sample, value: float, least: int, window: int) -> None:
        """The `least` best in the window, and all that tie with them. What is no better than the
        worst is never elite, so where rewards are rare there are fewer, or none.
        """
        if len(self._samples) == len(self._values):
            self._values = np.tile(self._values, 2)
        self._values[len(self._samples)] = value
        self._samples.append(used)
        first = max(0, len(self._samples) - window)
        values = self._values[first : len(self._samples)]
        ranked = np.sort(values)
        is_elite = (values >= ranked[-min(least, len(ranked))]) & (values > ranked[0])
        members = {*(first + is_elite.nonzero()[0]).tolist()}
        for each in sorted(members ^ self._members):
            self._count(self._samples[each], 1 if each in members else -1)
        self._members = members

    def best(self) -> list[Sample]:
        """By value. Three episodes leave many level, and of those the commonest comes first."""
        members = sorted(self._members) or range(len(self._samples))[-1:]
        keys = {each: frozenset(zip(*self._samples[each], strict=True)) for each in members}
        counts = Counter(keys.values())
        ranked = sorted(members, key=lambda e: (self._values[e], counts[keys[e]], e), reverse=True)
        return [self._samples[each] for each in ranked]

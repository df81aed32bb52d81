"""Learns how long actions take (Ng §5.4.3), and how often they fail."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.rddl.syntax import Ground

_MEMORY = 100
"""Observations beyond so many fade, so that a robot that slows down is noticed."""
_TRUSTED = 3
"""The tries after which an action's own deviation counts, rather than that of its kind."""
_DETOUR = 0.15
"""A path whose length has changed by this share is another path."""


class Guess(NamedTuple):
    """What a kind of action is expected to take before it has ever been tried."""

    seconds: float = 1.0
    per_metre: float = 0.0
    spread: float = 0.3
    """The standard deviation, as a share of the mean."""


@dataclass
class Moments:
    count: float = 0.0
    mean: float = 0.0
    variance: float = 0.0

    def add(self, value: float) -> None:
        self.count, gap = min(self.count + 1, _MEMORY), value - self.mean
        self.mean += gap / self.count
        self.variance += (gap * (value - self.mean) - self.variance) / self.count

    @property
    def deviation(self) -> float:
        return math.sqrt(self.variance * self.count / max(self.count - 1, 1))


@dataclass
class Record(Moments):
    """Of one ground action."""

    metres: float = 0.0


@dataclass
class Kind:
    """Of all the actions of one name."""

    seconds: Moments = field(default_factory=Moments)
    metres: Moments = field(default_factory=Moments)
    covariance: float = 0.0
    failures: Moments = field(default_factory=Moments)

    def add(self, seconds: float, metres: float) -> None:
        gap = metres - self.metres.mean
        self.seconds.add(seconds)
        self.metres.add(metres)
        product = gap * (seconds - self.seconds.mean)
        self.covariance += (product - self.covariance) / self.seconds.count

    def line(self, guess: Guess) -> Guess:
        """Seconds against metres by least squares. The guess counts as one more observation."""
        count, seconds, metres = self.seconds.count, self.seconds, self.metres
        if not count:
            return guess
        slope = max(
            0.0, (count * self.covariance + guess.per_metre) / (count * metres.variance + 1)
        )
        if metres.mean:  # or else short moves would take no time, or less
            slope = min(slope, seconds.mean / metres.mean)
        left = seconds.variance - 2 * slope * self.covariance + slope**2 * metres.variance
        share = max(left, 0.0) / max(seconds.mean, 1e-9) ** 2
        spread = math.sqrt((count * share + guess.spread**2) / (count + 1))
        return Guess(seconds.mean - slope * metres.mean, slope, spread)

    @property
    def chance_of_failing(self) -> float:
        """As if it had also worked a few times before."""
        return self.failures.mean * self.failures.count / (self.failures.count + _TRUSTED)


@dataclass
class Durations:
    kinds: dict[str, Kind] = field(default_factory=dict)
    records: dict[str, Record] = field(default_factory=dict)

    def note(self, action: Ground, seconds: float, metres: float = 0.0) -> None:
        kind = self.kinds.setdefault(action.name, Kind())
        kind.add(seconds, metres)
        kind.failures.add(0.0)
        record = self.records.get(str(action))
        if record is None or not _is_same_path(record.metres, metres):
            record = self.records[str(action)] = Record(metres=metres)
        record.add(seconds)

    def note_failure(self, action: Ground) -> None:
        self.kinds.setdefault(action.name, Kind()).failures.add(1.0)


def _is_same_path(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=_DETOUR, abs_tol=0.3)


@dataclass
class Forecast:
    """For all the actions of a problem at once."""

    durations: Durations
    actions: Sequence[Ground]
    guesses: Mapping[str, Guess] = field(default_factory=dict)

    @cached_property
    def _names(self) -> tuple[np.ndarray, np.ndarray]:
        return np.unique([each.name for each in self.actions], return_inverse=True)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {str(action): place for place, action in enumerate(self.actions)}

    def __call__(self, metres: Floats | float = 0.0) -> tuple[Floats, Floats]:
        """The mean and the standard deviation of the time until each action has worked."""
        (names, kind_of), durations = self._names, self.durations
        kinds = [durations.kinds.get(name, Kind()) for name in names]
        lines = [e.line(self.guesses.get(n, Guess())) for n, e in zip(names, kinds, strict=True)]
        seconds, per_metre, spread = np.array(lines)[kind_of].T
        metres = np.broadcast_to(metres, seconds.shape)
        means = np.maximum(seconds + per_metre * metres, 0.01)
        deviations = spread * means
        for name, record in durations.records.items():
            place = self._places.get(name)
            if place is not None and _is_same_path(record.metres, metres[place]):
                means[place], is_trusted = record.mean, record.count >= _TRUSTED
                deviations[place] = record.deviation if is_trusted else spread[place] * record.mean
        failing = np.array([each.chance_of_failing for each in kinds])[kind_of]
        variances = deviations**2 / (1 - failing) + failing * (means / (1 - failing)) ** 2
        return means / (1 - failing), np.sqrt(variances)

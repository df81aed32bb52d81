"""Hysteresis: what it takes for a reading to change a belief."""

from typing import Generic, NamedTuple, TypeVar

from rrl_ros.robot.geometry import Pose, Sort, Thing, wrap

_T = TypeVar("_T")

_PERSISTENCE = 0.15
_TO_BELIEVE, _TO_OVERRULE = 2, 3
"""Sightings in a row that must agree, if nothing is believed yet and if something else is."""
_STALE = 3.0
_LONGEST_STEP = 0.6
"""More time than this between two readings is a silence, and proves nothing."""


class Steady(Generic[_T]):
    """A value that changes only once the new one has lasted."""

    def __init__(self) -> None:
        self.value: _T | None = None
        self._rival: tuple[_T, float] | None = None

    def update(self, value: _T, time: float) -> _T:
        if not self._rival or self._rival[0] != value:
            self._rival = value, time
        if self.value is None or time - self._rival[1] >= _PERSISTENCE:
            self.value = value
        return self.value


class Absences:
    """For how long each thing has been looked for in vain."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self._time = 0.0

    def update(self, time: float, expected: set[str], missed: set[str]) -> None:
        """The count of one that is `expected` and not `missed` stands still. Others start anew."""
        step, self._time = min(time - self._time, _LONGEST_STEP), time
        self.seconds = {
            name: self.seconds.get(name, 0.0) + step * (name in missed) for name in expected
        }

    def longer_than(self, seconds: float) -> list[str]:
        return sorted(name for name, lasted in self.seconds.items() if lasted > seconds)


class _Rumour(NamedTuple):
    thing: Thing
    reach: float
    time: float
    witnesses: int


class Sightings:
    """Keeps `seen`, where each thing is believed to be, safe from a bad frame."""

    def __init__(self, seen: dict[str, Thing]) -> None:
        self._seen = seen
        self._reaches: dict[str, float] = {}
        """From how far each was seen. The error grows with it."""
        self._rumours: dict[str, _Rumour] = {}

    def add(self, thing: Thing, reach: float, time: float) -> bool:
        """Whether it is believed."""
        name = thing.name
        believed, before = self._seen.get(name), self._reaches.get(name, reach)
        rumour = self._rumours.pop(name, None)
        if believed and _agree(believed, thing, max(reach, before)):
            if thing.sort == Sort.PERSON:  # average the noise away, trusting the nearer view
                gain = min(0.5, 0.2 * (before / max(reach, 0.1)) ** 2)
                shift = believed.pose.inverse().then(thing.pose)
                thing = thing._replace(pose=believed.pose.then(Pose(*(gain * s for s in shift))))
                reach = before + gain * (reach - before)
        else:
            witnesses = 1
            if rumour and time - rumour.time < _STALE and _agree(rumour.thing, thing, rumour.reach):
                witnesses += rumour.witnesses
            if witnesses < (_TO_OVERRULE if believed else _TO_BELIEVE):
                self._rumours[name] = _Rumour(thing, reach, time, witnesses)
                return False
        self._seen[name], self._reaches[name] = thing, reach
        return True


def _agree(one: Thing, other: Thing, reach: float) -> bool:
    apart = one.pose.distance(other.pose) + abs(one.z - other.z)
    if one.sort == Sort.ITEM:  # a cube looks the same from every side
        return apart < 0.06 + 0.04 * reach
    turned = abs(wrap(one.pose.yaw - other.pose.yaw))
    return apart < 0.15 + 0.1 * reach and turned < 0.25 + 0.2 * reach

"""What a skill senses and commands."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from rrl_ros.kernels import Floats
from rrl_ros.robot.failures import ActionError, ErrorCode
from rrl_ros.robot.geometry import Pose, Sort
from rrl_ros.robot.navigation.berths import Berth
from rrl_ros.robot.navigation.exploration import Search
from rrl_ros.robot.navigation.surroundings import Surroundings
from rrl_ros.robot.navigation.traffic import Traffic
from rrl_ros.robot.perceiving.beliefs import Beliefs
from rrl_ros.robot.senses import Reading, Trajectory
from rrl_ros.robot.site import Site
from rrl_ros.robot.surfaces import STAND_DISTANCES, Surface, tray_surface

_T = TypeVar("_T")
Steps = Generator[str, None, _T]
"""Yields its phase once a tick, and raises ActionError to fail."""
_SAME_PLACE = 1.0


class Glimpse(NamedTuple):
    """Of a person, too brief for perception to believe."""

    of: Pose
    viewpoint: Pose


@dataclass
class Commands:
    """One tick's orders. The base stands still unless told otherwise."""

    speed: float = 0.0
    turn_rate: float = 0.0
    trajectories: list[Trajectory] = field(default_factory=list)
    talk_to: str | None = None
    path: Floats | None = None
    """A new path, for display."""


class Body:
    reading: Reading
    beliefs: Beliefs

    def __init__(self, site: Site) -> None:
        self.site, self.name = site, site.briefing.robot
        self.commands = Commands()
        self.search, self.surroundings = Search(site), Surroundings(site)
        self.traffic = Traffic(self.name, site.briefing.start)
        self.glimpses: dict[str, Glimpse] = {}
        self.checked_at: dict[str, float] = {}
        """When each person was last seen where they are believed to be, or looked for in vain."""
        self.trusted_pose: Pose | None = None
        """The last that was."""
        self._found: set[str] = set()

    def sense(self, reading: Reading, beliefs: Beliefs) -> None:
        self.reading, self.beliefs, self.commands = reading, beliefs, Commands()
        before, self._found = self._found, {*beliefs.people()}
        if before - self._found:  # who has left may be where it has already looked
            self.search.forget()
        self.traffic.update(reading.time, reading.pose if reading.localised else None)
        if not reading.localised:
            return
        self.trusted_pose = reading.pose
        self.search.look(reading)
        self.surroundings.update(reading, beliefs, [each.pose for each in self.traffic.peers])
        for thing in reading.things:
            if thing.sort == Sort.PERSON:
                self.glimpses[thing.name] = Glimpse(reading.pose.then(thing.pose), reading.pose)
        for name, pose in beliefs.people().items():
            if name in self.glimpses and self.glimpses[name].of.distance(pose) < _SAME_PLACE:
                del self.glimpses[name]
                self.checked_at[name] = reading.time

    def berth_at(self, place: str) -> Berth | None:
        berth = self.beliefs.berth
        return berth if berth and berth.place == place else None

    def surface(self, place: str) -> Surface:
        """A table, or the tray of someone who has been found."""
        tables = self.site.briefing.tables
        own = tables.get(place) or tray_surface(self.beliefs.people()[place], STAND_DISTANCES[1])
        return berth.at(own) if (berth := self.berth_at(place)) else own

    def knows(self, person: str) -> bool:
        return person in self.site.briefing.people or person in self.beliefs.known_people()

    def pause(self, seconds: float, phase: str) -> Steps[None]:
        yield from self.until(lambda: False, seconds, phase)

    def until(self, condition: Callable[[], bool], seconds: float, phase: str) -> Steps[bool]:
        """Whether the condition came true in time."""
        deadline = self.reading.time + seconds - 1e-6
        while not condition():
            if self.reading.time >= deadline:
                return False
            yield phase
        return True

    def confirm(self, failure: ActionError, predicate: str, *objects: str) -> Steps[None]:
        """An action has worked only once perception says so."""
        if not (
            yield from self.until(lambda: self.beliefs.hold(predicate, *objects), 3, "checking")
        ):
            raise failure

    def be_sure(self, turn_rate: float = 0.0) -> Steps[None]:
        """Go nowhere until the pose is trusted again. Perception does not stay in doubt long."""
        while not self.reading.localised:
            if not self.beliefs.hold("localised", self.name):
                raise ActionError(ErrorCode.NOT_LOCALISED, "it is no longer sure where it is")
            self.commands.turn_rate = turn_rate
            yield "getting its bearings"


def guarded(steps: Steps[_T], check: Callable[[], None]) -> Steps[_T]:
    """`check` may raise before each tick."""
    while True:
        check()
        try:
            phase = next(steps)
        except StopIteration as end:
            result: _T = end.value
            return result
        yield phase

"""What a skill senses and commands."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import TypeVar

from rrl_ros.kernels import Floats
from rrl_ros.robot.failures import ActionError, ErrorCode
from rrl_ros.robot.geometry import Box, Pose, Sort
from rrl_ros.robot.perception import Beliefs
from rrl_ros.robot.search import Search
from rrl_ros.robot.senses import Reading, Trajectory
from rrl_ros.robot.site import Site
from rrl_ros.robot.surfaces import person_boxes

_T = TypeVar("_T")
Steps = Generator[str, None, _T]
"""Yields its phase once a tick, and raises ActionError to fail."""

_SAME_PERSON = 0.25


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
        self.search = Search(site)
        self._bystanders: list[Pose] = []
        self._mapped: list[Pose] = []
        self._clearance = site.clearance

    def sense(self, reading: Reading, beliefs: Beliefs) -> None:
        self.reading, self.beliefs, self.commands = reading, beliefs, Commands()
        if not reading.localised:
            return
        self.search.look(reading)
        noticed = [
            each.carried(reading.pose).pose for each in reading.things if each.sort != Sort.ITEM
        ]
        for pose in [*beliefs.people().values(), *noticed]:
            others = [each for each in self._bystanders if each.distance(pose) > _SAME_PERSON]
            self._bystanders = [*others, pose]

    @property
    def people_boxes(self) -> list[Box]:
        """Everyone whom the sensors have met, by name or not."""
        return [box for pose in self._bystanders for box in person_boxes(pose)]

    def knows(self, person: str) -> bool:
        return person in self.site.briefing.people or person in self.beliefs.known_people()

    def has_met_someone_new(self) -> bool:
        """Since `clearance` was last called."""
        return any(
            all(pose.distance(mapped) > 0.06 for mapped in self._mapped)
            for pose in self._bystanders
        )

    def clearance(self) -> Floats:
        if self.has_met_someone_new():
            self._mapped = list(self._bystanders)
            self._clearance = self.site.floor.clearance(self.people_boxes, self.site.clearance)
        return self._clearance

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

    def require_localised(self) -> None:
        if not self.reading.localised:
            raise ActionError(ErrorCode.NOT_LOCALISED, "it is no longer sure where it is")

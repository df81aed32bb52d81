"""What the robots of a fleet have seen, put together."""

from dataclasses import dataclass, field

from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.perceiving.beliefs import Beliefs

_NEWS = 0.15
"""A person must be seen so many metres from where a robot last said, for that to count."""


@dataclass
class Commons:
    """It outlives a restart of the node."""

    places: dict[str, str]
    """The table, person or robot that has each item. One that fell stays with its robot."""
    moved_at: dict[str, float] = field(default_factory=dict)
    people: dict[str, Pose] = field(default_factory=dict)
    reported: dict[str, dict[str, Pose]] = field(default_factory=dict)

    def hear(self, robot: str, beliefs: Beliefs) -> None:
        """Only the robot that has an item, or is to fetch it, has a say on where it is."""
        reported = self.reported.setdefault(robot, {})
        for name, pose in beliefs.people().items():
            if name not in reported or reported[name].distance(pose) > _NEWS:
                self.people[name] = reported[name] = pose
        own = {each.item for each in (*beliefs.open_requests, *beliefs.served)}
        own |= {item for item, place in self.places.items() if place == robot}
        for name, objects in beliefs.facts:
            if name == "holding":
                self._move(objects[1], robot, beliefs.time)
            elif name in ("object_at", "object_with") and objects[0] in own:
                item, place = objects
                self._move(item, robot if item in beliefs.fallen() else place, beliefs.time)

    def _move(self, item: str, place: str, time: float) -> None:
        if self.places[item] != place:
            self.places[item], self.moved_at[item] = place, time

"""What perception tells the other nodes."""

from typing import NamedTuple

from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.geometry import Pose, Sort, Thing
from rrl_ros.robot.navigation.berths import Berth
from rrl_ros.robot.senses import Request

_NAMES_A_PERSON = {
    "person_at": 0, "need_assistance": 0, "needed_assistance": 0,
    "object_with": 1, "goal_object_with": 1,
}  # fmt: skip
"""Which of a fact's objects is a person."""


class Beliefs(NamedTuple):
    time: float = 0.0
    facts: frozenset[Ground] = frozenset()
    things: tuple[Thing, ...] = ()
    open_requests: tuple[Request, ...] = ()
    served: tuple[Request, ...] = ()
    """Those that are still among the orders."""
    lost: tuple[tuple[str, str], ...] = ()
    """Each item that it has stopped looking for, and why."""
    pose: Pose = Pose()
    """Where the robot is estimated to be."""
    berth: Berth | None = None

    def hold(self, predicate: str, *objects: str) -> bool:
        return Ground(predicate, objects) in self.facts

    def people(self) -> dict[str, Pose]:
        return {thing.name: thing.pose for thing in self.things if thing.sort == Sort.PERSON}

    def fallen(self) -> dict[str, Thing]:
        return {thing.name: thing for thing in self.things if thing.is_on_the_floor}

    def known_people(self) -> frozenset[str]:
        """Whoever is in sight or was, has called, has an item, or is to get one."""
        return frozenset(
            objects[_NAMES_A_PERSON[name]]
            for name, objects in self.facts
            if name in _NAMES_A_PERSON
        )

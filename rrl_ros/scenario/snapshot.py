"""The world as it really is."""

from typing import NamedTuple

from rrl_ros.kernels import Floats
from rrl_ros.robot.geometry import Pose, Thing


class Figure(NamedTuple):
    """A robot."""

    pose: Pose
    joints: Floats
    held: str | None


class Snapshot(NamedTuple):
    """From the side of one robot. The referee's is that of the first."""

    time: float
    robot: Pose
    joints: Floats
    items: list[Thing]
    held: str | None
    others: tuple[Thing, ...] = ()
    """The people and the unmapped obstacles that faults have moved or brought."""
    peers: tuple[Figure, ...] = ()

    @property
    def figures(self) -> tuple[Figure, ...]:
        return Figure(self.robot, self.joints, self.held), *self.peers

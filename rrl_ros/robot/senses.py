"""What passes between a robot and its world, whichever simulator that is."""

from dataclasses import dataclass, field
from math import inf, radians
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.robot.geometry import Pose, Thing
from rrl_ros.robot.tiago import CAMERA_RANGE, FINGERS, ITEM_SIZE

TRUSTED_SPREAD = (0.10, radians(5))
"""The robot drives only while its estimate's standard deviations are below these."""
LOST_SPREAD = (3.0, radians(10))
"""Past either of these it is lost (Ng 2022, section 5.5.2)."""


@dataclass(frozen=True)
class Reading:
    """The sensors at one tick."""

    time: float
    pose: Pose
    spread: tuple[float, float]
    """The standard deviations of the position and of the yaw."""
    joints: Floats
    things: list[Thing]
    """In base_footprint."""
    obstacles: Floats = field(default_factory=lambda: np.zeros((0, 2)))
    """In base_footprint: points at which the laser meets something that is not mapped."""
    sight: float = CAMERA_RANGE - 0.5
    """How far this camera frame is sure to show people. 0 if there is no new frame."""

    @property
    def localised(self) -> bool:
        return all(have < most for have, most in zip(self.spread, TRUSTED_SPREAD, strict=True))

    @property
    def is_lost(self) -> bool:
        return any(have > most for have, most in zip(self.spread, LOST_SPREAD, strict=True))

    @property
    def fingers_span_an_item(self) -> bool:
        return abs(self.joints[FINGERS].sum() - ITEM_SIZE) < 0.004


class Trajectory(NamedTuple):
    """Straight lines between waypoints, from wherever the joints are when it arrives."""

    joints: list[int]
    times: Floats
    positions: Floats


Task = tuple[str, str]
"""A request's id and item, or no id and someone who calls."""


class Request(NamedTuple):
    id: str
    item: str
    to: str
    known_since: float
    within: float | None = None
    together: bool = False
    """With the other items of this id."""

    @property
    def due(self) -> float:
        return self.known_since + (self.within or inf)


class Requests(NamedTuple):
    callers: tuple[str, ...] = ()
    known: tuple[Request, ...] = ()
    """Oldest first. Requests for the same item are served in this order."""

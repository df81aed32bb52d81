"""Poses and boxes on the floor. Metres and radians, as in REP 103."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rrl_ros.kernels import Floats, kernel


def wrap(angle: float) -> float:
    return math.remainder(angle, math.tau)


class Pose(NamedTuple):
    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    def then(self, local: "Pose") -> "Pose":
        """`local`, which is given in this pose's frame, in the outer frame."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return Pose(
            self.x + cos * local.x - sin * local.y,
            self.y + sin * local.x + cos * local.y,
            wrap(self.yaw + local.yaw),
        )

    def after_arc(self, distance: float, turn: float) -> "Pose":
        """For a short one."""
        return self.then(Pose(yaw=turn / 2)).then(Pose(distance, 0, turn / 2))

    def inverse(self) -> "Pose":
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return Pose(-cos * self.x - sin * self.y, sin * self.x - cos * self.y, wrap(-self.yaw))

    def carry(self, points: ArrayLike) -> Floats:
        """Points in this pose's frame, in the outer frame. A height stays as it is."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        moved = np.array(points, dtype=float)
        moved[..., :2] = moved[..., :2] @ ((cos, sin), (-sin, cos)) + (self.x, self.y)
        return moved

    def distance(self, other: "Pose") -> float:
        return math.hypot(other.x - self.x, other.y - self.y)

    def bearing(self, x: float, y: float) -> float:
        return wrap(math.atan2(y - self.y, x - self.x) - self.yaw)


class Box(NamedTuple):
    """Stands on the floor, centred on `pose`."""

    pose: Pose
    length: float
    width: float
    height: float

    def distance(self, points: ArrayLike) -> Floats:
        """Negative inside. Points without a height are measured to the footprint."""
        points = np.array(points, float, order="C")
        distances = np.empty(points.shape[:-1])
        figures = np.array((*self.pose, *self[1:]), float)
        _measure(figures, points.reshape(-1, points.shape[-1]), distances.reshape(-1))
        return distances[()]

    def is_within(self, reach: float, of: Pose) -> bool:
        is_possible = self.pose.distance(of) < reach + self.radius
        return is_possible and bool(self.distance(of[:2]) < reach)

    @property
    def radius(self) -> float:
        """Of the circle round its footprint."""
        return math.hypot(self.length, self.width) / 2

    def grown(self, margin: float) -> "Box":
        return self._replace(length=self.length + 2 * margin, width=self.width + 2 * margin)

    def outline(self, spacing: float) -> Floats:
        """Points all over the footprint, its edges included."""
        axes = (
            np.linspace(-side / 2, side / 2, math.ceil(abs(side) / spacing) + 1)
            for side in (self.length, self.width)
        )
        return self.pose.carry(np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2))


@kernel
def _measure(box: Floats, points: Floats, distances: Floats) -> None:
    x, y, yaw, length, width, height = box
    cos, sin = math.cos(yaw), math.sin(yaw)
    for row in range(len(points)):
        dx, dy = points[row, 0] - x, points[row, 1] - y
        along, across = abs(cos * dx + sin * dy) - length / 2, abs(cos * dy - sin * dx) - width / 2
        above = points[row, 2] - height if points.shape[1] > 2 else -math.inf
        outside = math.sqrt(max(along, 0.0) ** 2 + max(across, 0.0) ** 2 + max(above, 0.0) ** 2)
        distances[row] = outside + min(max(along, across, above), 0.0)


class Sort(IntEnum):
    """The kinds of rrl_msgs/Thing."""

    ITEM = 0
    PERSON = 1
    OBSTACLE = 2
    ROBOT = 3


class Thing(NamedTuple):
    sort: Sort
    name: str
    pose: Pose
    z: float = 0.0

    @property
    def position(self) -> tuple[float, float, float]:
        return self.pose.x, self.pose.y, self.z

    @property
    def is_on_the_floor(self) -> bool:
        return self.sort == Sort.ITEM and self.z < 0.15

    def carried(self, frame: Pose) -> "Thing":
        return self._replace(pose=frame.then(self.pose))

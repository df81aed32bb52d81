"""Where items rest: on a table, or on the tray that a person holds."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.robot.geometry import Box, Pose
from rrl_ros.robot.tiago import BASE_RADIUS, ITEM_SIZE

STAND_DISTANCES = (BASE_RADIUS + 0.25, BASE_RADIUS + 0.17, BASE_RADIUS + 0.10)
"""From the centre of the base to the edge of a surface, best first."""

PERSON_HEIGHT = 1.7

_BODY = Box(Pose(), 0.24, 0.42, PERSON_HEIGHT)
_TRAY = Box(Pose(0.255), 0.27, 0.42, 0.82)
_ROWS = (0.06, 0.16, 0.26)
_COLUMNS = (-0.055, 0.055, -0.165, 0.165)
_RIM = 0.04


class Surface(NamedTuple):
    box: Box
    stand: Pose
    """Where the robot stands to work at it."""

    def slots(self) -> Floats:
        """Where the centre of an item may go, in the order to fill them."""
        ahead = self.stand.carry([(x, y) for x in _ROWS for y in _COLUMNS])
        edge = float(self.box.distance(self.stand[:2]))
        places = ahead + edge * np.array((math.cos(self.stand.yaw), math.sin(self.stand.yaw)))
        places = places[self.box.distance(places) <= -_RIM]
        return np.column_stack((places, np.full(len(places), self.box.height + ITEM_SIZE / 2)))

    def holds(self, position: Floats | tuple[float, float, float], tolerance: float = 0.0) -> bool:
        is_level = abs(position[2] - self.box.height - ITEM_SIZE / 2) <= 0.01 + tolerance
        return is_level and bool(self.box.distance(position[:2]) <= tolerance)


def person_boxes(pose: Pose) -> tuple[Box, Box]:
    """The body, and the tray in front of it."""
    return Box(pose, *_BODY[1:]), Box(pose.then(_TRAY.pose), *_TRAY[1:])


def tray_surface(pose: Pose, distance: float = STAND_DISTANCES[0]) -> Surface:
    tray = person_boxes(pose)[1]
    return Surface(tray, tray.pose.then(Pose(tray.length / 2 + distance, 0, math.pi)))


def stands_before(person: Pose) -> list[Surface]:
    """The tray from each distance, best first."""
    return [tray_surface(person, distance) for distance in STAND_DISTANCES]


def stands_around(box: Box) -> Iterator[Surface]:
    for quarter in range(4):
        depth, span = (box.width, box.length) if quarter % 2 else (box.length, box.width)
        side = box.pose.then(Pose(yaw=quarter * math.pi / 2))
        steps = int(max(span / 2 - 0.1, 0) / 0.1)
        for distance in STAND_DISTANCES:
            for along in range(-steps, steps + 1):
                yield Surface(box, side.then(Pose(depth / 2 + distance, 0.1 * along, math.pi)))

"""The ideal laser, which reports only what is not on the map."""

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.robot.geometry import Box, Pose
from rrl_ros.robot.site import Site
from rrl_ros.robot.tiago import LASER, LASER_FIELD

_RANGE = 3.0
_ANGLES = np.linspace(-LASER_FIELD / 2, LASER_FIELD / 2, 150)
_BEAMS = np.column_stack((np.cos(_ANGLES), np.sin(_ANGLES)))
_NOISE = 0.005


def scan(site: Site, robot: Pose, boxes: list[Box], random: np.random.Generator) -> Floats:
    """In base_footprint: where the beams meet `boxes`, unless a wall or furniture comes first."""
    laser = robot.then(LASER)
    near = [box for box in boxes if box.pose.distance(laser) < _RANGE + box.radius]
    if not near:
        return np.zeros((0, 2))
    ranges = np.min([_ranges_to(box, laser) for box in near], axis=0)
    ranges, beams = ranges[ranges < _RANGE], _BEAMS[ranges < _RANGE]
    hits = beams * (ranges + _NOISE * random.standard_normal(len(ranges)))[:, None]
    return LASER.carry(hits[site.floor.in_sight(laser[:2], laser.carry(hits), site.clearance)])


def _ranges_to(box: Box, laser: Pose) -> Floats:
    """By the slab method: a beam is in the box while it is between both pairs of sides."""
    x, y, yaw = box.pose.inverse().then(laser)
    directions = Pose(yaw=yaw).carry(_BEAMS) + 1e-12
    half = np.copysign((box.length / 2, box.width / 2), directions)
    enters, leaves = ((-half - (x, y)) / directions).T, ((half - (x, y)) / directions).T
    first, last = np.maximum(*enters), np.minimum(*leaves)
    return np.where((first > 0) & (first <= last), first, np.inf)

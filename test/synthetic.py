"""Scans and photographs, made without Gazebo and without the code that reads them."""

import math

import cv2
import numpy as np

from rrl_ros.robot.geometry import Sort
from rrl_ros.robot.sensing.markers import VEST, VEST_HEIGHT
from rrl_ros.robot.sensing.mounts import camera_frame
from rrl_ros.robot.sensing.pictures import picture
from rrl_ros.robot.sensing.vision import Lens
from rrl_ros.robot.tiago import HEAD, HOME, LASER

LENS = Lens(np.array([(522.0, 0, 319.5), (0, 522, 239.5), (0, 0, 1)]), np.zeros(5))
BEAMS = np.linspace(-1.9, 1.9, 200)
_STEPS = np.arange(0.05, 9, 0.015)
_UP = np.array((0, 0, 1.0))


def ranges(site, pose, boxes=()):
    """Each beam is walked until it is in a wall, in furniture or in one of `boxes`."""
    laser = pose.then(LASER)
    points = laser.carry(_STEPS[:, None, None] * np.column_stack((np.cos(BEAMS), np.sin(BEAMS))))
    grid = site.floor.walls | (site.floor.clearance(site.briefing.furniture.values()) < 0)
    blocked = grid[tuple(np.moveaxis(site.floor.nearest_cells(points), -1, 0))]
    for box in boxes:
        blocked |= box.distance(points) < 0
    return np.where(blocked.any(axis=0), _STEPS[blocked.argmax(axis=0)] - 0.007, np.inf)


def scan(site, pose, boxes=()):
    """In base_footprint."""
    found = ranges(site, pose, boxes)
    ends = found[np.isfinite(found)] * np.exp(1j * BEAMS[np.isfinite(found)])
    return LASER.carry(np.column_stack((ends.real, ends.imag)))


def looking(pan=0.0, tilt=0.0):
    joints = HOME.copy()
    joints[HEAD] = pan, tilt
    return joints


def _level(yaw):
    return np.array((math.cos(yaw), math.sin(yaw), 0))


def _faces(thing, markers):
    """The marker, the middle, the normal, the way up, and the side with the margin."""
    if thing.sort == Sort.PERSON:
        for marker, place in zip(markers.people[thing.name], VEST.values(), strict=True):
            x, y, yaw = thing.pose.then(place)
            yield marker, np.array((x, y, VEST_HEIGHT)), _level(yaw), _UP, 0.25
        return
    sides = [(_level(thing.pose.yaw + quarter * math.pi / 2), _UP) for quarter in range(4)]
    for normal, up in (*sides, (_UP, sides[1][0])):
        yield markers.items[thing.name], thing.position + 0.025 * normal, normal, up, 0.05


def photograph(things, markers, joints):
    """`things` are in base_footprint. It is drawn at twice the size, for smooth edges."""
    camera, image = camera_frame(joints), np.full((960, 1280), 150, np.uint8)
    for marker, middle, normal, up, side in (f for each in things for f in _faces(each, markers)):
        if normal @ (camera[:3, 3] - middle) > 0:
            right = np.cross(up, normal)
            corners = middle + side / 2 * np.array(
                (up - right, up + right, right - up, -up - right)
            )
            seen = (corners - camera[:3, 3]) @ camera[:3, :3] @ LENS.matrix.T
            pixels = np.float32(2 * seen[:, :2] / seen[:, 2:] + 0.5)
            square = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)]) * 240 - 0.5
            warp = cv2.getPerspectiveTransform(square, pixels)
            cv2.warpPerspective(
                picture(marker), warp, (1280, 960), image, borderMode=cv2.BORDER_TRANSPARENT
            )
    return cv2.resize(image, (640, 480), interpolation=cv2.INTER_AREA)

"""The TIAGo's dimensions, under the real robot's names."""

from math import radians
from typing import NamedTuple

import numpy as np

from rrl_ros.robot.geometry import Pose

BASE_RADIUS = 0.275
BASE_HEIGHT = 0.30
WHEEL_RADIUS = 0.0985
WHEEL_SEPARATION = 0.4044
SPEED_RANGE = (-0.2, 1.0)
TURN_RATE = 2.09
ACCELERATION = 1.0
TURN_ACCELERATION = 4.0
COMMAND_TIMEOUT = 0.25

GRASP_DEPTH = 0.21
"""From arm_7_link, along its z axis, to the point between the fingertips."""
ITEM_SIZE = 0.05

CAMERA_OFFSET = (0.0908, 0.08, 0.0)
"""In head_2_link."""
CAMERA_FIELD = (radians(63), radians(49.4))
CAMERA_RANGE = 7.0
LASER = Pose(0.202)
"""In base_footprint."""
LASER_FIELD = radians(220)

TICK = 0.1
"""Seconds between sensor readings, and between commands."""


class Joint(NamedTuple):
    """It turns about its own z axis, or slides along `slides`."""

    name: str
    parent: str
    xyz: tuple[float, float, float]
    rpy: tuple[float, float, float]
    limits: tuple[float, float]
    speed: float
    home: float
    slides: tuple[float, float, float] | None = None

    @property
    def link(self) -> str:
        return self.name.removesuffix("_joint") + "_link"

    @property
    def part(self) -> str:
        return self.name.partition("_")[0]


def _turning(
    name: str, parent: str, xyz: tuple[float, float, float], rpy: tuple[float, float, float],
    limits: tuple[float, float], speed: float, home: float,
) -> Joint:  # fmt: skip
    """Angles in degrees, as on the data sheet."""
    roll, pitch, yaw, low, high = map(radians, (*rpy, *limits))
    return Joint(
        f"{name}_joint", f"{parent}_link", xyz, (roll, pitch, yaw), (low, high), speed, home
    )


_LEVEL = (0.0, 0.0, 0.0)
# fmt: off
JOINTS: tuple[Joint, ...] = (
    Joint("torso_lift_joint", "base_footprint", (-0.062, 0, 0.8885), _LEVEL, (0, 0.35), 0.07, 0.15, (0, 0, 1)),  # noqa: E501
    _turning("arm_1", "torso_lift", (0.155, 0.014, -0.151), (0, 0, -90), (0, 157.5), 1.95, 0.20),
    _turning("arm_2", "arm_1", (0.125, 0.0195, -0.031), (90, 0, 0), (-90, 62.5), 1.95, -1.34),
    _turning("arm_3", "arm_2", (0.0895, 0, -0.0015), (-90, 0, 90), (-202.5, 90), 2.35, -0.20),
    _turning("arm_4", "arm_3", (-0.02, -0.027, -0.222), (-90, -90, 0), (-22.5, 135), 2.35, 1.94),
    _turning("arm_5", "arm_4", (-0.162, 0.02, 0.027), (0, -90, 0), (-120, 120), 1.95, -1.57),
    _turning("arm_6", "arm_5", (0, 0, 0.15), (0, -90, -90), (-81, 81), 1.76, 1.37),
    _turning("arm_7", "arm_6", (0, 0, 0), (90, 0, 90), (-120, 120), 1.76, 0.0),
    Joint("gripper_left_finger_joint", "arm_7_link", (0, 0, 0.14), _LEVEL, (0, 0.045), 0.05, 0.0, (0, 1, 0)),  # noqa: E501
    Joint("gripper_right_finger_joint", "arm_7_link", (0, 0, 0.14), _LEVEL, (0, 0.045), 0.05, 0.0, (0, -1, 0)),  # noqa: E501
    _turning("head_1", "torso_lift", (0.182, 0, 0), (0, 0, 0), (-75, 75), 2.0, 0.0),
    _turning("head_2", "head_1", (0.005, 0, 0.098), (90, 0, 0), (-60, 45), 2.0, 0.0),
)
# fmt: on
JOINT_NAMES = [joint.name for joint in JOINTS]
PARTS = ("torso", "arm", "gripper", "head")
REACH, FINGERS, HEAD = slice(0, 8), slice(8, 10), slice(10, 12)
"""The joints that move the gripper (torso and arm), those that close it, and those of the head."""

HOME = np.array([joint.home for joint in JOINTS])
LOWER, UPPER = np.array([joint.limits for joint in JOINTS], dtype=float).T
SPEEDS = np.array([joint.speed for joint in JOINTS])

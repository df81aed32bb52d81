"""Where the links, the gripper and the camera are, for many postures at once."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from rrl_ros.kernels import Floats, kernel
from rrl_ros.robot.tiago import (
    CAMERA_FIELD,
    CAMERA_OFFSET,
    GRASP_DEPTH,
    HEAD,
    JOINTS,
    REACH,
    Joint,
)

GRASP_PITCH = math.radians(50)
"""The gripper always comes down at this angle, so what was picked up level is put down level."""


def mounting(joint: Joint) -> Floats:
    """The joint's frame in its parent's, at position 0."""
    frame = np.eye(4)
    frame[:3, :3], frame[:3, 3] = Rotation.from_euler("xyz", joint.rpy).as_matrix(), joint.xyz
    return frame


_MOUNTINGS = np.array([mounting(joint) for joint in JOINTS[REACH]])


def link_frames(postures: Floats) -> Floats:
    """The frames of torso_lift_link and arm_1_link to arm_7_link in base_footprint."""
    rows = np.array(postures, float).reshape(-1, len(_MOUNTINGS))
    frames = np.zeros((*rows.shape, 4, 4))
    _place_all(rows, frames)
    return frames.reshape(*postures.shape, 4, 4)


@kernel
def _place_all(postures: Floats, frames: Floats) -> None:
    for row in range(len(postures)):
        place_links(postures[row], frames[row])


@kernel
def place_links(posture: Floats, frames: Floats) -> None:
    """The torso slides along its z axis, and each of the arm's links turns about its own."""
    for row in range(4):
        for column in range(4):
            frames[0, row, column] = _MOUNTINGS[0, row, column]
        frames[0, row, 3] += posture[0] * _MOUNTINGS[0, row, 2]
    for link in range(1, len(_MOUNTINGS)):
        cos, sin = math.cos(posture[link]), math.sin(posture[link])
        for row in range(4):
            parent, own = frames[link - 1, row], frames[link, row]
            for column in range(4):
                own[column] = 0.0
                for inner in range(4):
                    own[column] += parent[inner] * _MOUNTINGS[link, inner, column]
            own[0], own[1] = cos * own[0] + sin * own[1], cos * own[1] - sin * own[0]


def grasp_frame(postures: Floats) -> Floats:
    """Its z axis points out of the gripper, and the fingers slide along its y axis."""
    frame = link_frames(postures)[..., -1, :, :]
    frame[..., :3, 3] += GRASP_DEPTH * frame[..., :3, 2]
    return frame


def grasp_at(position: Floats, yaw: float, standoff: float = 0.0) -> Floats:
    """The grasp frame for an item, or `standoff` short of it."""
    frame = np.eye(4)
    turn = Rotation.from_euler("ZYZ", (yaw, math.pi / 2 + GRASP_PITCH, math.pi))
    frame[:3, :3] = turn.as_matrix()
    frame[:3, 3] = position - standoff * frame[:3, 2]
    return frame


def camera_position(joints: Floats) -> Floats:
    """In base_footprint. It looks along the head's pan and tilt."""
    (pan, tilt), (forward, up, _) = joints[HEAD], CAMERA_OFFSET
    torso, (neck, head) = JOINTS[0], JOINTS[HEAD]
    reach = head.xyz[0] + forward * math.cos(tilt) - up * math.sin(tilt)
    rise = head.xyz[2] + forward * math.sin(tilt) + up * math.cos(tilt)
    x = torso.xyz[0] + neck.xyz[0] + reach * math.cos(pan)
    return np.array((x, reach * math.sin(pan), torso.xyz[2] + joints[0] + rise))


def in_frame(joints: Floats, point: Floats, share: float = 1.0) -> bool:
    """Whether a point in base_footprint is in the image, or in this share of it at the middle."""
    (x, y, up), (pan, tilt) = (point - camera_position(joints)).tolist(), joints[HEAD].tolist()
    ahead, left = x * math.cos(pan) + y * math.sin(pan), y * math.cos(pan) - x * math.sin(pan)
    depth = ahead * math.cos(tilt) + up * math.sin(tilt)
    above = up * math.cos(tilt) - ahead * math.sin(tilt)
    return all(
        abs(offset) < share * depth * math.tan(field / 2)
        for offset, field in zip((left, above), CAMERA_FIELD, strict=True)
    )

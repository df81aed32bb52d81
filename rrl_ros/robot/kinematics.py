"""Forward and inverse kinematics of the torso and arm, for many postures at once."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from rrl_ros.kernels import Flags, Floats
from rrl_ros.robot.tiago import (
    CAMERA_FIELD,
    CAMERA_OFFSET,
    GRASP_DEPTH,
    HEAD,
    JOINTS,
    LOWER,
    REACH,
    UPPER,
    Joint,
)

GRASP_PITCH = math.radians(50)
"""The gripper always comes down at this angle, so what was picked up level is put down level."""

_LIMIT_MARGIN = 0.01
_ITERATIONS = 40
_DAMPING = 0.0005
_TURN_WEIGHT = 0.3
"""Metres that one radian of error counts for."""


def mounting(joint: Joint) -> Floats:
    """The joint's frame in its parent's, at position 0."""
    frame = np.eye(4)
    frame[:3, :3], frame[:3, 3] = Rotation.from_euler("xyz", joint.rpy).as_matrix(), joint.xyz
    return frame


_MOUNTINGS = np.array([mounting(joint) for joint in JOINTS[REACH]])


def link_frames(postures: Floats) -> Floats:
    """The frames of torso_lift_link and arm_1_link to arm_7_link in base_footprint."""
    motions = np.tile(np.eye(4), (*postures.shape, 1, 1))
    cos, sin = np.cos(postures[..., 1:]), np.sin(postures[..., 1:])
    motions[..., 0, 2, 3] = postures[..., 0]
    motions[..., 1:, 0, 0] = motions[..., 1:, 1, 1] = cos
    motions[..., 1:, 1, 0], motions[..., 1:, 0, 1] = sin, -sin
    frames = _MOUNTINGS @ motions
    for link in range(1, len(_MOUNTINGS)):
        frames[..., link, :, :] = frames[..., link - 1, :, :] @ frames[..., link, :, :]
    return frames


def grasp_frame(postures: Floats) -> Floats:
    """Its z axis points out of the gripper, and the fingers slide along its y axis."""
    return _at_fingertips(link_frames(postures))


def _at_fingertips(frames: Floats) -> Floats:
    frame = frames[..., -1, :, :].copy()
    frame[..., :3, 3] += GRASP_DEPTH * frame[..., :3, 2]
    return frame


def grasp_at(position: Floats, yaw: float, standoff: float = 0.0) -> Floats:
    """The grasp frame for an item, or `standoff` short of it."""
    frame = np.eye(4)
    turn = Rotation.from_euler("ZYZ", (yaw, math.pi / 2 + GRASP_PITCH, math.pi))
    frame[:3, :3] = turn.as_matrix()
    frame[:3, 3] = position - standoff * frame[:3, 2]
    return frame


def solve(target: Floats, guesses: Floats) -> tuple[Floats, Flags]:
    """Damped least squares from each guess. Returns the postures, and which reach `target`."""
    postures = guesses.copy()
    lower, upper = LOWER[REACH] + _LIMIT_MARGIN, UPPER[REACH] - _LIMIT_MARGIN
    for _ in range(_ITERATIONS):
        frames = link_frames(postures)
        tip = _at_fingertips(frames)
        turn = Rotation.from_matrix(target[:3, :3] @ tip[:, :3, :3].swapaxes(1, 2)).as_rotvec()
        error = np.hstack((target[:3, 3] - tip[:, :3, 3], _TURN_WEIGHT * turn))
        reached = np.abs(error).max(axis=1) < 5e-4
        if reached.all():
            break
        axes, levers = frames[..., :3, 2], tip[:, None, :3, 3] - frames[..., :3, 3]
        effects = np.concatenate((np.cross(axes, levers), _TURN_WEIGHT * axes), axis=2)
        effects[:, 0] = (0, 0, 1, 0, 0, 0)
        pull = (effects @ error[..., None])[..., 0]
        effects[((postures <= lower) & (pull < 0)) | ((postures >= upper) & (pull > 0))] = 0
        gram = effects.swapaxes(1, 2) @ effects + _DAMPING * np.eye(6)
        step = (effects @ np.linalg.solve(gram, error[..., None]))[..., 0]
        postures = np.clip(postures + np.clip(step, -0.5, 0.5) * ~reached[:, None], lower, upper)
    return postures, reached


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

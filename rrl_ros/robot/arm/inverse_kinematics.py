"""Postures of the torso and arm that put the gripper somewhere."""

import math

import numpy as np

from rrl_ros.kernels import Flags, Floats, inlined, kernel
from rrl_ros.robot.arm.kinematics import place_links
from rrl_ros.robot.tiago import GRASP_DEPTH, LOWER, REACH, UPPER

_LIMIT_MARGIN = 0.01
_LOWER, _UPPER = LOWER[REACH] + _LIMIT_MARGIN, UPPER[REACH] - _LIMIT_MARGIN
_ITERATIONS = 40
_DAMPING, _LONGEST_STEP, _TOLERANCE = 0.0005, 0.5, 5e-4
_TURN_WEIGHT = 0.3
"""Metres that one radian of error counts for."""


def solve(target: Floats, guesses: Floats) -> tuple[Floats, Flags]:
    """Damped least squares from each guess. Returns the postures, and which reach `target`."""
    postures, reached, joints = guesses.copy(), np.zeros(len(guesses), np.bool_), len(_LOWER)
    work = np.zeros((joints, 4, 4)), np.zeros(6), np.zeros((joints, 6)), np.zeros((6, 6))
    _solve_all(target, postures, reached, *work)
    return postures, reached


@kernel
def _solve_all(
    target: Floats, postures: Floats, reached: Flags,
    frames: Floats, error: Floats, effects: Floats, gram: Floats,
) -> None:  # fmt: skip
    for row in range(len(postures)):
        for _ in range(_ITERATIONS):
            place_links(postures[row], frames)
            reached[row] = _measure(target, frames[-1], error) < _TOLERANCE
            if reached[row]:
                break
            _find_effects(postures[row], frames, error, effects)
            _step(postures[row], effects, error, gram)


@inlined
def _fingertips(wrist: Floats, axis: int) -> float:
    return wrist[axis, 3] + GRASP_DEPTH * wrist[axis, 2]


@inlined
def _measure(target: Floats, wrist: Floats, error: Floats) -> float:
    """The shift and the rotation vector that are left to make. Returns the greater of them."""
    cosine, shift = -0.5, 0.0
    for x in range(3):
        y, z = (x + 1) % 3, (x + 2) % 3
        error[x], error[3 + x] = target[x, 3] - _fingertips(wrist, x), 0.0
        shift = max(shift, abs(error[x]))
        for axis in range(3):
            cosine += target[x, axis] * wrist[x, axis] / 2
            error[3 + x] += (
                wrist[y, axis] * target[z, axis] - wrist[z, axis] * target[y, axis]
            ) / 2
    sine = math.sqrt(error[3] ** 2 + error[4] ** 2 + error[5] ** 2)
    turn = _TURN_WEIGHT * math.atan2(sine, cosine)
    for x in range(3, 6):
        error[x] *= turn / max(sine, 1e-12)
    return max(shift, turn)


@inlined
def _find_effects(posture: Floats, frames: Floats, error: Floats, effects: Floats) -> None:
    """The Jacobian, without the joints that the error would pull past a limit."""
    for joint in range(len(posture)):
        frame, own = frames[joint], effects[joint]
        for x in range(3):
            y, z = (x + 1) % 3, (x + 2) % 3
            sweep = frame[y, 2] * (_fingertips(frames[-1], z) - frame[z, 3])
            sweep -= frame[z, 2] * (_fingertips(frames[-1], y) - frame[y, 3])
            own[x], own[3 + x] = (
                (sweep, _TURN_WEIGHT * frame[x, 2]) if joint else (frame[x, 2], 0.0)
            )
        is_at_a_limit = (
            posture[joint] <= _LOWER[joint]
            if _dot(own, error) < 0
            else posture[joint] >= _UPPER[joint]
        )
        for x in range(6 * is_at_a_limit):
            own[x] = 0.0


@inlined
def _step(posture: Floats, effects: Floats, error: Floats, gram: Floats) -> None:
    for row in range(6):
        for column in range(6):
            gram[row, column] = _DAMPING * (row == column) + _dot(
                effects[:, row], effects[:, column]
            )
    for pivot in range(6):  # Gauss-Jordan, which needs no swaps on a positive definite matrix
        for row in range(6):
            factor = gram[row, pivot] / gram[pivot, pivot] if row != pivot else 0.0
            error[row] -= factor * error[pivot]
            for column in range(pivot, 6):
                gram[row, column] -= factor * gram[pivot, column]
    for row in range(6):
        error[row] /= gram[row, row]
    for joint in range(len(posture)):
        step = min(max(_dot(effects[joint], error), -_LONGEST_STEP), _LONGEST_STEP)
        posture[joint] = min(max(posture[joint] + step, _LOWER[joint]), _UPPER[joint])


@inlined
def _dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for place in range(len(one)):
        total += one[place] * other[place]
    return total

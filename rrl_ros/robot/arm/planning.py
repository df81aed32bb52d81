"""Moves the arm past walls, furniture, people and the robot's own body."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from rrl_ros.kernels import Floats
from rrl_ros.robot.arm.inverse_kinematics import solve
from rrl_ros.robot.arm.kinematics import grasp_at, link_frames
from rrl_ros.robot.geometry import Box, Pose
from rrl_ros.robot.navigation.floor import WALL_HEIGHT, Floor
from rrl_ros.robot.tiago import BASE_HEIGHT, BASE_RADIUS, HOME, ITEM_SIZE, LOWER, REACH, UPPER

TUCKED = HOME[REACH]
STANDOFF = 0.12

# The arm as spheres: the link that carries each, its place along that link's z axis, its radius.
_LINKS, _ALONG, _RADII = np.array([
    (3, -0.02, 0.055), (3, -0.12, 0.055), (4, 0.0, 0.055), (5, -0.08, 0.05), (5, 0.03, 0.05),
    (6, 0.0, 0.05), (7, 0.06, 0.045), (7, 0.12, 0.04), (7, 0.17, 0.03), (7, 0.21, 0.02),
]).T  # fmt: skip
_PAST_THE_ELBOW = _LINKS >= 4
_MARGIN = 0.03
_GUESSES = 128
_STRIDES = np.array([0.02, *[0.06] * 7])
"""How far each joint moves between two collision checks."""


def is_unfolded(posture: Floats) -> bool:
    return bool(np.abs(posture - TUCKED).max() > 0.05)


def torso_box(robot: Pose) -> Box:
    """Round another robot's column and head."""
    return Box(robot, 0.42, 0.32, 1.45)


def arm_gap(one: Pose, its_posture: Floats, other: Pose, posture: Floats) -> float:
    """Between the arms of two robots."""
    apart = cdist(one.carry(_spheres(its_posture)), other.carry(_spheres(posture)))
    return float((apart - _RADII - _RADII[:, None]).min())


class Reach(NamedTuple):
    """Postures from the arm's own to the standoff, and from there straight in."""

    unfold: Floats
    approach: Floats


class Workspace:
    """What surrounds a robot that stands at `base`."""

    def __init__(self, floor: Floor, boxes: Sequence[Box], base: Pose) -> None:
        self._floor, self._base = floor, base
        self._boxes = [box for box in boxes if box.is_within(1.2, base)]
        self._random = np.random.default_rng(0)

    def clearance(self, postures: Floats) -> Floats:
        """The arm's distance from its surroundings."""
        return self._clearance(_spheres(postures))

    def _clearance(self, spheres: Floats, headroom: float = 0.0) -> Floats:
        """Every box counts as taller by `headroom`."""
        centres = self._base.carry(spheres)
        distance = self._floor.sample(self._floor.wall_distance, centres, outside=1.0)
        distance = np.minimum(np.maximum(distance, centres[..., 2] - WALL_HEIGHT), centres[..., 2])
        for box in self._boxes:
            taller = box._replace(height=box.height + headroom)
            distance = np.minimum(distance, taller.distance(centres))
        return (distance - _RADII).min(axis=-1)

    def _slack(self, postures: Floats) -> Floats:
        """Negative where free motion may not go. It keeps above any items."""
        spheres = _spheres(postures)
        around = self._clearance(spheres, ITEM_SIZE) - _MARGIN
        return np.minimum(around, _self_clearance(spheres, postures[..., 0]))

    def reach(self, start: Floats, position: Floats, yaw: float) -> Reach | None:
        """To grasp or release at `position`, which is in base_footprint."""
        approaches = self.approaches(position, yaw)
        if not len(approaches) or (unfold := self.connect(start, approaches[:, 0])) is None:
            return None
        return Reach(unfold, approaches[np.abs(approaches[:, 0] - unfold[-1]).sum(axis=1).argmin()])

    def approaches(self, position: Floats, yaw: float) -> Floats:
        """Ways to come straight in from the standoff, the nearest to tucked first."""
        guesses = self._random.uniform(LOWER[REACH], UPPER[REACH], (_GUESSES, len(TUCKED)))
        postures, found = solve(grasp_at(position, yaw, STANDOFF), guesses)
        lines = postures[found & (self._slack(postures) >= 0), None]
        for standoff in np.linspace(STANDOFF, 0, 5)[1:]:
            if not len(lines):
                return lines
            postures, found = solve(grasp_at(position, yaw, standoff), lines[:, -1])
            found &= np.abs(postures - lines[:, -1]).max(axis=1) < 0.35
            spheres = _spheres(postures)
            found &= self._clearance(spheres) > 0.002
            found &= _self_clearance(spheres, postures[:, 0]) >= 0
            lines = np.concatenate((lines, postures[:, None]), axis=1)[found]
        return lines[np.argsort(np.abs((lines[:, 0] - TUCKED) / _STRIDES).sum(axis=1))]

    def connect(self, start: Floats, goals: Floats) -> Floats | None:
        """To any goal, by RRT-Connect (Kuffner and LaValle 2000) and then every free shortcut."""
        # An arm that is already too close to something may stay that close while it leaves.
        least = min(0.0, float(self._slack(np.vstack((start, goals))).min()) - 1e-3)
        trees: list[list[list[Floats]]] = [[[start]], [[goal] for goal in goals]]
        for attempt in range(1000):
            growing, other = trees[attempt % 2], trees[1 - attempt % 2]
            aim = self._random.uniform(LOWER[REACH], UPPER[REACH]) if attempt else start
            grown = self._grow(growing, aim, least)
            met = self._grow(other, grown[-1], least)
            if np.allclose(met[-1], grown[-1]):
                route = grown + met[::-1]
                return self._shorten(route[::-1] if attempt % 2 else route, least)
        return None

    def _grow(self, tree: list[list[Floats]], aim: Floats, least: float) -> list[Floats]:
        """A tree is the route from its root to each of its postures."""
        tips = np.array([route[-1] for route in tree])
        nearest = tree[np.square((tips - aim) / _STRIDES).sum(axis=1).argmin()]
        tree.append([*nearest, self._advance(nearest[-1], aim, least)])
        return tree[-1]

    def _advance(self, start: Floats, aim: Floats, least: float) -> Floats:
        """The last free posture on the straight line."""
        line = np.linspace(start, aim, int(np.abs((aim - start) / _STRIDES).max()) + 2)
        blocked = np.flatnonzero(self._slack(line) < least)
        return line[max(blocked[0] - 1, 0)] if len(blocked) else aim

    def _shorten(self, route: list[Floats], least: float) -> Floats:
        kept, at = [route[0]], 0
        while at < len(route) - 1:
            free = (
                later
                for later in range(len(route) - 1, at + 1, -1)
                if self._advance(route[at], route[later], least) is route[later]
            )
            kept.append(route[at := next(free, at + 1)])
        return np.array([kept[0], *(b for a, b in pairwise(kept) if not np.allclose(a, b))])


def _spheres(postures: Floats) -> Floats:
    frames = link_frames(postures)[..., _LINKS.astype(int), :3, :]
    return frames[..., 3] + _ALONG[:, None] * frames[..., 2]


def _self_clearance(spheres: Floats, lift: Floats) -> Floats:
    centres, radii = spheres[..., _PAST_THE_ELBOW, :], _RADII[_PAST_THE_ELBOW]
    lowered = centres - lift[..., None, None] * (0, 0, 1)
    base = np.maximum(
        np.hypot(centres[..., 0], centres[..., 1]) - BASE_RADIUS, centres[..., 2] - BASE_HEIGHT
    )
    column = Box(Pose(-0.08), 0.22, 0.26, 0.95).distance(lowered)
    head = np.linalg.norm(lowered - (0.13, 0, 1.04), axis=-1) - 0.14
    return (np.minimum(np.minimum(base, column), head) - radii).min(axis=-1)

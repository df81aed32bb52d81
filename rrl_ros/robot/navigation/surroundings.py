"""What is in the robot's way, beyond the map: people, and whatever the laser has met."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from rrl_ros.kernels import Floats
from rrl_ros.robot.geometry import Box, Pose
from rrl_ros.robot.navigation.paths import COMFORTABLE, NARROWEST
from rrl_ros.robot.perceiving.beliefs import Beliefs
from rrl_ros.robot.senses import Reading
from rrl_ros.robot.site import Site
from rrl_ros.robot.surfaces import PERSON_HEIGHT, person_boxes
from rrl_ros.robot.tiago import LASER, LASER_FIELD

_RANGE = 2.5
"""Further off, a small error of the heading misplaces a point too much."""
_BEAM = math.radians(3)
_GRAIN = 0.04
_SLACK = 0.12
_AT_THEIR_FEET = 0.4
_A_ROBOT = 0.55
_MEMORY = 120.0
"""Seconds after which a point that has been out of sight is forgotten."""
_WARINESS = 2.0
"""The laser shows only the foot of a thing, so paths keep this much further from it if they can."""


class Surroundings:
    _reading: Reading

    def __init__(self, site: Site) -> None:
        self._site = site
        self._people: list[Box] = []
        self._doubted: set[str] = set()
        """People who may have left. They are in nobody's way until they are sensed again."""
        self._poses: dict[str, Pose] = {}
        self._litter: list[tuple[float, float]] = []
        self._points, self._met_at, self._time = np.zeros((0, 2)), np.zeros(0), 0.0

    def update(self, reading: Reading, beliefs: Beliefs, robots: Sequence[Pose] = ()) -> None:
        """What the laser meets of `robots` is left out: they say themselves where they are."""
        self._time, self._reading, self._poses = reading.time, reading, beliefs.people()
        self._doubt(self._doubted)
        self._litter = [item.pose[:2] for item in beliefs.fallen().values()]
        if not (len(self._points) or len(reading.obstacles)):
            return
        hits = reading.pose.carry(reading.obstacles[np.hypot(*reading.obstacles.T) < _RANGE])
        kept = self._met_at > reading.time - _MEMORY
        if kept.any():
            kept &= ~self._is_in_view(reading)
        points = np.vstack((hits, self._points[kept]))
        met_at = np.concatenate((np.full(len(hits), reading.time), self._met_at[kept]))
        for box in self._people[::2]:  # their bodies: the laser passes under a tray
            if len(points) and box.pose.distance(reading.pose) < _RANGE + 1:
                unexplained = box.distance(points) > _SLACK
                points, met_at = points[unexplained], met_at[unexplained]
        for robot in robots:
            unexplained = np.hypot(*(points - robot[:2]).T) > _A_ROBOT
            points, met_at = points[unexplained], met_at[unexplained]
        _, newest = np.unique(np.rint(points / _GRAIN) @ (1, 1j), return_index=True)
        self._points, self._met_at = points[newest], met_at[newest]

    def _doubt(self, names: set[str]) -> None:
        reading = self._reading

        def is_sensed(name: str) -> bool:
            feet = reading.pose.inverse().carry(self._poses[name][:2])
            is_met = (np.hypot(*(reading.obstacles - feet).T) < _AT_THEIR_FEET).any()
            return is_met or any(each.name == name for each in reading.things)

        self._doubted = {name for name in names & self._poses.keys() if not is_sensed(name)}
        present = (pose for name, pose in self._poses.items() if name not in self._doubted)
        self._people = [box for pose in present for box in person_boxes(pose)]

    def _is_in_view(self, reading: Reading) -> np.ndarray:
        """The remembered points that this scan would show, if they were still there."""
        laser = reading.pose.then(LASER)
        old = laser.inverse().carry(self._points) @ (1, 1j)
        new = LASER.inverse().carry(reading.obstacles) @ (1, 1j)
        in_line = np.abs(np.angle(old)[:, None] - np.angle(new)) < _BEAM
        is_hidden = (in_line & (np.abs(new) < np.abs(old)[:, None] - _SLACK)).any(axis=1)
        in_view = ~is_hidden & (np.abs(np.angle(old)) < LASER_FIELD / 2 - _BEAM)
        in_view &= np.hypot(*(self._points - reading.pose[:2]).T) < _RANGE
        in_view[in_view] = self._site.floor.in_sight(
            laser[:2], self._points[in_view], self._site.clearance
        )
        return in_view

    def forget(self) -> None:
        """All that it does not sense right now."""
        self._doubt({*self._poses})
        current = self._met_at == self._time
        self._points, self._met_at = self._points[current], self._met_at[current]

    def boxes(self, near: Pose) -> list[Box]:
        """For the arm. What the laser meets may be as tall as a person."""
        points = self._points[np.hypot(*(self._points - near[:2]).T) < 1.2]
        posts = np.unique(np.rint(points / 0.1), axis=0) * 0.1
        return self._people + [Box(Pose(x, y), 0.1, 0.1, PERSON_HEIGHT) for x, y in posts.tolist()]

    def room(self, points: Floats) -> Floats:
        """The clearance of each of a few points."""
        room = self._site.floor.sample(self._site.clearance, points)
        for box in self._people:
            room = np.minimum(room, box.distance(points))
        return np.minimum(room, cdist(points, self._points).min(axis=1, initial=np.inf))

    def clearance(self) -> Floats:
        """To plan on. A fallen item is avoided, but closes no way."""
        grid = self._site.floor.clearance(self._people, self._site.clearance)
        for points, least in ((self._points, 0.0), (np.array(self._litter), NARROWEST + 0.01)):
            if len(points):
                window, cells = self._site.floor.around(points, _WARINESS * COMFORTABLE)
                near, _ = KDTree(points).query(cells, distance_upper_bound=_WARINESS * COMFORTABLE)
                wary = np.minimum(near, NARROWEST + (near - NARROWEST) / _WARINESS)
                grid[window] = np.minimum(grid[window], np.maximum(wary, least))
        return grid

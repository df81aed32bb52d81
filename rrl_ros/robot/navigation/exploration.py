"""Remembers where the camera has looked, and says where to look next."""

import math

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from rrl_ros.kernels import Flags, Floats, Longs
from rrl_ros.robot.arm.kinematics import camera_position
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.navigation.floor import FAR
from rrl_ros.robot.navigation.paths import NARROWEST, Routes, reachable
from rrl_ros.robot.senses import Reading
from rrl_ros.robot.sensing.markers import PERSON_MARKER, VEST_HEIGHT
from rrl_ros.robot.site import Site
from rrl_ros.robot.tiago import CAMERA_FIELD, HEAD

_SPOT_SPACING = 0.25
_VIEWPOINTS = 50
_COST_OF_A_LOOK = 3.0
"""Looking around takes about as long as driving this many metres."""


class Search:
    def __init__(self, site: Site) -> None:
        self._floor = floor = site.floor
        tall = [box for box in site.boxes if box.height > VEST_HEIGHT - PERSON_MARKER / 2]
        self._opaque = floor.clearance(tall, np.minimum(floor.wall_distance, FAR))
        self._driveable = driveable = reachable(floor, site.clearance, site.briefing.start[:2])
        served = ndimage.distance_transform_edt(~driveable) * floor.resolution < 1.0
        self._stride = stride = max(1, round(_SPOT_SPACING / floor.resolution))
        is_spot = (served & (site.clearance > 0.1))[::stride, ::stride]
        self.spots = floor.points(stride * np.argwhere(is_spot))
        """Where a person might stand."""
        self._numbers = np.where(is_spot, is_spot.cumsum().reshape(is_spot.shape) - 1, -1)
        self.unseen: Flags = np.ones(len(self.spots), np.bool_)
        viewpoints = floor.points(stride * np.argwhere(driveable[::stride, ::stride]))
        self._nearest_viewpoint = KDTree(
            viewpoints if len(viewpoints) else [site.briefing.start[:2]]
        )
        self._random = np.random.default_rng(0)
        self._sight = Reading.sight

    def can_reach(self, pose: Pose) -> bool:
        """By the map alone."""
        return bool(self._driveable[tuple(self._floor.nearest_cells(pose[:2]))])

    def viewpoint_near(self, pose: Pose) -> tuple[float, float]:
        x, y = self._nearest_viewpoint.data[self._nearest_viewpoint.query(pose[:2])[1]].tolist()
        return x, y

    def look(self, reading: Reading) -> None:
        pan, tilt = reading.joints[HEAD]
        self._sight = reading.sight or self._sight
        if reading.sight and abs(tilt) < CAMERA_FIELD[1] / 2 and self.unseen.any():
            x, y, _ = camera_position(reading.joints)
            eye = reading.pose.then(Pose(x, y, pan))
            self.unseen[self.in_view(eye, CAMERA_FIELD[0] / 2 - 0.03)] = False

    def in_view(self, eye: Pose, half_angle: float = math.pi) -> Flags:
        """The unseen spots that can be seen from `eye`."""
        near = self._near(eye)
        near = near[self.unseen[near]]
        x, y = eye.inverse().carry(self.spots[near]).T
        near = near[(np.hypot(x, y) < self._sight) & (np.abs(np.arctan2(y, x)) <= half_angle)]
        visible = np.zeros(len(self.spots), np.bool_)
        visible[near] = self._floor.in_sight(eye[:2], self.spots[near], self._opaque)
        return visible

    def _near(self, eye: Pose) -> Longs:
        """The spots in a square that has all within sight, however large the building is."""
        middle = self._floor.nearest_cells(eye[:2]) // self._stride
        reach = math.ceil(self._sight / self._floor.resolution / self._stride) + 1
        numbers = self._numbers[tuple(slice(max(0, e - reach), e + reach + 1) for e in middle)]
        return numbers[numbers >= 0]

    def write_off(self, spots: Flags) -> None:
        self.unseen &= ~spots

    def forget(self) -> None:
        self.unseen[:] = True

    def next_path(self, clearance: Floats, pose: Pose) -> Floats | None:
        """To the viewpoint that shows the most for its cost. None once all has been seen."""
        routes = Routes(self._floor, clearance, pose[:2])
        while self.unseen.any():
            unseen = np.flatnonzero(self.unseen)
            nearest = unseen[np.argsort(np.hypot(*(self.spots[unseen] - pose[:2]).T))[:500:50]]
            sampled = np.concatenate((nearest, self._random.choice(unseen, _VIEWPOINTS)))
            _, beside = self._nearest_viewpoint.query(self.spots[sampled])
            anywhere = self._random.integers(self._nearest_viewpoint.n, size=_VIEWPOINTS)
            views = self._nearest_viewpoint.data[np.concatenate((beside, anywhere))]
            views = np.vstack((pose[:2], views[self._floor.sample(clearance, views) > NARROWEST]))
            gains = np.array([self.in_view(Pose(*view)).sum() for view in views])
            views, gains = views[gains > 0], gains[gains > 0]
            if len(views) and (worth := gains / (routes.costs(views) + _COST_OF_A_LOOK)).any():
                return routes.path(views[worth.argmax()])
            self.unseen[sampled] = False  # not to be seen even from beside them
        return None

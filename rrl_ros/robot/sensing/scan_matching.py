"""How well a laser scan agrees with the map, from any pose."""

import math
from itertools import product

import numpy as np
from scipy import ndimage

from rrl_ros.kernels import Floats, Singles, kernel
from rrl_ros.robot.geometry import Box, Pose
from rrl_ros.robot.navigation.floor import Floor
from rrl_ros.robot.site import Site
from rrl_ros.robot.tiago import LASER

LEG_RADIUS = 0.02
SHARP = 0.03
"""Metres by which a point may miss the map's surface."""

_CELL = 0.025
_FAR = 1.0
_ON_THE_MAP = 0.07
_BEHIND_A_WALL = 0.2
_POSES_PER_SQUARE_METRE = 500
_MOST_POSES = 500_000
_CLIMBERS, _CLIMBS, _ROUGH_POINTS = 150, 60, 50


def legs(table: Box) -> Floats:
    """The laser passes under a table's top. Legs that stand elsewhere are mere clutter to it."""
    sides = (table.length, table.width)
    return table.pose.carry([*product(*((0.04 - side / 2, side / 2 - 0.04) for side in sides))])


def thinned(points: Floats, spacing: float) -> Floats:
    """One for each square, so that what is near counts for no more than its size."""
    _, firsts = np.unique(np.floor(points / spacing) @ (1, 1e6), return_index=True)
    return points[np.sort(firsts)]


class ScanMatcher:
    """Poses are rows of x, y and yaw in the map. Points are in base_footprint."""

    def __init__(self, site: Site) -> None:
        self._site, floor = site, site.floor
        split = math.ceil(floor.resolution / _CELL - 1e-6)
        walls = floor.walls.repeat(split, 0).repeat(split, 1)
        self._grid = Floor(floor.origin, floor.resolution / split, walls, ~walls)
        self._field = self._surface_distance()

    def _surface_distance(self) -> Singles:
        """Negative inside, so that interpolation finds a surface between two cells."""
        grid, briefing = self._grid, self._site.briefing
        field = np.minimum(grid.wall_distance, _FAR)
        if grid.walls.any():
            depth = (ndimage.distance_transform_edt(grid.walls) - 0.5) * grid.resolution
            field[grid.walls] = -depth[grid.walls]
        posts = [
            Box(Pose(*leg), 1.8 * LEG_RADIUS, 1.8 * LEG_RADIUS, 1)
            for table in briefing.tables.values()
            for leg in legs(table.box).tolist()
        ]
        return grid.clearance([*briefing.furniture.values(), *posts], field).astype(np.float32)

    def costs(self, poses: Floats, points: Floats, tolerance: float = SHARP) -> Floats:
        """The negative log likelihood. A point that is far from any surface costs at most 3."""
        grid, costs = self._grid, np.empty(len(poses))
        placed = np.column_stack((grid.cells(poses[:, :2]), poses[:, 2] - grid.origin.yaw))
        _add_up_costs(self._field, placed, points / grid.resolution, tolerance, costs)
        return costs

    def agreement(self, pose: Pose, points: Floats) -> int:
        """Points on the map, less twice those behind a wall: clutter can only shorten a beam."""
        eye, ends = np.array(pose.then(LASER)[:2]), pose.carry(points)
        on_the_map = np.abs(self._grid.sample(self._field, ends, _FAR)) < _ON_THE_MAP
        ranges = np.maximum(np.linalg.norm(ends - eye, axis=1, keepdims=True), _BEHIND_A_WALL)
        seen = self._site.floor.in_sight(eye, ends - (ends - eye) * _BEHIND_A_WALL / ranges)
        return int((on_the_map & seen).sum() - 2 * (~seen & ~on_the_map).sum())

    def search(
        self, points: Floats, hint: Pose, random: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """The likeliest poses near `hint` and on the whole floor, and the agreement of each."""
        floor, few = self._site.floor, points[:: math.ceil(len(points) / _ROUGH_POINTS)]
        count = min(math.ceil(floor.area * _POSES_PER_SQUARE_METRE), _MOST_POSES)
        cells = random.choice(np.argwhere(floor.free), count)
        poses = np.column_stack((floor.points(cells), random.uniform(-math.pi, math.pi, count)))
        poses = np.vstack(([hint] * 10, poses[self.costs(poses, few, 0.2).argsort()[:_CLIMBERS]]))
        for stride in np.geomspace(0.2, 0.01, _CLIMBS).tolist():
            tried = poses + random.normal(0, (stride, stride, stride / 3), poses.shape)
            after, before = (self.costs(each, few, max(stride, SHARP)) for each in (tried, poses))
            poses[after < before] = tried[after < before]
        return poses, np.array([self.agreement(Pose(*each), points) for each in poses.tolist()])


@kernel
def _add_up_costs(
    field: Singles, poses: Floats, points: Floats, tolerance: float, costs: Floats
) -> None:
    """Positions are in cells, and the field is in metres."""
    for row in range(len(poses)):
        cos, sin, cost = math.cos(poses[row, 2]), math.sin(poses[row, 2]), 0.0
        for point in range(len(points)):
            x = poses[row, 0] + cos * points[point, 0] - sin * points[point, 1]
            y = poses[row, 1] + sin * points[point, 0] + cos * points[point, 1]
            miss = _FAR
            if 0 <= x < field.shape[0] - 1 and 0 <= y < field.shape[1] - 1:
                i, j = int(x), int(y)
                low = field[i, j] + (x - i) * (field[i + 1, j] - field[i, j])
                high = field[i, j + 1] + (x - i) * (field[i + 1, j + 1] - field[i, j + 1])
                miss = low + (y - j) * (high - low)
            cost += 3 * miss**2 / (miss**2 + 6 * tolerance**2)
        costs[row] = cost

"""Paths for the base, which keep to the middle of doorways."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage
from skimage.graph import MCP_Geometric

from rrl_ros.kernels import Flags, Floats
from rrl_ros.robot.navigation.floor import Floor
from rrl_ros.robot.tiago import BASE_RADIUS

NARROWEST = BASE_RADIUS + 0.04
"""The least clearance that the centre of the base may have."""
STANDING_ROOM = NARROWEST + 0.03
COMFORTABLE = BASE_RADIUS + 0.35
SPACING = 0.05

_ESCAPE = 0.35
"""Within this of where it stands, the robot may be closer to things than NARROWEST."""


def reachable(floor: Floor, clearance: Floats, start: ArrayLike) -> Flags:
    regions, _ = ndimage.label(_passable(floor, clearance, start), np.ones((3, 3)))
    region = regions[tuple(floor.nearest_cells(start))]
    return (regions == region) & (clearance >= NARROWEST)


def _passable(floor: Floor, clearance: Floats, start: ArrayLike) -> Flags:
    passable = clearance >= NARROWEST
    cell, reach = floor.nearest_cells(start), round(_ESCAPE / floor.resolution)
    around = tuple(slice(max(0, each - reach), each + reach + 1) for each in cell)
    passable[around] |= clearance[around] >= clearance[tuple(cell)]
    return passable


class Routes:
    """The cheapest ways from one start. Cost is length, and more of it near obstacles."""

    def __init__(self, floor: Floor, clearance: Floats, start: ArrayLike) -> None:
        self._floor, self._clearance, self._start = floor, clearance, np.asarray(start)
        crowding = np.maximum(COMFORTABLE - clearance, 0) / (COMFORTABLE - NARROWEST)
        costs = np.where(_passable(floor, clearance, start), 1 + 4 * crowding**2, np.inf)
        self._search = MCP_Geometric(costs)

    def costs(self, goals: Floats) -> Floats:
        """The cost of each goal; infinite where there is no way."""
        cells = self._floor.nearest_cells(goals)
        start = [self._floor.nearest_cells(self._start)]
        reached, _ = self._search.find_costs(start, cells, find_all_ends=True)
        return reached[tuple(cells.T)] * self._floor.resolution

    def path(self, goal: ArrayLike) -> Floats:
        """Points SPACING apart, to a goal that `costs` has found a way to."""
        cells = self._search.traceback(self._floor.nearest_cells(goal))
        points = np.vstack((self._start, self._floor.points(cells)[1:-1], goal))
        return _resample(self._relax(_resample(points)))

    def _relax(self, points: Floats) -> Floats:
        """An elastic band: tension straightens the grid's steps, and obstacles push back."""
        probes = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]) * self._floor.resolution
        for _ in range(60 if len(points) > 2 else 0):
            inner = points[1:-1]
            here, *around = self._floor.sample(self._clearance, inner + probes[:, None])
            uphill = np.column_stack((around[0] - around[1], around[2] - around[3]))
            push = np.maximum(COMFORTABLE - here, 0)[:, None] ** 2 * uphill / self._floor.resolution
            moved = inner + 0.4 * (points[:-2] + points[2:] - 2 * inner) + 0.02 * push
            kept = self._floor.sample(self._clearance, moved) >= np.minimum(here, NARROWEST + 0.08)
            inner[kept] = moved[kept]
        return points


def plan_path(floor: Floor, clearance: Floats, start: ArrayLike, goal: ArrayLike) -> Floats | None:
    routes = Routes(floor, clearance, start)
    return routes.path(goal) if np.isfinite(routes.costs(np.array([goal]))[0]) else None


def _resample(points: Floats) -> Floats:
    along = np.concatenate(([0], np.cumsum(np.hypot(*np.diff(points, axis=0).T))))
    wanted = np.linspace(0, along[-1], int(along[-1] / SPACING) + 2)
    return np.column_stack([np.interp(wanted, along, axis) for axis in points.T])

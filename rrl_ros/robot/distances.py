"""How far the robot has to drive between places, roughly and quickly."""

import math
from collections.abc import Mapping

import numpy as np
from scipy.spatial import KDTree
from skimage.graph import MCP_Geometric
from skimage.measure import block_reduce

from rrl_ros.kernels import Floats
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.paths import NARROWEST, reachable
from rrl_ros.robot.site import Site

_CELLS = 10_000
_MOVED = 0.3


class Distances:
    """On a coarse grid, which errs on the short side."""

    def __init__(self, site: Site) -> None:
        self._floor = floor = site.floor
        self._stride = math.ceil(math.sqrt(floor.walls.size / _CELLS))
        driveable = reachable(floor, site.clearance, site.briefing.start[:2])
        driveable = (
            driveable if driveable.any() else site.clearance >= min(NARROWEST, site.clearance.max())
        )
        coarse = block_reduce(driveable, self._stride, np.any)
        self._search = MCP_Geometric(np.where(coarse, 1.0, np.inf))
        self._cells = KDTree(np.argwhere(coarse))
        self._places: dict[str, Pose] = {}
        self._between: dict[tuple[str, str], float] = {}

    def among(self, places: Mapping[str, Pose]) -> Floats:
        """From each to each, in metres. Only those that have moved are measured again."""
        moved = [
            name
            for name, pose in places.items()
            if name not in self._places or self._places[name].distance(pose) > _MOVED
        ]
        self._places |= {name: places[name] for name in moved}
        if moved:
            points = [pose[:2] for pose in self._places.values()]
            nearest = self._cells.query(self._floor.nearest_cells(points) // self._stride)[1]
            cells = dict(zip(self._places, self._cells.data[nearest].astype(int), strict=True))
        for name in moved:
            costs = (
                self._search.find_costs([cells[name]])[0] * self._stride * self._floor.resolution
            )
            for other, cell in cells.items():
                self._between[name, other] = self._between[other, name] = float(costs[tuple(cell)])
        return np.array([[self._between[one, other] for other in places] for one in places])

"""How far a robot has to drive between places, roughly and quickly."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.spatial import KDTree
from skimage.graph import MCP_Geometric
from skimage.measure import block_reduce

from rrl_ros.kernels import Flags, Floats
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.navigation.floor import Floor
from rrl_ros.robot.navigation.paths import NARROWEST, reachable
from rrl_ros.robot.site import Site

_MOVED = 0.3


class _Grid:
    """So coarse that it has at most `cells`, which errs on the short side."""

    def __init__(self, floor: Floor, driveable: Flags, cells: int) -> None:
        self._floor, self._stride = floor, math.ceil(math.sqrt(floor.walls.size / cells))
        coarse = block_reduce(driveable, self._stride, np.any)
        self._search = MCP_Geometric(np.where(coarse, 1.0, np.inf))
        self._cells = KDTree(np.argwhere(coarse))

    def lengths(self, start: Pose, ends: Sequence[Pose]) -> Floats:
        points = [pose[:2] for pose in (start, *ends)]
        nearest = self._cells.query(self._floor.nearest_cells(points) // self._stride)[1]
        first, *others = cells = self._cells.data[nearest].astype(int)
        costs = self._search.find_costs([first], others)[0]
        return costs[tuple(cells[1:].T)] * self._stride * self._floor.resolution


def path_lengths(floor: Floor, clearance: Floats, places: Sequence[Pose]) -> Floats:
    """From each to each, in metres. It is exact where the way is straight, and infinite where there
    is none.
    """
    grid, points = _Grid(floor, clearance >= NARROWEST, 60_000), np.array(places)[:, :2]
    lengths = np.linalg.norm(points[:, None] - points, axis=2)
    leeway = clearance - NARROWEST
    for number, place in enumerate(places):
        own = lengths[number]
        if not (is_straight := floor.in_sight(place[:2], points, leeway)).all():
            own[~is_straight] = np.maximum(own, grid.lengths(place, places))[~is_straight]
    return np.minimum(lengths, lengths.T)


class Distances:
    """Among places that may move."""

    def __init__(self, site: Site) -> None:
        driveable = reachable(site.floor, site.clearance, site.briefing.start[:2])
        if not driveable.any():
            driveable = site.clearance >= min(NARROWEST, site.clearance.max())
        self._grid = _Grid(site.floor, driveable, 10_000)
        self._floor, self._driveable = site.floor, driveable
        self._places: dict[str, Pose] = {}
        self._between: dict[tuple[str, str], float] = {}

    def is_cut_off(self, place: Pose) -> bool:
        return not self._driveable[self._floor.around([place[:2]], _MOVED)[0]].any()

    def among(self, places: Mapping[str, Pose]) -> Floats:
        """From each to each, in metres. Only those that have moved are measured again."""
        moved = [
            name
            for name, pose in places.items()
            if name not in self._places or self._places[name].distance(pose) > _MOVED
        ]
        self._places |= {name: places[name] for name in moved}
        for name in moved:
            lengths = self._grid.lengths(places[name], [*self._places.values()])
            for other, length in zip(self._places, lengths.tolist(), strict=True):
                self._between[name, other] = self._between[other, name] = length
        return np.array([[self._between[one, other] for other in places] for one in places])

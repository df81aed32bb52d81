"""The floor plan: what blocks the base, and what blocks the view."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from rrl_ros.kernels import Flags, Floats, Longs, kernel
from rrl_ros.robot.geometry import Box, Pose

WALL_HEIGHT = 1.5
FAR = 1.5
"""Clearance is not measured beyond this."""


@dataclass(frozen=True)
class Floor:
    """Grids are indexed [x, y], in the frame `origin` of their corner."""

    origin: Pose
    resolution: float
    walls: Flags
    free: Flags
    """What is neither a wall nor free is unknown, and is not driven on."""

    def cells(self, points: ArrayLike) -> Floats:
        """Fractional indices, which are whole at the centre of a cell."""
        return self.origin.inverse().carry(points)[..., :2] / self.resolution - 0.5

    def nearest_cells(self, points: ArrayLike) -> Longs:
        return np.clip(np.rint(self.cells(points)), 0, np.array(self.walls.shape) - 1).astype(int)

    def points(self, cells: ArrayLike) -> Floats:
        return self.origin.carry((np.asarray(cells) + 0.5) * self.resolution)

    def sample(self, grid: NDArray, points: ArrayLike, outside: float = 0.0) -> Floats:
        """A grid's interpolated value at each point."""
        cells = self.cells(points)
        flat = ndimage.map_coordinates(grid, cells.reshape(-1, 2).T, float, order=1, cval=outside)
        return flat.reshape(cells.shape[:-1])

    @cached_property
    def area(self) -> float:
        return int(self.free.sum()) * self.resolution**2

    def _distance_from(self, blocked: Flags) -> Floats:
        if not blocked.any():
            return np.full(blocked.shape, 1e3)
        return (ndimage.distance_transform_edt(~blocked) - 0.5) * self.resolution

    @cached_property
    def wall_distance(self) -> Floats:
        return self._distance_from(self.walls)

    @cached_property
    def bare_clearance(self) -> Floats:
        """The distance to a wall, to unknown space or to the edge of the map."""
        bordered = np.pad(~self.free, 1, constant_values=True)
        return np.minimum(self._distance_from(bordered)[1:-1, 1:-1], FAR)

    def clearance(self, boxes: Iterable[Box], beside: Floats | None = None) -> Floats:
        """The clearance `beside`, or else the bare floor's, with `boxes` standing on it."""
        grid = (self.bare_clearance if beside is None else beside).copy()
        for box in boxes:
            window, points = self.around([box.pose[:2]], FAR + box.radius)
            np.minimum(grid[window], box.distance(points), out=grid[window])
        return grid

    def around(self, points: ArrayLike, reach: float) -> tuple[tuple[slice, slice], Floats]:
        """The part of a grid that has all within `reach` of `points`, and its cells' centres."""
        cells, margin = self.nearest_cells(points), math.ceil(reach / self.resolution)
        low = np.maximum(cells.min(axis=0) - margin, 0)
        high = np.minimum(cells.max(axis=0) + margin + 1, self.walls.shape)
        window = np.s_[low[0] : high[0], low[1] : high[1]]
        return window, self.points(np.moveaxis(np.mgrid[window], 0, -1))

    def in_sight(self, eye: ArrayLike, points: ArrayLike, clearance: Floats | None = None) -> Flags:
        """For each point, whether no wall hides it; or nothing on `clearance`, if that is given."""
        targets = np.ascontiguousarray(self.cells(points))
        seen = np.ones(len(targets), np.bool_)
        distances = self.wall_distance if clearance is None else clearance
        _cast_rays(distances, self.resolution, self.cells(eye), targets, seen)
        return seen


@kernel
def _cast_rays(
    wall_distance: Floats, resolution: float, eye: Floats, targets: Floats, seen: Flags
) -> None:
    """Each step is as long as the distance to the nearest wall allows."""
    for ray in range(len(targets)):
        dx, dy = targets[ray, 0] - eye[0], targets[ray, 1] - eye[1]
        length, done = math.hypot(dx, dy), 0.0
        while done < length and seen[ray]:
            x = min(max(round(eye[0] + dx * done / length), 0), wall_distance.shape[0] - 1)
            y = min(max(round(eye[1] + dy * done / length), 0), wall_distance.shape[1] - 1)
            seen[ray] = wall_distance[x, y] > 0.0
            done += max(wall_distance[x, y] / resolution - 1.0, 0.25)

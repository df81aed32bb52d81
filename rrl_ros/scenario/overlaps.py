"""Whether a box has room on a map, which a scan has left speckled."""

import math
from dataclasses import replace

import numpy as np
from scipy import ndimage

from rrl_ros.kernels import Longs
from rrl_ros.robot.geometry import Box
from rrl_ros.robot.navigation.floor import Floor

_TOUCHING = 0.04
"""Things may overlap this much: a map is no more exact."""
_SPECK = 0.12


def core(box: Box) -> Box:
    return box.grown(-min(_TOUCHING, box.length / 2, box.width / 2))


def _cells_under(floor: Floor, box: Box) -> Longs:
    spacing = max(floor.resolution / 2, math.sqrt(box.length * box.width) / 500)
    return np.unique(floor.nearest_cells(core(box).outline(spacing)), axis=0)


def without_specks_under(floor: Floor, boxes: list[Box]) -> Floor:
    """Small dots under a table are its own legs, or noise."""
    walls, free = floor.walls.copy(), floor.free.copy()
    for box in boxes:
        cells = _cells_under(floor, box)
        corner = cells.min(axis=0)
        under = np.zeros(np.ptp(cells, axis=0) + 1, np.bool_)
        under[tuple((cells - corner).T)] = walls[tuple(cells.T)]
        patches = ndimage.find_objects(ndimage.label(under, np.ones((3, 3)))[0])
        largest = max((side.stop - side.start for patch in patches for side in patch), default=0)
        if largest * floor.resolution <= _SPECK and under.sum() <= 0.1 * len(cells):
            specks = tuple((np.argwhere(under) + corner).T)
            walls[specks], free[specks] = False, True
    return replace(floor, walls=walls, free=free)


def conflict_with_map(floor: Floor, box: Box) -> str | None:
    corners = floor.cells(core(box).outline(spacing=1e3))
    if (corners < -0.5).any() or (corners > np.array(floor.walls.shape) - 0.5).any():
        return "is off the map"
    cells = _cells_under(floor, box)
    if (blocked := floor.walls[tuple(cells.T)]).any():
        x, y = floor.points(np.median(cells[blocked], axis=0))
        return f"is inside a wall, or an obstacle on the map, near [{x:.2f}, {y:.2f}]"
    if floor.free[tuple(cells.T)].mean() < 0.5:
        return "is in space that the map marks as unknown"
    return None

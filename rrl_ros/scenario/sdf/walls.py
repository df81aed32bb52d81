"""A map's walls as one mesh. Gazebo pays for every collision shape at every step."""

from collections.abc import Iterator

import numpy as np

from rrl_ros.kernels import Flags
from rrl_ros.robot.navigation.floor import WALL_HEIGHT, Floor

_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("unused", "<u2")])
# The top and the sides of a unit cube, each anticlockwise as seen from outside.
_FACES = np.array([
    [(0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)],
    [(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)],
    [(1, 0, 0), (1, 1, 0), (1, 1, 1), (1, 0, 1)],
    [(1, 1, 0), (0, 1, 0), (0, 1, 1), (1, 1, 1)],
    [(0, 1, 0), (0, 0, 0), (0, 0, 1), (0, 1, 1)],
])  # fmt: skip
_TRIANGLES = _FACES[:, [(0, 1, 2), (0, 2, 3)]].reshape(-1, 3, 3)


def rectangles(cells: Flags) -> Iterator[tuple[int, int, int, int]]:
    """Covers the true cells: each run along y grows along x for as long as it recurs."""
    growing: dict[tuple[int, int], int] = {}
    for x, column in enumerate(np.pad(cells, ((0, 1), (1, 1)))):
        edges = np.flatnonzero(np.diff(column)).tolist()
        runs = dict.fromkeys(zip(edges[::2], edges[1::2], strict=True))
        yield from ((first, run[0], x, run[1]) for run, first in growing.items() if run not in runs)
        growing = {run: growing.get(run, x) for run in runs}


def walls_stl(floor: Floor) -> bytes:
    """In the frame of the floor's corner."""
    extents = np.array([*rectangles(floor.walls)]).reshape(-1, 2, 2) * floor.resolution
    low, high = (
        np.pad(extents[:, end], ((0, 0), (0, 1)), constant_values=height)[:, None, None]
        for end, height in enumerate((0, WALL_HEIGHT))
    )
    facets = np.zeros((len(extents), len(_TRIANGLES)), _FACET)
    facets["corners"] = low + (high - low) * _TRIANGLES
    facets["normal"] = np.cross(*(_TRIANGLES[:, 1:] - _TRIANGLES[:, :1]).swapaxes(0, 1))
    return bytes(80) + facets.size.to_bytes(4, "little") + facets.tobytes()

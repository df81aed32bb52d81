"""A random block of offices, of any size, as a Nav2 map and a scenario."""

import math
from itertools import product
from pathlib import Path

import numpy as np
import yaml
from PIL import Image

_ROOM, _WALL, _DOOR, _CELL = 5.0, 0.1, 1.0, 0.05


def write_offices(folder: Path, times: int, seed: int, robots: int = 1) -> Path:
    """For each of `times`: six rooms with a table and an item each, three people, six requests."""
    random, rows = np.random.default_rng(seed), 2 * math.isqrt(times)
    shape = 6 * times // rows, rows
    _write_map(folder, shape, random)
    rooms = _ROOM * np.array([*product(*map(range, shape))])

    def spots(name: str, corners: np.ndarray, x: float, y: float, *yaw: float) -> dict[str, list]:
        points = corners + np.add((x, y), random.uniform(-0.2, 0.2, corners.shape))
        return {f"{name}{n}": [*each, *yaw] for n, each in enumerate(points.round(2).tolist())}

    tables, people = spots("table", rooms, 3.4, 3.4), spots("person", rooms[::2], 1.5, 3.4)
    items = {f"item{number}": table for number, table in enumerate(tables)}
    callers = random.permutation([*people] * 2).tolist()
    scenario = {
        "map": "map.yaml",
        "robots": spots("robot", rooms[::2][:robots], 2.5, 1.5, 0.0),
        "tables": tables,
        "people": people,
        "items": items,
        "requests": [
            {"by": by, "bring": e, "to": by} for e, by in zip(items, callers, strict=True)
        ],
    }
    (path := folder / f"offices-{robots}.yaml").write_text(
        yaml.safe_dump(scenario, sort_keys=False)
    )
    return path


def _write_map(folder: Path, shape: tuple[int, int], random: np.random.Generator) -> None:
    """Each room has a door to each of its neighbours."""
    room, wall, door = (round(each / _CELL) for each in (_ROOM, _WALL, _DOOR))
    grid = np.full([each * room + wall for each in shape], 254, np.uint8)
    for side, (count, across) in ((grid, shape), (grid.T, shape[::-1])):
        for line in range(count + 1):
            side[line * room : line * room + wall] = 0
            for bay in range(across if 0 < line < count else 0):
                start = bay * room + random.integers(door // 2, room - 2 * door)
                side[line * room : line * room + wall, start : start + door] = 254
    Image.fromarray(grid.T[::-1]).save(folder / "map.png")
    (folder / "map.yaml").write_text(f"image: map.png\nresolution: {_CELL}\norigin: [0, 0, 0]\n")

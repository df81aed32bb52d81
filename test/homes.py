"""Random homes, with narrow doorways and clutter, as a scanned Nav2 map and a scenario."""

import numpy as np
import yaml
from PIL import Image

from rrl_ros.errors import InputError
from rrl_ros.scenario.scenario import read_scenario


def write_map(folder, grid, resolution=0.05, origin=(0, 0, 0)):
    """`grid` is indexed [x, y], and holds 0 for a wall, 205 for unknown and 254 for free."""
    Image.fromarray(np.uint8(grid).T[::-1]).save(folder / "map.pgm")
    (folder / "map.yaml").write_text(
        f"image: map.pgm\nresolution: {resolution}\norigin: {list(origin)}\nnegate: 0\n"
        "occupied_thresh: 0.65\nfree_thresh: 0.196\n"
    )


def write_scenario(folder, **content):
    path = folder / "scenario.yaml"
    path.write_text(yaml.safe_dump(content, sort_keys=False, allow_unicode=True), encoding="utf-8")
    return path


def _floor_plan(random, size, resolution):
    grid = np.full(np.rint(size / resolution).astype(int), 254)

    def paint(x, y, x_end, y_end, shade):
        x, y, x_end, y_end = (max(0, round(each / resolution)) for each in (x, y, x_end, y_end))
        grid[x:x_end, y:y_end] = shade

    xs = [0, *(size[0] * share + random.uniform(-0.5, 0.5) for share in (1 / 3, 2 / 3)), size[0]]
    ys = [0, size[1] / 2 + random.uniform(-0.5, 0.5), size[1]]
    for _ in range(10):
        (x, y), (length, width) = random.uniform(0, size), random.uniform(0.1, 1.1, 2)
        paint(x, y, x + length, y + width, 0)
        paint(x + 0.1, y + 0.1, x + length - 0.1, y + width - 0.1, 205)
    for x in xs:
        paint(x - 0.1, 0, x + 0.1, size[1], 0)
    for y in ys:
        paint(0, y - 0.1, size[0], y + 0.1, 0)
    for column in range(3):
        x, door = random.uniform(xs[column] + 0.2, xs[column + 1] - 1.1), random.uniform(0.7, 0.9)
        paint(x, ys[1] - 0.15, x + door, ys[1] + 0.15, 254)
        for row in range(2 if column else 0):
            y = random.uniform(ys[row] + 0.2, ys[row + 1] - 1.1)
            paint(xs[column] - 0.15, y, xs[column] + 0.15, y + door, 254)
    return grid


def random_home(folder, seed):
    """Things are added one by one, wherever the scenario's own checks accept them."""
    random = np.random.default_rng(seed)
    size, resolution = random.uniform((9, 6), (13, 9)), float(random.choice((0.03, 0.05, 0.1)))
    write_map(folder, _floor_plan(random, size, resolution), resolution)
    content = {"map": "map.yaml", "robots": {}, "tables": {}, "people": {}, "items": {}}

    def place(section, name, *, load=0):
        for _ in range(200):
            at = random.uniform(0, size).round(2).tolist()
            content[section][name] = {
                "at": at if section == "people" else [*at, random.uniform(-3, 3)]
            }
            if section == "tables":
                content[section][name]["size"] = random.uniform(0.45, (1.2, 0.8, 0.9)).tolist()
            content["items"] |= {f"{name} {number}": name for number in range(load)}
            try:
                read_scenario(write_scenario(folder, **content))
            except InputError:
                continue
            return
        raise InputError(f"no room for {name}")

    place("robots", "tiago")
    for name in ("desk", "shelf", "counter"):
        place("tables", name, load=2)
    for name in ("ana", "ben", "chloe"):
        place("people", name, load=1)
    people, places = [*content["people"]], [*content["tables"], *content["people"]]
    content["requests"] = [
        {"by": people[number % 3], "bring": str(item), "to": places[number], "at": 40 * number}
        for number, item in enumerate(random.permutation([*content["items"]])[:6])
    ]
    return write_scenario(folder, **content)

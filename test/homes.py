"""Random homes, with narrow doorways and clutter, as a scanned Nav2 map and a scenario."""

from contextlib import suppress

import numpy as np
import yaml
from PIL import Image
from scipy import ndimage

from rrl_ros.errors import InputError
from rrl_ros.scenario.maps import read_map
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


class Furnisher:
    """Things are added one by one, wherever the scenario's own checks accept them."""

    def __init__(self, folder, seed, map_file=None, is_fine=bool):
        """With no map, it draws a home."""
        self.folder, self.random, self.is_fine = folder, np.random.default_rng(seed), is_fine
        if map_file:
            floor = read_map(map_file)
            free = floor.points(np.argwhere(floor.free))
            self.corner, self.size = free.min(axis=0), np.ptp(free, axis=0)
        else:
            self.corner, self.size = np.zeros(2), self.random.uniform((9, 6), (13, 9))
            resolution = float(self.random.choice((0.03, 0.05, 0.1)))
            write_map(folder, _floor_plan(self.random, self.size, resolution), resolution)
        sections = {each: {} for each in ("robots", "tables", "people", "items")}
        self.content = {"map": str(map_file or "map.yaml")} | sections

    def place(self, section, name, *, load=0):
        content, random = self.content, self.random
        for _ in range(1000):
            at = (self.corner + random.uniform(0, self.size)).round(2).tolist()
            content[section][name] = {
                "at": at if section == "people" else [*at, random.uniform(-3, 3)]
            }
            if section == "tables":
                content[section][name]["size"] = random.uniform(0.45, (1.2, 0.8, 0.9)).tolist()
            content["items"] |= {f"{name} {number}": name for number in range(load)}
            with suppress(InputError):
                if self.is_fine(read_scenario(write_scenario(self.folder, **content))):
                    return
        raise InputError(f"no room for {name}")

    def furnish(self, *robots):
        """Returns the people, and all the places."""
        for name in robots:
            self.place("robots", name)
        for name in ("desk", "shelf", "counter"):
            self.place("tables", name, load=2)
        for name in ("ana", "ben", "chloe"):
            self.place("people", name, load=1)
        return [*self.content["people"]], [*self.content["tables"], *self.content["people"]]

    def items(self):
        return [*map(str, self.random.permutation([*self.content["items"]]))]


def random_home(folder, seed):
    home = Furnisher(folder, seed)
    people, places = home.furnish("tiago")
    requests = [
        {"by": people[number % 3], "bring": item, "to": places[number], "at": 40 * number}
        for number, item in enumerate(home.items()[:6])
    ]
    return write_scenario(folder, **home.content, requests=requests)


def _hangs_together(scenario):
    """Ways 0.68 m wide join all the robots and all the places."""
    floor, robots = scenario.site.floor, scenario.truth.robots.values()
    spots = [e.start[:2] for e in robots] + [e.stand[:2] for e in scenario.surfaces.values()]
    regions, _ = ndimage.label(floor.clearance(scenario.boxes) >= 0.34)
    found = regions[tuple(floor.nearest_cells(spots).T)]
    return found.min() == found.max() > 0


def random_workplace(folder, seed, map_file=None):
    """Three robots, a joint request, a call, and four requests that come straight to the fleet."""
    home = Furnisher(folder, seed, map_file, _hangs_together)
    people, places = home.furnish("red", "green", "blue")
    sources, items = home.content["items"], home.items()

    def elsewhere(*own):
        return str(home.random.choice([e for e in places if e not in map(sources.get, own)]))

    requests = [
        {"bring": items[:2], "to": elsewhere(*items[:2]), "together": True},
        {"by": people[0], "bring": items[2], "to": elsewhere(items[2])},
        *({"bring": e, "to": elsewhere(e), "at": 20 * n} for n, e in enumerate(items[3:7])),
    ]
    return write_scenario(folder, **home.content, requests=requests)

"""Where several robots stand to hand over at one table or tray."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice, product
from typing import NamedTuple

from rrl_ros.robot.arm.planning import Workspace
from rrl_ros.robot.geometry import Box, Pose
from rrl_ros.robot.navigation.paths import STANDING_ROOM, reachable
from rrl_ros.robot.site import Site
from rrl_ros.robot.surfaces import STAND_DISTANCES, Surface, stands_around

_CLOSEST, _AMPLE = 0.95, 1.3
"""Between two robots' middles."""
_CANDIDATES, _TRIES, _SLOTS = 24, 8, 4
_SLANTS = tuple(map(math.radians, (30, 45, 60)))


class Berth(NamedTuple):
    """A robot's part in a joint goal."""

    place: str
    parts: int
    stands: tuple[Pose, ...] = ()
    """Its own and then the others', in the frame of the table or the tray. None are known until
    the person has been found.
    """

    def at(self, surface: Surface) -> Surface:
        box = surface.box
        return Surface(box, box.pose.then(self.stands[0])) if self.stands else surface

    def partitions(self, box: Box) -> list[Box]:
        """The room that is left to the others' arms: all that is nearer to them."""
        own, *others = (box.pose.then(each) for each in self.stands or (Pose(),))
        return [
            Box(Pose(x, y, math.atan2(y - own.y, x - own.x)), math.dist(own[:2], (x, y)), 2.0, 2.0)
            for x, y, _ in others
        ]


def find_stands(site: Site, people: Sequence[Box], box: Box, count: int) -> tuple[Pose, ...]:
    """As in a berth. None, if there is no room for so many."""
    floor, clearance = site.floor, site.floor.clearance(people, site.clearance)
    driveable = reachable(floor, clearance, site.briefing.start[:2])

    def room(stand: Pose) -> float:
        is_driveable = driveable[tuple(floor.nearest_cells(stand[:2]))]
        return float(floor.sample(clearance, stand[:2])) * is_driveable

    def can_work(stands: tuple[Pose, ...]) -> bool:
        berth, stand = Berth("", count, stands), box.pose.then(stands[0])
        space = Workspace(floor, [*site.boxes, *people, *berth.partitions(box)], stand)
        slots = stand.inverse().carry(Surface(box, stand).slots()[:_SLOTS])
        return any(len(space.approaches(each, 0.0)) for each in slots)

    def candidates(stands: Iterable[Pose]) -> list[Pose]:
        roomy = [e for e in stands if room(e) >= STANDING_ROOM and _is_clear(people, box, e)]
        return [box.pose.inverse().then(e) for e in roomy[:: len(roomy) // _CANDIDATES + 1]]

    square = candidates(each.stand for each in stands_around(box))
    for stands in (square, square + candidates(_at_the_corners(box))):
        groups = sorted(combinations(stands, count), key=lambda e: -min(_spread(e), _AMPLE))
        for group in islice((each for each in groups if _spread(each) >= _CLOSEST), _TRIES):
            if all(can_work(turned(group, part)) for part in range(count)):
                return group
    return ()


def _at_the_corners(box: Box) -> Iterator[Pose]:
    """For where only one side is free, as with someone whose back is to a wall."""
    for x, y, slant, distance in product((-1, 1), (-1, 1), _SLANTS, STAND_DISTANCES[1:]):
        outwards = math.atan2(y * math.sin(slant), x * math.cos(slant))
        corner = box.pose.then(Pose(x * box.length / 2, y * box.width / 2, outwards))
        yield corner.then(Pose(distance, 0, math.pi))


def turned(stands: tuple[Pose, ...], part: int) -> tuple[Pose, ...]:
    """With that part's first."""
    return stands[part:] + stands[:part]


def _spread(stands: Sequence[Pose]) -> float:
    return min(one.distance(other) for one, other in combinations(stands, 2))


def _is_clear(people: Sequence[Box], box: Box, stand: Pose) -> bool:
    """Nobody stands between it and the edge."""
    before_the_edge = stand.then(Pose(float(box.distance(stand[:2])) - 0.1))
    return all(each.distance(before_the_edge[:2]) > 0 for each in people)

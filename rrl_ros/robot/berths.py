"""Where several robots stand to hand over at one table or tray."""

import math
from collections.abc import Sequence
from itertools import combinations, islice
from typing import NamedTuple

from rrl_ros.robot.arm_planning import Workspace
from rrl_ros.robot.geometry import Box, Pose
from rrl_ros.robot.paths import STANDING_ROOM, reachable
from rrl_ros.robot.site import Site
from rrl_ros.robot.surfaces import Surface, stands_around

_CLOSEST, _AMPLE = 0.95, 1.3
"""Between two robots' middles."""
_CANDIDATES, _TRIES, _SLOTS = 24, 8, 4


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

    stands = (each.stand for each in stands_around(box))
    roomy = [
        each for each in stands if room(each) >= STANDING_ROOM and _is_clear(people, box, each)
    ]
    local = [box.pose.inverse().then(each) for each in roomy[:: len(roomy) // _CANDIDATES + 1]]
    groups = sorted(combinations(local, count), key=lambda each: -min(_spread(each), _AMPLE))
    for group in islice((each for each in groups if _spread(each) >= _CLOSEST), _TRIES):
        if all(can_work(turned(group, part)) for part in range(count)):
            return group
    return ()


def turned(stands: tuple[Pose, ...], part: int) -> tuple[Pose, ...]:
    """With that part's first."""
    return stands[part:] + stands[:part]


def _spread(stands: Sequence[Pose]) -> float:
    return min(one.distance(other) for one, other in combinations(stands, 2))


def _is_clear(people: Sequence[Box], box: Box, stand: Pose) -> bool:
    """Nobody stands between it and the edge."""
    before_the_edge = stand.then(Pose(float(box.distance(stand[:2])) - 0.1))
    return all(each.distance(before_the_edge[:2]) > 0 for each in people)

"""Keeps score from the ground truth. No robot hears from it."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.robot.arm_planning import TUCKED, Workspace, is_unfolded
from rrl_ros.robot.desk import Ending, Fate
from rrl_ros.robot.geometry import Pose, Thing
from rrl_ros.robot.senses import Requests
from rrl_ros.robot.tiago import BASE_RADIUS, REACH, SPEED_RANGE
from rrl_ros.scenario.scenario import Scenario, Wish

RESULT = "result.json"
CONTACT = 0.004
"""Physics keeps bodies apart, so a gap this small counts as a collision."""
_CLEAR_AGAIN = 0.02
_ARM_REACH = 1.2
_SPHERE_EXCESS = 0.008
"""The spheres that stand for the arm are this much larger than its links."""
_SETTLING = 0.5
"""An item is delivered once it has lain at its destination this long."""
_MISTAKEN = "the robot took it for delivered, but it is not there"


class Snapshot(NamedTuple):
    """The world as it really is."""

    time: float
    robot: Pose
    joints: Floats
    items: list[Thing]
    held: str | None
    others: tuple[Thing, ...] = ()
    """The people and the unmapped obstacles that faults have moved or brought."""


class Referee:
    def __init__(self, scenario: Scenario, time_limit: float | None = None) -> None:
        self._scenario, self._floor = scenario, scenario.site.floor
        self._surfaces, self._boxes = scenario.surfaces, scenario.boxes
        self._open = {(wish.id, wish.item): wish for wish in scenario.truth.wishes}
        self._time_limit = time_limit or _generous_limit(scenario)
        self._arrived: dict[Wish, float] = {}
        self._failures: list[dict[str, str]] = []
        self._served = self._late = self._collisions = 0
        self._touching = False
        self.seconds: dict[Wish, float] = {}
        """From when each delivered request became known, until its item lay in place."""
        self._last = Snapshot(0.0, scenario.site.briefing.start, TUCKED, scenario.truth.items, None)

    @property
    def is_over(self) -> bool:
        return not self._open

    def watch(self, now: Snapshot, requests: Requests, endings: Iterable[Ending]) -> None:
        """`endings` are the robot's. What it takes for served is for the truth to say."""
        if is_rearranged := now.others != self._last.others:
            self._surfaces = self._scenario.surfaces_with(now.others)
            self._boxes = self._scenario.site.boxes + self._scenario.unmapped(now.others)
        self._count_collisions(now, is_blameless=is_rearranged or self._was_carried(now))
        self._last = now
        positions = {item.name: item.position for item in now.items}
        first_in_line: set[str] = set()
        for request in requests.known:
            wish = self._open.get((request.id, request.item))
            if wish is None or wish.item in first_in_line:
                continue
            first_in_line.add(wish.item)
            if now.held == wish.item or not self._surfaces[wish.to].holds(positions[wish.item]):
                self._arrived.pop(wish, None)
            elif now.time - self._arrived.setdefault(wish, now.time) >= _SETTLING:
                self._deliver(wish, self._arrived[wish] - request.known_since)
        given_up = {
            each.request[:2]: _MISTAKEN if each.fate == Fate.SERVED else each.reason
            for each in endings
            if each.fate != Fate.SERVED or now.time > each.time + 2 * _SETTLING
        }
        known = {(request.id, request.item) for request in requests.known}
        for key, wish in list(self._open.items()):
            reason = given_up.get(key if key in known else ("", wish.by or ""))
            if reason and wish not in self._arrived:
                self._fail(wish, reason)
            elif now.time >= self._time_limit:
                self._fail(wish, f"not served within the run's limit of {self._time_limit:g} s")

    def _deliver(self, wish: Wish, seconds: float) -> None:
        self.seconds[wish] = seconds
        if wish.within is not None and seconds > wish.within:
            self._late += 1
            self._fail(wish, f"delivered {seconds - wish.within:.1f} s late")
        else:
            self._served += 1
            del self._open[wish.id, wish.item]

    def _fail(self, wish: Wish, reason: str) -> None:
        self._failures.append({"id": wish.id, "item": wish.item, "reason": reason})
        del self._open[wish.id, wish.item]

    def _was_carried(self, now: Snapshot) -> bool:
        seconds = now.time - self._last.time
        return seconds > 0 and now.robot.distance(self._last.robot) > 2 * SPEED_RANGE[1] * seconds

    def _count_collisions(self, now: Snapshot, *, is_blameless: bool) -> None:
        robot, posture = now.robot, now.joints[REACH]
        reach = _ARM_REACH if is_unfolded(posture) else BASE_RADIUS + _CLEAR_AGAIN
        near = [box for box in self._boxes if robot.distance(box.pose) < reach + box.radius]
        distances = (float(box.distance(robot[:2])) for box in near)
        gap = min([self._wall_distance(robot), *distances]) - BASE_RADIUS
        if is_unfolded(posture):
            arm_gap = float(Workspace(self._floor, near, robot).clearance(posture))
            gap = min(gap, arm_gap + _SPHERE_EXCESS)
        self._collisions += gap < CONTACT and not (self._touching or is_blameless)
        self._touching = gap < (_CLEAR_AGAIN if self._touching else CONTACT)

    def _wall_distance(self, robot: Pose) -> float:
        """Exact, from the corners and sides of the wall cells around the base."""
        floor = self._floor
        at, reach = floor.cells(robot[:2]), math.ceil(2 * BASE_RADIUS / floor.resolution)
        x, y = low = np.maximum(at.astype(int) - reach, 0)
        cells = low + np.argwhere(floor.walls[x : x + 2 * reach, y : y + 2 * reach])
        distances = np.hypot(*np.maximum(np.abs(cells - at) - 0.5, 0).T)
        return float(distances.min(initial=reach)) * floor.resolution

    def result(self) -> dict[str, Any]:
        return {
            "requests": len(self._scenario.truth.wishes),
            "served": self._served,
            "late": self._late,
            "failures": self._failures,
            "collisions": self._collisions,
            "sim_seconds": round(self._last.time, 1),
            "items": {
                item.name: [round(each, 3) for each in item.position] for item in self._last.items
            },
        }


def _generous_limit(scenario: Scenario) -> float:
    """Time to search the whole floor, and to cross it four times for each item."""
    floor, wishes, faults = scenario.site.floor, scenario.truth.wishes, scenario.truth.faults
    metres = floor.area + 4 * len(wishes) * sum(floor.walls.shape) * floor.resolution
    latest = max([0.0, *(wish.at for wish in wishes), *(f.until or f.at for f in faults)])
    seconds = 300 + 120 * len(wishes) + metres / scenario.site.briefing.speed
    return round(latest + seconds * (2 if faults else 1))  # recovering takes time

"""Counts collisions, from the ground truth."""

import math

import numpy as np

from rrl_ros.robot.arm.planning import Workspace, arm_gap, is_unfolded, torso_box
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.tiago import BASE_RADIUS, REACH, SPEED_RANGE
from rrl_ros.scenario.scenario import Scenario
from rrl_ros.scenario.snapshot import Figure, Snapshot

CONTACT = 0.004
"""Physics keeps bodies apart, so a gap this small counts as a collision."""
_CLEAR_AGAIN = 0.02
_ARM_REACH = 1.2
_SPHERE_EXCESS = 0.008
"""The spheres that stand for the arm are this much larger than its links."""


class Contacts:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._floor, self._boxes = scenario, scenario.site.floor, scenario.boxes
        self._touching: set[int] = set()
        self._last = Snapshot(0.0, scenario.site.briefing.start, np.zeros(0), [], None)
        self.count = 0

    def watch(self, now: Snapshot) -> list[int]:
        """The numbers of the robots that have just collided."""
        collided = []
        if is_rearranged := now.others != self._last.others:
            self._boxes = self._scenario.site.boxes + self._scenario.unmapped(now.others)
        is_blameless, figures = is_rearranged or self._was_carried(now), now.figures
        for number, figure in enumerate(figures):
            gaps = (self._gap_between(figure, other) for other in figures[number + 1 :])
            gap, was_touching = min([self._gap_around(figure), *gaps]), number in self._touching
            collided += [number] * (gap < CONTACT and not (was_touching or is_blameless))
            self._touching.discard(number)
            if gap < (_CLEAR_AGAIN if was_touching else CONTACT):
                self._touching.add(number)
        self._last, self.count = now, self.count + len(collided)
        return collided

    def _was_carried(self, now: Snapshot) -> bool:
        seconds = now.time - self._last.time
        return seconds > 0 and now.robot.distance(self._last.robot) > 2 * SPEED_RANGE[1] * seconds

    def _gap_around(self, figure: Figure) -> float:
        robot, posture = figure.pose, figure.joints[REACH]
        reach = _ARM_REACH if is_unfolded(posture) else BASE_RADIUS + _CLEAR_AGAIN
        near = [box for box in self._boxes if robot.distance(box.pose) < reach + box.radius]
        distances = (float(box.distance(robot[:2])) for box in near)
        gap = min([self._wall_distance(robot), *distances]) - BASE_RADIUS
        if is_unfolded(posture):
            arm = float(Workspace(self._floor, near, robot).clearance(posture))
            gap = min(gap, arm + _SPHERE_EXCESS)
        return gap

    def _gap_between(self, one: Figure, other: Figure) -> float:
        gaps = [one.pose.distance(other.pose) - 2 * BASE_RADIUS]
        for own, its in ((one, other), (other, one)) if gaps[0] < 2 * _ARM_REACH else ():
            if is_unfolded(posture := own.joints[REACH]):
                body = Workspace(self._floor, [torso_box(its.pose)], own.pose).clearance(posture)
                arm = arm_gap(own.pose, posture, its.pose, its.joints[REACH])
                gaps.append(min(float(body), arm + _SPHERE_EXCESS) + _SPHERE_EXCESS)
        return min(gaps)

    def _wall_distance(self, robot: Pose) -> float:
        """Exact, from the corners and sides of the wall cells around the base."""
        floor = self._floor
        at, reach = floor.cells(robot[:2]), math.ceil(2 * BASE_RADIUS / floor.resolution)
        x, y = low = np.maximum(at.astype(int) - reach, 0)
        cells = low + np.argwhere(floor.walls[x : x + 2 * reach, y : y + 2 * reach])
        distances = np.hypot(*np.maximum(np.abs(cells - at) - 0.5, 0).T)
        return float(distances.min(initial=reach)) * floor.resolution

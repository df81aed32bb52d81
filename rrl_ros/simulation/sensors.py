"""Ideal sensors: a logical camera, a laser, and a noisy estimate of the pose."""

import math
from collections.abc import Sequence

import numpy as np

from rrl_ros.robot.arm.kinematics import camera_position, in_frame
from rrl_ros.robot.geometry import Box, Pose, Sort, Thing, wrap
from rrl_ros.robot.senses import Reading
from rrl_ros.robot.surfaces import PERSON_HEIGHT, person_boxes
from rrl_ros.robot.tiago import BASE_HEIGHT, CAMERA_RANGE, HEAD, TICK
from rrl_ros.scenario.scenario import Scenario
from rrl_ros.scenario.snapshot import Snapshot
from rrl_ros.simulation.laser import scan

ITEM_RANGE = 3.0
_BASE_SIDE = 0.48
"""Of the square that stands for another robot's round base."""

LOST_SPREAD, BEST_SPREAD = 0.4, 0.008
"""Standard deviations of the position, in metres."""
METRES_BETWEEN_LOSSES = 150.0
_YAW_PER_METRE = 0.5
_DRIFT_SECONDS = 3.0
_KIDNAPPED_SPREAD = 4.0
_SCANS_TO_NOTICE = 3
_CAMERA_NOISE = 0.002
"""Metres for each metre of range, and radians."""


class PoseEstimate:
    """Behaves as a particle filter does: new views narrow it, and now and then it is lost."""

    def __init__(self, start: Pose, random: np.random.Generator) -> None:
        self._random, self._last = random, start
        self._error = random.standard_normal(3)
        self.spread = LOST_SPREAD
        self._delusion, self._deluded_for = Pose(), 0

    def carry_off(self, to: Pose) -> None:
        """The wheels feel nothing, so it goes on from where it was until the scans disagree."""
        self._delusion, self._deluded_for = self._last.then(to.inverse()), _SCANS_TO_NOTICE

    def update(self, true: Pose) -> Pose:
        if self._deluded_for:
            self._deluded_for -= 1
            if self._deluded_for:
                true = self._delusion.then(true)
            else:
                self._last, self.spread = true, _KIDNAPPED_SPREAD
        driven, turned = true.distance(self._last), abs(wrap(true.yaw - self._last.yaw))
        self._last = true
        self.spread = BEST_SPREAD + (self.spread - BEST_SPREAD) * math.exp(-driven - 0.8 * turned)
        if self._random.random() < driven / METRES_BETWEEN_LOSSES:
            self.spread = max(self.spread, LOST_SPREAD)
        kept = math.exp(-TICK / _DRIFT_SECONDS)
        self._error = kept * self._error + math.sqrt(1 - kept**2) * self._random.standard_normal(3)
        x, y, yaw = (self.spread * self._error).tolist()
        return Pose(true.x + x, true.y + y, wrap(true.yaw + _YAW_PER_METRE * yaw))


class Sensors:
    def __init__(self, scenario: Scenario, seed: int | Sequence[int], robot: str) -> None:
        self._scenario, self._floor = scenario, scenario.site.floor
        self._random = np.random.default_rng(seed)
        self.estimate = PoseEstimate(scenario.truth.robots[robot].start, self._random)

    def read(self, now: Snapshot) -> Reading:
        pose = self.estimate.update(now.robot)
        spread = self.estimate.spread, _YAW_PER_METRE * self.estimate.spread
        people = self._scenario.people_with(now.others)
        things = self._see(now, [Thing(Sort.PERSON, *each) for each in people.items()] + now.items)
        # The laser is at the height of an ankle, and passes under a tray.
        boxes = [person_boxes(each)[0] for each in people.values()]
        boxes += self._scenario.obstacles_with(now.others)
        boxes += [Box(each.pose, _BASE_SIDE, _BASE_SIDE, BASE_HEIGHT) for each in now.peers]
        obstacles = scan(self._scenario.site, now.robot, boxes, self._random)
        return Reading(now.time, pose, spread, now.joints, things, obstacles)

    def _see(self, now: Snapshot, things: list[Thing]) -> list[Thing]:
        x, y, height = camera_position(now.joints).tolist()
        pan, tilt = now.joints[HEAD].tolist()
        eye, to_base, seen = now.robot.then(Pose(x, y, pan)), now.robot.inverse(), []
        for thing in things:
            is_person, reach = thing.sort == Sort.PERSON, eye.distance(thing.pose)
            if reach > (CAMERA_RANGE if is_person else ITEM_RANGE):
                continue
            if abs(eye.bearing(*thing.pose[:2])) > math.pi / 2:
                continue
            local = thing.carried(to_base)
            # Of a person, it takes the part that is nearest to the line of sight.
            nearest = min(max(height + reach * math.tan(tilt), 0.3), PERSON_HEIGHT)
            part = np.array((*local.pose[:2], nearest if is_person else thing.z))
            if in_frame(now.joints, part) and self._is_in_sight(eye, thing):
                seen.append(self._blurred(local))
        return seen

    def _is_in_sight(self, eye: Pose, thing: Thing) -> bool:
        """A person shows if a shoulder or the front of their tray does."""
        parts = (
            [(0, 0), (0, 0.15), (0, -0.15), (0.33, 0)] if thing.sort == Sort.PERSON else [(0, 0)]
        )
        return bool(self._floor.in_sight(eye[:2], thing.pose.carry(parts)).any())

    def _blurred(self, thing: Thing) -> Thing:
        x, y, z, yaw = (_CAMERA_NOISE * self._random.standard_normal(4)).tolist()
        pose, reach = thing.pose, thing.pose.distance(Pose())
        moved = Pose(pose.x + reach * x, pose.y + reach * y, pose.yaw + yaw)
        return thing._replace(pose=moved, z=thing.z + reach * z)

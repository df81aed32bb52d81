"""Ideal sensors: a logical camera, a sense of who is near, and a noisy estimate of the pose."""

import math

import numpy as np

from rrl_ros.robot.geometry import Pose, Sort, Thing, wrap
from rrl_ros.robot.kinematics import camera_position
from rrl_ros.robot.senses import Reading
from rrl_ros.robot.tiago import CAMERA_FIELD, CAMERA_RANGE, HEAD, TICK
from rrl_ros.scenario.referee import Snapshot
from rrl_ros.scenario.scenario import Scenario

ITEM_RANGE = 3.0
LASER_RANGE = 2.0
LASER_FIELD = math.radians(220)

LOST_SPREAD, BEST_SPREAD = 0.4, 0.008
"""Standard deviations of the position, in metres."""
METRES_BETWEEN_LOSSES = 150.0
_YAW_PER_METRE = 0.5
_DRIFT_SECONDS = 3.0
_CAMERA_NOISE = 0.002
"""Metres for each metre of range, and radians."""


class PoseEstimate:
    """Behaves as a particle filter does: new views narrow it, and now and then it is lost."""

    def __init__(self, start: Pose, random: np.random.Generator) -> None:
        self._random, self._last = random, start
        self._error = random.standard_normal(3)
        self.spread = LOST_SPREAD

    def update(self, true: Pose) -> Pose:
        driven, turned = true.distance(self._last), abs(wrap(true.yaw - self._last.yaw))
        self._last = true
        self.spread = BEST_SPREAD + (self.spread - BEST_SPREAD) * math.exp(-driven - 0.8 * turned)
        if self._random.random() < driven / METRES_BETWEEN_LOSSES:
            self.spread = LOST_SPREAD
        kept = math.exp(-TICK / _DRIFT_SECONDS)
        self._error = kept * self._error + math.sqrt(1 - kept**2) * self._random.standard_normal(3)
        x, y, yaw = (self.spread * self._error).tolist()
        return Pose(true.x + x, true.y + y, wrap(true.yaw + _YAW_PER_METRE * yaw))


class Sensors:
    def __init__(self, scenario: Scenario, seed: int) -> None:
        self._floor, self._random = scenario.site.floor, np.random.default_rng(seed)
        self._estimate = PoseEstimate(scenario.site.briefing.start, self._random)
        people = scenario.truth.people.items()
        self._people = [Thing(Sort.PERSON, name, pose) for name, pose in people]

    def read(self, now: Snapshot) -> Reading:
        pose = self._estimate.update(now.robot)
        spread = self._estimate.spread, _YAW_PER_METRE * self._estimate.spread
        to_base, things = now.robot.inverse(), []
        x, y, height = camera_position(now.joints).tolist()
        pan, tilt = now.joints[HEAD].tolist()
        eye = now.robot.then(Pose(x, y, pan))
        for thing in self._people + now.items:
            if self._is_in_frame(eye, height, tilt, thing) and self._is_in_sight(eye, thing):
                things.append(self._blurred(thing.carried(to_base)))
            elif thing.sort == Sort.PERSON and self._is_near(now.robot, thing):
                things.append(self._blurred(Thing(Sort.OBSTACLE, "", to_base.then(thing.pose))))
        return Reading(now.time, pose, spread, now.joints, things)

    def _is_in_frame(self, eye: Pose, height: float, tilt: float, thing: Thing) -> bool:
        is_person = thing.sort == Sort.PERSON
        if eye.distance(thing.pose) > (CAMERA_RANGE if is_person else ITEM_RANGE):
            return False
        ahead, left, _ = eye.inverse().then(thing.pose)
        # Of a person, it takes the part that is nearest to the line of sight.
        up = (
            min(max(height + ahead * math.tan(tilt), 0.3), 1.7) if is_person else thing.z
        ) - height
        depth = ahead * math.cos(tilt) + up * math.sin(tilt)
        above = up * math.cos(tilt) - ahead * math.sin(tilt)
        return all(
            abs(offset) < depth * math.tan(field / 2)
            for offset, field in zip((left, above), CAMERA_FIELD, strict=True)
        )

    def _is_near(self, robot: Pose, person: Thing) -> bool:
        return (
            robot.distance(person.pose) < LASER_RANGE
            and abs(robot.bearing(*person.pose[:2])) < LASER_FIELD / 2
            and self._is_in_sight(robot, person)
        )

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

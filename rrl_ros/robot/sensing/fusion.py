"""Makes one reading a tick out of sensors that each keep their own time."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.robot.geometry import Pose, Thing, wrap
from rrl_ros.robot.senses import Reading
from rrl_ros.robot.sensing.localisation import ParticleFilter
from rrl_ros.robot.sensing.mounts import camera_frame
from rrl_ros.robot.sensing.outside import OutsideLocaliser
from rrl_ros.robot.sensing.pictures import Pixels
from rrl_ros.robot.sensing.scan_matching import thinned
from rrl_ros.robot.sensing.vision import Lens, Vision
from rrl_ros.robot.site import Site
from rrl_ros.robot.surfaces import tray_surface
from rrl_ros.robot.tiago import JOINT_NAMES, TICK

PATIENCE = {"odometry": 0.5, "joints": 0.5, "laser": 0.5, "camera": 1.2}
"""Seconds without data, after which a sensor is silent."""

_OBSTACLE_RANGE = 4.0
_OFF_THE_MAP = 0.1
_CLOCK_RESET = 5.0
_T = TypeVar("_T")


class Frame(NamedTuple):
    image: Callable[[], Pixels]
    """In grey. Most of a fast camera's frames are never looked at, and so never decoded."""
    lens: Lens


class _Stream(Generic[_T]):
    def __init__(self, length: int) -> None:
        self.latest = -math.inf
        self.samples: deque[tuple[float, _T]] = deque(maxlen=length)

    def add(self, time: float, sample: _T) -> None:
        """What is sent twice counts once."""
        if time < self.latest - _CLOCK_RESET:
            self.samples.clear()
        elif time == self.latest and self.samples:
            self.samples.pop()
        elif time <= self.latest:
            return
        self.latest = time
        self.samples.append((time, sample))

    def take(self, until: float) -> Iterator[tuple[float, _T]]:
        while self.samples and self.samples[0][0] <= until + 1e-6:
            yield self.samples.popleft()


def _interpolated(stream: _Stream[Floats], time: float) -> Floats:
    place = bisect_left(stream.samples, time, key=lambda sample: sample[0])
    (start, before), (end, after) = (
        stream.samples[min(max(each, 0), len(stream.samples) - 1)] for each in (place - 1, place)
    )
    return before + (after - before) * (time - start) / (end - start) if end > start else after


class Fusion:
    """Each scan and frame is placed by the odometry and the joints at its own stamp."""

    def __init__(self, site: Site, localiser: ParticleFilter | OutsideLocaliser) -> None:
        self._site, self._vision, self.localiser = site, Vision(site.markers), localiser
        self._odometry, self._joints = _Stream[Floats](500), _Stream[Floats](500)
        self.scans, self.frames = _Stream[Floats](20), _Stream[Frame](20)
        """A scan is its points in base_footprint."""
        self.fixes = _Stream[tuple[Pose, tuple[float, float]]](20)
        """An outside localiser's poses, and their spreads."""
        self._encoders: dict[str, tuple[float, float]] = {}
        self._read_at = -math.inf
        self._unmapped: Floats | None = None
        """The last scan's obstacles, in the odom frame."""

    def add_odometry(self, time: float, pose: Pose) -> None:
        if time == self._odometry.latest:  # a simulator holds its clock until it is answered
            self._read_at = -math.inf
        yaw = self._odometry.samples[-1][1][2] if self._odometry.samples else 0.0
        self._odometry.add(time, np.array((pose.x, pose.y, yaw + wrap(pose.yaw - yaw))))

    def add_joints(self, time: float, positions: Mapping[str, float]) -> None:
        """Each controller may report its own joints alone."""
        known = (name for name in JOINT_NAMES if math.isfinite(positions.get(name, math.nan)))
        self._encoders |= {name: (time, positions[name]) for name in known}
        if len(self._encoders) == len(JOINT_NAMES):
            times, values = np.array([self._encoders[name] for name in JOINT_NAMES]).T
            self._joints.add(float(times.min()), values)

    @property
    def silent(self) -> list[str]:
        latest = self._odometry.latest, self._joints.latest, self.scans.latest, self.frames.latest
        now = max(latest[:2])
        return [
            name
            for (name, patience), time in zip(PATIENCE.items(), latest, strict=True)
            if not abs(now - time) <= patience + 1e-6
        ]

    def read(self) -> Reading | None:
        """None if a sensor is silent, or if the next tick has not come."""
        now = min(self._odometry.latest, self._joints.latest)
        if 0 <= now - self._read_at < 0.95 * TICK or self.silent:
            return None
        self._localise(now)
        if self._unmapped is None:
            return None
        self._read_at, odometry = now, self._odometry_at(now)
        reading = Reading(
            now,
            self.localiser.correction.then(odometry),
            self.localiser.spread,
            _interpolated(self._joints, now),
            things=[],
            sight=0.0,
        )
        if reading.localised:
            reading = replace(reading, obstacles=odometry.inverse().carry(self._unmapped))
        for time, frame in [*self.frames.take(now)][-1:]:
            things = [each.carried(odometry.inverse()) for each in self._look(time, frame)]
            reading = replace(reading, things=things, sight=frame.lens.sight)
        return reading

    def _odometry_at(self, time: float) -> Pose:
        x, y, yaw = _interpolated(self._odometry, time).tolist()
        return Pose(x, y, wrap(yaw))

    def _localise(self, now: float) -> None:
        if isinstance(self.localiser, OutsideLocaliser):
            for time, fix in self.fixes.take(now):
                self.localiser.tell(self._odometry_at(time), *fix)
            self.localiser.follow(self._odometry_at(now))
        for time, points in [*self.scans.take(now)][-1:]:
            odometry = self._odometry_at(time)
            if isinstance(self.localiser, ParticleFilter):
                self.localiser.update(time, odometry, points)
            near = thinned(points[np.hypot(*points.T) < _OBSTACLE_RANGE], 0.05)
            placed = self.localiser.correction.then(odometry).carry(near)
            position, yaw = self.localiser.spread
            doubt = _OFF_THE_MAP + 2 * (position + yaw * np.hypot(*near.T))
            room = self._site.floor.sample(self._site.clearance, placed)
            self._unmapped = odometry.carry(near[room > doubt])

    def _look(self, time: float, frame: Frame) -> list[Thing]:
        """In the odom frame."""
        odometry = self._odometry_at(time)
        pose = self.localiser.correction.then(odometry)

        def supports(position: Floats) -> list[float]:
            gaps = [
                (float(box.distance(pose.carry(position[:2]))), box) for box in self._site.boxes
            ]
            tops = [box.height for gap, box in gaps if gap < 0.05]
            is_over_a_box = any(gap < 0 for gap, _ in gaps)
            return [0.0, *tops, *[tray_surface(Pose()).box.height] * (not is_over_a_box)]

        camera = camera_frame(_interpolated(self._joints, time))
        found = self._vision.find(frame.image(), frame.lens, camera, supports)
        return [each.carried(odometry) for each in found]

"""Where the robot is: a particle filter on the map."""

import math

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.senses import LOST_SPREAD, TRUSTED_SPREAD
from rrl_ros.robot.sensing.bookmark import Bookmark
from rrl_ros.robot.sensing.scan_matching import ScanMatcher, thinned
from rrl_ros.robot.site import Site

_PARTICLES = 400
_START_SPREAD = (0.02, 0.02, 0.01)
_INDEPENDENT_POINTS = 30
"""A scan's errors go together, so it weighs no more than this many points."""
_SCANS_AT_REST = 8
"""More of the same view would only make it falsely sure."""
_NEW_VIEW = 0.04
"""A change in the cost of a point which shows that the base has slipped, or been pushed."""
_SCANS_BETWEEN_SEARCHES = 25
_GOOD_SHARE, _CLEARLY_BETTER, _AS_GOOD = 0.75, 0.15, 0.08
"""Agreement, as shares of a scan's points."""
_FEWEST_POINTS = 5
_SAME_POSE = 0.3
_SLIP = (0.1, 0.1, 0.1)
"""A swing of the arm turns the base a little, which in a hall spoils the match altogether."""
_TURN_TO_CONFIRM = math.pi
ANYWHERE = (2 * LOST_SPREAD[0], math.pi / math.sqrt(3))


def drift(step: Pose) -> Floats:
    """The variances of x, y and yaw that the wheels add in a step."""
    driven, turned = math.hypot(step.x, step.y), abs(step.yaw)
    position = 0.02**2 * (driven + 0.2 * turned)
    return np.array((position, position, 0.025**2 * (turned + 0.5 * driven)))


class ParticleFilter:
    """It tracks one belief, and searches the whole floor when the scan speaks against that."""

    def __init__(self, site: Site, bookmark: Bookmark) -> None:
        """It begins where it was before a restart, or else at the briefing's start."""
        self._matcher, self._random = ScanMatcher(site), np.random.default_rng(0)
        self._start, self._bookmark = site.briefing.start, bookmark
        self._odometry: Pose | None = None
        self._particles = np.zeros((_PARTICLES, 3))
        self._spread, self.correction = ANYWHERE, Pose()
        """The correction is the odom frame, in the map."""
        self._scans_at_rest = self._scans_until_search = 0
        self._cost_at_rest, self._share_to_search = 0.0, _GOOD_SHARE
        self._is_suspect = False
        """Whether the last scan spoke against the pose. It takes two in a row to be lost."""
        self._turn_left: float | None = None
        """While it is lost: how far to turn before putting the pose that it found to the test."""

    @property
    def spread(self) -> tuple[float, float]:
        if self._turn_left is not None:
            return ANYWHERE
        return TRUSTED_SPREAD if self._is_suspect else self._spread

    def update(self, time: float, odometry: Pose, points: Floats) -> None:
        """Take a scan in base_footprint, and the odometry at its moment."""
        if self._odometry is None:
            saved = self._bookmark.recall(time)
            self._scatter_around(np.array([saved.then(odometry) if saved else self._start]))
        step = (self._odometry or odometry).inverse().then(odometry)
        points = thinned(points, 0.1)
        cost = self._matcher.costs(np.array([self._mean()]), points)[0] / max(len(points), 1)
        self._scans_at_rest += 1
        if max(map(abs, step)) > 1e-3 or abs(cost - self._cost_at_rest) > _NEW_VIEW:
            self._scans_at_rest, self._cost_at_rest = 0, cost
        if self._scans_at_rest <= _SCANS_AT_REST:
            self._odometry = odometry
            self._move(step, jitter=0.002 * bool(len(points)))
            self._weigh(points)
            if self._turn_left is not None:
                self._turn_left -= abs(step.yaw)
        if len(points) >= _FEWEST_POINTS:
            self._check(points)
        self.correction = self._mean().then((self._odometry or odometry).inverse())
        if self._turn_left is None and not self._is_suspect:
            self._bookmark.keep(time, self.correction, odometry)

    def _scatter_around(self, poses: Floats) -> None:
        self._particles = self._random.normal(self._random.choice(poses, _PARTICLES), _START_SPREAD)
        self._scans_at_rest = 0

    def _move(self, step: Pose, jitter: float) -> None:
        noise = np.sqrt(drift(step) + np.square((jitter, jitter, jitter / 2)))
        ahead, left, turn = self._random.normal(step, noise, self._particles.shape).T
        cos, sin = np.cos(self._particles[:, 2]), np.sin(self._particles[:, 2])
        self._particles += np.column_stack(
            (cos * ahead - sin * left, sin * ahead + cos * left, turn)
        )

    def _weigh(self, points: Floats) -> None:
        costs = self._matcher.costs(self._particles, points)
        costs *= _INDEPENDENT_POINTS / max(len(points), _INDEPENDENT_POINTS)
        weights = np.cumsum(np.exp(costs.min() - costs))
        comb = (np.arange(_PARTICLES) + self._random.random()) * weights[-1] / _PARTICLES
        self._particles = self._particles[np.searchsorted(weights[:-1], comb)]
        offsets = _offsets(self._particles, self._mean())
        widest = np.linalg.eigvalsh(np.cov(offsets[:, :2].T))[-1]
        self._spread = math.sqrt(max(widest, 0)), float(offsets[:, 2].std())
        if self._turn_left is None and np.greater(self._spread, LOST_SPREAD).any():
            self._turn_left = _TURN_TO_CONFIRM

    def _mean(self) -> Pose:
        x, y, yaw = self._particles.T
        return Pose(float(x.mean()), float(y.mean()), float(np.angle(np.exp(1j * yaw).sum())))

    def _check(self, points: Floats) -> None:
        """A poor match may be clutter. It is lost only if the scan fits clearly better elsewhere,
        or goes through walls. It is found once a second view, too, fits that one pose alone.
        """
        pose, count = self._mean(), len(points)
        agreement = self._matcher.agreement(pose, points)
        was_suspect, self._is_suspect = self._is_suspect, False
        self._scans_until_search -= 1
        if self._scans_until_search <= 0:
            self._share_to_search = _GOOD_SHARE
        is_test_due = self._turn_left is not None and self._turn_left <= 0
        if not (is_test_due or agreement < self._share_to_search * count):
            return
        poses, agreements = self._matcher.search(points, pose, self._random)
        best = max(agreements.max(), agreement)
        rivals = poses[agreements >= best - _AS_GOOD * count]
        is_outdone = best - agreement >= max(_CLEARLY_BETTER * count, _FEWEST_POINTS)
        slipped = rivals[(np.abs(_offsets(rivals, pose)) < _SLIP).all(axis=1)]
        if is_outdone and len(slipped) and best >= _GOOD_SHARE * count and not is_test_due:
            self._scatter_around(slipped)
            return
        if (is_outdone or agreement < 0) and not was_suspect and self._turn_left is None:
            self._is_suspect = True
            return
        # Searching is dear, so clutter is put up with for a while, unless the match gets worse.
        self._scans_until_search = _SCANS_BETWEEN_SEARCHES
        self._share_to_search = min(best / count - _CLEARLY_BETTER, _GOOD_SHARE)
        if is_outdone:
            self._scatter_around(rivals)
            self._turn_left = _TURN_TO_CONFIRM
        elif agreement < 0:
            self._turn_left = _TURN_TO_CONFIRM
        elif is_test_due:
            is_alone = (np.abs(_offsets(rivals, pose)) < _SAME_POSE).all()
            self._turn_left = None if is_alone else _TURN_TO_CONFIRM / 6


def _offsets(poses: Floats, centre: Pose) -> Floats:
    offsets = poses - centre
    offsets[:, 2] = (offsets[:, 2] + math.pi) % math.tau - math.pi
    return offsets

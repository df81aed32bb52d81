"""What robots tell each other of where they are and where they are going, and who goes first.

A robot reserves its whole path, and plans it round those that stand. It never enters what is left
of a path that was reserved before its own, so robots that drive cannot block each other in a ring.
One that finds no way says which it wishes for, and those who stand on it make way.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from rrl_ros.kernels import Floats
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.navigation.floor import FAR, Floor
from rrl_ros.robot.navigation.paths import NARROWEST

NOWHERE = np.zeros((0, 2))
TOO_CLOSE, PASSING, HOLDING, IN_THE_WAY, ASIDE = 0.66, 0.72, 0.8, 0.85, 1.0
"""Between the middles of two robots. Each leaves a margin for the one before."""
ARM_ROOM = 0.38
"""What a robot needs beyond that while its arm may be out."""
_STALE = 3.0
"""After so many seconds of silence, a robot is only what the laser meets."""
_HEADWAY, _HELD_UP = 0.3, 4.0
"""A robot that has not driven so many metres in so many seconds is as good as standing."""


class Presence(NamedTuple):
    robot: str
    pose: Pose
    time: float = 0.0
    path: Floats = NOWHERE
    reserved_at: float = 0.0
    wish: Floats = NOWHERE
    wished_at: float = 0.0
    is_working: bool = False
    ready_for: str = ""
    """The joint goal whose hand-over it could begin."""

    @property
    def bulk(self) -> float:
        return ARM_ROOM * self.is_working


def gaps(points: Floats, others: Floats) -> Floats:
    return cdist(points, others).min(axis=1, initial=np.inf)


class Traffic:
    def __init__(self, robot: str, start: Pose) -> None:
        self.own = Presence(robot, start)
        self._heard: dict[str, Presence] = {}
        self._anchors: dict[str, Presence] = {}
        """Each robot as it was when it last made headway."""
        self.peers: list[Presence] = []

    def hear(self, presence: Presence) -> None:
        if presence.robot != self.own.robot:
            self._heard[presence.robot] = presence
            anchor = self._anchors.setdefault(presence.robot, presence)
            if anchor.pose.distance(presence.pose) > _HEADWAY:
                self._anchors[presence.robot] = presence

    def update(self, time: float, pose: Pose | None) -> None:
        """With no `pose`, it is where it was: a robot that is not localised only turns."""
        self.own = self.own._replace(time=time, pose=pose or self.own.pose)
        self.peers = [each for each in self._heard.values() if each.time > time - _STALE]

    def say(self, **changes: object) -> None:
        self.own = self.own._replace(**changes)  # type: ignore[arg-type]

    def release(self) -> None:
        self.own = Presence(*self.own[:3])

    @property
    def standing(self) -> list[Presence]:
        """With those that get nowhere. Two that meet would each wait for the other in turn."""
        return [
            each
            for each in self.peers
            if not len(each.path) or each.time > self._anchors[each.robot].time + _HELD_UP
        ]

    def _goes_first(self, peer: Presence) -> bool:
        own = self.own
        return len(peer.path) > 0 and (peer.reserved_at, peer.robot) < (own.reserved_at, own.robot)

    def _nears(self, path: Floats, others: Floats, least: float) -> np.ndarray:
        """The points that are closer than `least`, and than the robot already is."""
        apart = gaps(np.vstack((self.own.pose[:2], path)), others)
        return apart[1:] < min(least, apart[0] - 0.03)

    def free_points(self, path: Floats) -> int:
        """How many it may drive before it has to wait for one that goes first."""
        is_taken = np.zeros(len(path), np.bool_)
        for peer in filter(self._goes_first, self.peers):
            is_taken |= self._nears(path, peer.path, HOLDING)
            is_taken |= self._nears(path, np.array([peer.pose[:2]]), HOLDING)
        return int(is_taken.argmax()) if is_taken.any() else len(path)

    def is_blocked(self, path: Floats) -> bool:
        """By one that it cannot just wait behind."""
        return any(
            self._nears(path, np.array([each.pose[:2]]), TOO_CLOSE + each.bulk).any()
            for each in self.peers
            if not self._goes_first(each)
        )

    def asker(self) -> Presence | None:
        """The one to make way for. Of two that wish, the first to have done so has its way."""
        own, here = self.own, np.array([self.own.pose[:2]])
        rank = (own.wished_at if len(own.wish) else np.inf, own.robot)
        askers = [
            each
            for each in self.peers
            if (each.wished_at, each.robot) < rank and gaps(here, each.wish)[0] < IN_THE_WAY
        ]
        return min(askers, key=lambda each: each.wished_at, default=None)


def clearance_with(
    floor: Floor, clearance: Floats, robots: Iterable[Presence], start: Pose
) -> Floats:
    grid = clearance.copy()
    for robot in robots:
        window, cells = floor.around([robot.pose[:2]], FAR + PASSING)
        apart = np.linalg.norm(cells - robot.pose[:2], axis=-1) - robot.bulk
        np.minimum(grid[window], apart - PASSING + NARROWEST, out=grid[window])
    # A path may be as tight as its start. That another robot is near must not let it graze a wall.
    cell = tuple(floor.nearest_cells(start[:2]))
    if grid[cell] < (least := min(clearance[cell], NARROWEST)):
        np.minimum(grid, grid[cell] - 0.01, out=grid, where=clearance < least)
    return grid

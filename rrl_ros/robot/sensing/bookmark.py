"""Keeps the filter's place on disk, so that a restart need not search for it."""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from rrl_ros.files import write_atomically
from rrl_ros.robot.geometry import Pose

_SAVED = TypeAdapter(tuple[float, Pose])
_WORTH_SAVING = 0.04


class Bookmark:
    """It holds the odom frame's pose in the map, which stays true while the robot drives."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._saved: Pose | None = None

    def recall(self, now: float) -> Pose | None:
        """None if there is none, or if it is from another run of a simulator's clock."""
        try:
            time, correction = _SAVED.validate_json(self._path.read_bytes())
        except (OSError, ValidationError):
            return None
        return correction if time < now else None

    def keep(self, now: float, correction: Pose, odometry: Pose) -> None:
        if self._saved:
            error = self._saved.then(odometry).inverse().then(correction.then(odometry))
            if max(map(abs, error)) < _WORTH_SAVING:
                return
        write_atomically(self._path, _SAVED.dump_json((now, correction)))
        self._saved = correction

"""The processes' logs, which must not fill the disk of a robot that stays up."""

import os
import shutil
from pathlib import Path

LOG_LIMIT = 4_000_000
"""In bytes. A longer log becomes NAME.log.1, in place of the one before."""
_ROS_LOGS_KEPT = 50


def rotate(log: Path) -> bool:
    """By copying, since its writer keeps it open. Whether it was due."""
    if is_due := log.stat().st_size > LOG_LIMIT:
        shutil.copyfile(log, f"{log}.1")
        os.truncate(log, 0)
    return is_due


def trim_ros_logs(folder: Path) -> None:
    """ROS begins a new file each time that a node starts."""
    logs = sorted(folder.glob("*.log"), key=lambda log: log.stat().st_mtime, reverse=True)
    for log in logs[:_ROS_LOGS_KEPT]:
        rotate(log)
    for log in logs[_ROS_LOGS_KEPT:]:
        log.unlink()
        Path(f"{log}.1").unlink(missing_ok=True)


class Log:
    def __init__(self, path: Path) -> None:
        self.path, self._read = path, 0
        path.write_bytes(b"")

    def news(self) -> list[str]:
        """The whole lines that have been added since the last call."""
        if self.path.stat().st_size == self._read:
            return []
        with self.path.open("rb") as log:
            log.seek(self._read)
            text, end, _ = log.read().rpartition(b"\n")
        self._read = 0 if rotate(self.path) else self._read + len(text + end)
        return text.decode(errors="replace").splitlines()

    def last_words(self) -> str:
        return self.path.read_text(errors="replace").strip().rpartition("\n")[2]

"""What each process of a run notes for the report. No node ever reads a journal.

Journals go through `logging`, so that they rotate, and so that a full disk stops no robot.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any, get_args

from pydantic import TypeAdapter

from rrl_ros.robot.senses import Request

JOURNAL_LIMIT = 2_000_000
"""In bytes. A longer one becomes NAME.rrl-journal.1, in place of the one before."""
JOURNALS = ("*.rrl-journal", "*.rrl-journal.1", "site*/*.rrl-journal", "site*/*.rrl-journal.1")
UNTIMED = -1.0
"""The time in a process that has no clock. The reader puts in that of the entry before."""

Spot = tuple[int, float, float, float]
"""A thing's sort, x, y and yaw."""


@dataclass(slots=True)
class Moved:
    time: float
    things: dict[str, Spot | None]
    """None for what is gone."""


@dataclass(slots=True)
class Chose:
    time: float
    robot: str | None
    """None is the fleet."""
    skill: str
    action: str
    reason: str


@dataclass(slots=True)
class Finished:
    """A robot's last choice."""

    time: float
    robot: str
    failure: str = ""
    is_cancelled: bool = False


@dataclass(slots=True)
class Calling:
    time: float
    people: tuple[str, ...]


@dataclass(slots=True)
class Status:
    """Of a request, by the robot's own account."""

    time: float
    request: Request
    fate: str = "open"
    reason: str = ""


@dataclass(slots=True)
class Verdict:
    """On a request, by the ground truth."""

    time: float
    id: str
    item: str
    fate: str
    reason: str = ""


@dataclass(slots=True)
class Mishap:
    time: float
    what: str
    cause: str
    is_staged: bool = False
    """One of the scenario's faults, which is no failure."""


Entry = Moved | Chose | Finished | Calling | Status | Verdict | Mishap
_ADAPTERS: dict[str, TypeAdapter[Any]] = {e.__name__: TypeAdapter(e) for e in get_args(Entry)}
_LOGGER = logging.Logger("journal")


def note(entry: Entry) -> None:
    """Does nothing unless this process keeps a journal."""
    kind = type(entry).__name__
    _LOGGER.info("%s %s", kind, _ADAPTERS[kind].dump_json(entry).decode())


class _Journal(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """On a full disk, logging would print a traceback for each entry."""


@contextmanager
def keeping_journal(folder: Path, name: str) -> Iterator[None]:
    file = folder / f"{name}.rrl-journal"
    handler = _Journal(file, "a", JOURNAL_LIMIT, 1, "utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(created).4f %(message)s"))
    _LOGGER.addHandler(handler)
    try:
        yield
    finally:
        _LOGGER.removeHandler(handler)
        with suppress(OSError):
            handler.close()


def read_journals(folder: Path) -> tuple[list[Entry], float | None]:
    """The entries as they were written, and the time before which some may have been dropped."""
    stamped: list[tuple[float, Entry]] = []
    cuts = []
    for file in (each for pattern in JOURNALS for each in folder.glob(pattern)):
        stamped += (own := [*_entries(file)])
        if file.suffix == ".1":
            cuts += [entry.time for _, entry in own if entry.time != UNTIMED][:1]
    entries = [entry for _, entry in sorted(stamped, key=lambda pair: pair[0])]
    latest = next((each.time for each in entries if each.time != UNTIMED), 0.0)
    for each in entries:
        each.time = latest if each.time == UNTIMED else each.time
        latest = max(latest, each.time)
    return entries, max(cuts, default=None)


def _entries(file: Path) -> Iterator[tuple[float, Entry]]:
    with suppress(FileNotFoundError), file.open("rb") as lines:  # it may be rotating
        for line in lines:
            with suppress(ValueError, KeyError):  # a kill or a full disk has cut it short
                written, kind, fields = line.decode().split(" ", 2)
                yield float(written), _ADAPTERS[kind].validate_json(fields)

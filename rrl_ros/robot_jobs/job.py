"""A job, checked: all that its node needs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rrl_ros.learning.settings import Settings
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot_jobs.orders import Order
from rrl_ros.robot_jobs.patterns import Pattern
from rrl_ros.robot_jobs.schema import JobFile
from rrl_ros.robot_jobs.sources import Reader

RESULT = "job.json"


class Feed(NamedTuple):
    """A topic, and the facts that it gives."""

    type: Any
    readers: list[tuple[frozenset[Ground], Reader]]
    """Each with all the facts that it decides."""


@dataclass(frozen=True)
class Job:
    file: Path
    spec: JobFile
    problem: Problem
    """It holds no hidden fact."""
    examples: list[Problem]
    settings: Settings
    feeds: dict[str, Feed]
    opposites: list[tuple[Pattern, Pattern]]
    """The first holds unless the second does."""
    orders: list[Order]
    commands: dict[str, list[str]]

    def order_for(self, action: Ground) -> Order:
        return next(each for each in self.orders if each.pattern.match(action) is not None)

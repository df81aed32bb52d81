"""What a fleet tells one of its robots."""

from typing import NamedTuple

from rrl_ros.robot.geometry import Thing
from rrl_ros.robot.navigation.berths import Berth
from rrl_ros.robot.senses import Requests

LEASE = 15.0
"""Seconds for which an assignment holds. A robot that hears no more leaves its goal to others."""


class Assignment(NamedTuple):
    time: float = 0.0
    orders: Requests = Requests()
    """One request or one caller, at most."""
    source: str = ""
    moved_at: float = 0.0
    """Where the request's item is, and since when."""
    people: tuple[Thing, ...] = ()
    berth: Berth | None = None
    plan: tuple[tuple[str, ...], ...] = ()
    """Skills with their arguments, to follow for as long as they apply."""

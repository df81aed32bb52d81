"""What passes between a fleet and the process that plans for it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rrl_ros.errors import Location


class Step(NamedTuple):
    """One of a robot's own actions, with the scenario's names."""

    skill: str
    robot: str
    item: str
    place: str

    @property
    def hands_over(self) -> bool:
        return self.skill in ("put_down", "give")

    @property
    def words(self) -> tuple[str, ...]:
        """As a robot is told it."""
        item, place = self.item, self.place
        return self.skill, *{"move": [place], "pick_up": [item], "put_down": [item]}.get(
            self.skill, [item, place]
        )


class Timed(NamedTuple):
    """An action of a temporal plan, with PDDL's names."""

    start: float
    end: float
    name: str
    objects: tuple[str, ...]


class Part(NamedTuple):
    """One robot's goal, and its plan for that."""

    robot: str
    item: str
    to: str
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Delivery:
    """A time-bounded goal, or a joint one (§5.7.2, step 2a)."""

    parts: tuple[Part, ...]
    actions: tuple[Timed, ...]
    """Those that lead up to it, and the hand-over."""
    after: dict[int, float] = field(default_factory=dict)
    """The earlier deliveries that it needs, by number, and the seconds to wait after each."""
    opens: float = 0.0
    closes: float | None = None

    @property
    def due(self) -> float:
        return math.inf if self.closes is None else self.closes

    def __str__(self) -> str:
        return " and ".join(f"{each.item} to {each.to}" for each in self.parts)


@dataclass(frozen=True)
class Setting:
    """What stays the same from one plan to the next."""

    mapping: Path
    skills: dict[str, tuple[str, ...]]
    """By robot."""
    items: tuple[str, ...]
    tables: tuple[str, ...]
    people: tuple[str, ...]
    roster: bool
    """Whether `people` is everyone."""
    seconds: float
    """For one search."""


@dataclass(frozen=True)
class Feedback:
    """What has happened since the PDDL problem's initial state (§5.7.2, step 4)."""

    time: float = field(default=0.0, compare=False)
    history: tuple[Delivery, ...] = ()
    """Those that are done, or that a robot is busy with."""
    absent: frozenset[str] = frozenset()
    barred: frozenset[tuple[str, str]] = frozenset()
    """Robots with the items that they cannot deliver."""
    asked: frozenset[tuple[str, str]] = frozenset()
    """Items with the places to which they are to go."""
    places: dict[str, str] = field(default_factory=dict, compare=False)
    """Where the items are that no robot has."""

    def leaves_any(self, robots: Iterable[str], item: str) -> bool:
        """That could deliver it. If not, the bids tell why better than a planner can."""
        return any(each not in self.absent and (each, item) not in self.barred for each in robots)


@dataclass(frozen=True)
class Answer:
    deliveries: tuple[Delivery, ...] | None = None
    """The history, and then what is left to do."""
    withheld: tuple[str, ...] = ()
    """The PDDL problem's items that no robot can deliver, or all of them if there is no plan."""
    cause: str = ""
    """Why there is no plan."""
    mistake: Location | None = None
    """If the cause is one in the user's files."""


def no_plan(cause: str) -> str:
    """The reason for an item that is withheld."""
    return f"no plan: {cause or 'none of the robots in the PDDL problem can deliver it'}"

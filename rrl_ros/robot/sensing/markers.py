"""The ArUco markers on items and people: which id is whose, and where on them it is."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from rrl_ros.errors import InputError
from rrl_ros.robot.geometry import Pose

IDS = 1000
ITEM_MARKER, PERSON_MARKER = 0.04, 0.2
"""The side of the black square."""

VEST_HEIGHT = 1.17
"""Of the centres of a person's markers."""
VEST = {
    "chest": Pose(0.13),
    "left arm": Pose(0, 0.25, math.pi / 2),
    "back": Pose(-0.13, 0, math.pi),
    "right arm": Pose(0, -0.25, -math.pi / 2),
}
"""A person's markers, each facing along its own x axis."""

_FIRST_VEST = 200
"""So that adding an item changes nobody's vest."""


@dataclass(frozen=True)
class Markers:
    """It gives names to what the camera sees, and says nothing of who is there."""

    items: dict[str, int] = field(default_factory=dict)
    """The same marker is on every face of a cube."""
    people: dict[str, list[int]] = field(default_factory=dict)
    """In the order of VEST."""


class MarkerError(InputError):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__(cause)
        self.name = name


def assign_markers(
    items: Iterable[str], people: Iterable[str], chosen: Mapping[str, int]
) -> Markers:
    """`chosen` has the first id of some. The others get the lowest that are free, in order."""
    items, people = list(items), list(people)
    counts = dict.fromkeys(items, 1) | dict.fromkeys(people, len(VEST))
    owners: dict[int, str] = {}
    worn: dict[str, list[int]] = {}
    for name in sorted(counts, key=lambda each: each not in chosen):
        firsts = range(_FIRST_VEST if name in people else 0, IDS, counts[name])
        free = (e for e in firsts if owners.keys().isdisjoint(range(e, e + counts[name])))
        first = chosen[name] if name in chosen else next(free, IDS)
        worn[name] = [*range(first, first + counts[name])]
        for marker in worn[name]:
            if marker >= IDS:
                raise MarkerError(name, f"'{name}' needs marker {marker}; the last is {IDS - 1}")
            if owners.setdefault(marker, name) != name:
                raise MarkerError(name, f"marker {marker} is already on '{owners[marker]}'")
    return Markers({name: worn[name][0] for name in items}, {name: worn[name] for name in people})

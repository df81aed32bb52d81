"""All that a robot is told before it starts. Where people are and what they want is not here."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from rrl_ros.kernels import Floats
from rrl_ros.robot.geometry import Box, Pose
from rrl_ros.robot.navigation.floor import Floor
from rrl_ros.robot.sensing.markers import Markers
from rrl_ros.robot.surfaces import Surface

SKILLS = (
    "localise", "move", "find_person", "talk_to_person", "pick_up", "put_down", "take", "give",
)  # fmt: skip
BRIEFING = "briefing.json"


@dataclass(frozen=True)
class Briefing:
    robot: str
    start: Pose
    speed: float
    skills: tuple[str, ...]
    tables: dict[str, Surface]
    furniture: dict[str, Box]
    people: tuple[str, ...]
    """Those whom it is told of. Others may turn up."""
    items: dict[str, str]
    """The table or the person that each item starts with."""
    durations: dict[str, float] = field(default_factory=dict)
    """First estimates, in seconds, for some of the skills."""
    roster: bool = True
    """Whether `people` is everyone."""


@dataclass(frozen=True)
class Site:
    floor: Floor
    briefing: Briefing
    markers: Markers = field(default_factory=Markers)

    @cached_property
    def boxes(self) -> list[Box]:
        tables = (table.box for table in self.briefing.tables.values())
        return [*tables, *self.briefing.furniture.values()]

    @cached_property
    def clearance(self) -> Floats:
        return self.floor.clearance(self.boxes)

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        (folder / BRIEFING).write_bytes(TypeAdapter(Briefing).dump_json(self.briefing))
        (folder / "markers.json").write_bytes(TypeAdapter(Markers).dump_json(self.markers))
        np.savez_compressed(folder / "floor.npz", **vars(replace(self.floor)))


def load_briefing(folder: Path) -> Briefing:
    return TypeAdapter(Briefing).validate_json((folder / BRIEFING).read_bytes())


def load_site(folder: Path) -> Site:
    with np.load(folder / "floor.npz") as saved:
        origin, resolution = Pose(*saved["origin"].tolist()), float(saved["resolution"])
        floor = Floor(origin, resolution, saved["walls"], saved["free"])
    markers = TypeAdapter(Markers).validate_json((folder / "markers.json").read_bytes())
    return Site(floor, load_briefing(folder), markers)

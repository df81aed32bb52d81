"""The report of a run, as one page that needs no other file. Its parts are in page/.

Whatever comes from a user reaches the page as JSON, and its scripts show that only as text.
"""

import base64
import hashlib
import io
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

import numpy as np
from PIL import Image
from pydantic_core import to_json

from rrl_ros.reports.story import Story
from rrl_ros.robot.geometry import Box, Pose
from rrl_ros.robot.navigation.floor import Floor
from rrl_ros.robot.tiago import BASE_RADIUS

_PARTS = Path(__file__).with_name("page")
_SCRIPTS = ("basics.js", "map.js", "timeline.js", "lists.js", "player.js")
_UNKNOWN_FREE_WALL = bytes.fromhex("e9ecf0 ffffff 39424e")


@dataclass
class Plan:
    """What never moves."""

    picture: str
    origin: Pose
    size: tuple[float, ...]
    bounds: tuple[float, ...]
    """The least x and y of all that is mapped, and the greatest."""
    tables: dict[str, Box]
    furniture: dict[str, Box]
    obstacles: dict[str, Box]
    robot_radius: float = BASE_RADIUS


@dataclass
class Report:
    title: str
    about: list[str]
    """A few words each: when it was run, and how."""
    headline: str
    is_success: bool
    story: Story
    robots: list[str]
    plan: Plan | None
    figures: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def plan_of(
    floor: Floor, tables: dict[str, Box], furniture: dict[str, Box], obstacles: dict[str, Box]
) -> Plan:
    cells = np.where(floor.walls, np.uint8(2), floor.free.astype(np.uint8))
    picture = Image.fromarray(np.ascontiguousarray(cells.T))
    picture.putpalette(_UNKNOWN_FREE_WALL)
    picture.save(png := io.BytesIO(), "png")
    xs, ys = (np.flatnonzero(cells.any(axis))[[0, -1]] for axis in (1, 0))
    corners = floor.points([(x, y) for x in xs for y in ys])
    return Plan(
        f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}",
        floor.origin,
        tuple(side * floor.resolution for side in cells.shape),
        (*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist()),
        tables, furniture, obstacles,
    )  # fmt: skip


def page_text(report: Report) -> str:
    def part(name: str) -> str:
        return (_PARTS / name).read_text(encoding="utf-8")

    script = "\n".join(map(part, _SCRIPTS))
    return Template(part("page.html")).substitute(
        style=part("style.css"),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # With no `<`, no name can close the element that holds the data.
        data=to_json(report, inf_nan_mode="null").decode().replace("<", r"\u003c"),
    )

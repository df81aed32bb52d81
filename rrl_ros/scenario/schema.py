"""The keys of a scenario file."""

import math
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from rrl_ros.documents import Strict
from rrl_ros.robot.geometry import Box, Pose
from rrl_ros.robot.site import SKILLS
from rrl_ros.robot.tiago import SPEED_RANGE

ITEM_LIMIT = 200
PLACE_LIMIT = 200


def _printable(name: str) -> str:
    if not name.strip() or not name.isprintable() or len(name) > 100:
        raise ValueError("a name must be 1 to 100 printable characters")
    return name


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Name = Annotated[str, AfterValidator(_printable)]
Metres = Annotated[float, Field(ge=-1e5, le=1e5)]
Length = Annotated[float, Field(gt=0, le=100)]
Seconds = Annotated[float, Field(ge=0, le=1e6)]
Speed = Annotated[float, Field(ge=0.05, le=SPEED_RANGE[1])]


class Placed(Strict):
    """Given as `[x, y]`, as `[x, y, yaw]`, or as a mapping with `at`."""

    at: tuple[Metres, ...]

    @model_validator(mode="before")
    @classmethod
    def _from_position(cls, value: Any) -> Any:
        value = value if isinstance(value, dict) else {"at": value}
        if "at" in value and not (isinstance(value["at"], list) and len(value["at"]) in (2, 3)):
            raise ValueError("a position is [x, y] or [x, y, yaw]")
        return value

    @field_validator("at")
    @classmethod
    def _in_radians(cls, at: tuple[float, ...]) -> tuple[float, ...]:
        if any(abs(yaw) > 6.3 for yaw in at[2:]):
            raise ValueError(f"a yaw is in radians; {at[2]:g} degrees is {math.radians(at[2]):.2f}")
        return at

    @property
    def pose(self) -> Pose:
        return Pose(*self.at)


class Robot(Placed):
    speed: Speed | None = None
    can: Annotated[tuple[Literal[SKILLS], ...], BeforeValidator(_listed)] = SKILLS  # type: ignore[valid-type]


class Table(Placed):
    size: tuple[Length, Length, Length] = (0.6, 0.6, 0.7)

    @property
    def box(self) -> Box:
        return Box(self.pose, *self.size)


class Furniture(Table):
    colour: Annotated[str, Field(pattern="^#?[0-9a-fA-F]{6}$")] = "8a97a8"


class Order(Strict):
    """One entry of `requests`, which may name several items."""

    id: Name | None = None
    by: Name | None = None
    bring: Annotated[tuple[Name, ...], BeforeValidator(_listed), Field(min_length=1)]
    to: Name
    at: Seconds = 0.0
    within: Annotated[Seconds, Field(gt=0)] | None = None
    together: bool = False


class Timing(Strict):
    speed: Speed = 0.5
    localise: Seconds | None = None
    find_person: Seconds | None = None
    talk_to_person: Seconds | None = None
    pick_up: Seconds | None = None
    put_down: Seconds | None = None
    take: Seconds | None = None
    give: Seconds | None = None


class ScenarioFile(Strict):
    map: str | None = None
    robots: dict[Name, Robot] = Field(min_length=1, max_length=PLACE_LIMIT)
    tables: dict[Name, Table] = Field(default={}, max_length=PLACE_LIMIT)
    furniture: dict[Name, Furniture] = Field(default={}, max_length=PLACE_LIMIT)
    people: dict[Name, Placed] = Field(default={}, max_length=PLACE_LIMIT)
    items: dict[Name, Name] = Field(default={}, max_length=ITEM_LIMIT)
    requests: tuple[Order, ...] = ()
    roster: bool = True
    timing: Timing = Timing()

"""The keys of a scenario file."""

import math
from typing import Annotated, Any, Literal

from pydantic import (
    Field,
    PlainValidator,
    ValidationError,
    field_validator,
    model_validator,
)

from rrl_ros.documents import Listed, Name, Share, Strict, printable
from rrl_ros.robot.geometry import Box, Pose
from rrl_ros.robot.site import SKILLS
from rrl_ros.robot.tiago import SPEED_RANGE

ITEM_LIMIT = 200
PLACE_LIMIT = 200
FAULT_LIMIT = 200
NODES = ("action_servers", "perception", "single_agent", "desk")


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


def _name_or_position(value: Any) -> str | tuple[float, ...]:
    try:
        return printable(value) if isinstance(value, str) else Placed.model_validate(value).at
    except ValidationError as error:
        raise ValueError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


class Robot(Placed):
    speed: Speed | None = None
    can: Annotated[tuple[Literal[SKILLS], ...], Listed] = SKILLS  # type: ignore[valid-type]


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
    bring: Annotated[tuple[Name, ...], Listed, Field(min_length=1)]
    to: Name
    at: Seconds = 0.0
    within: Annotated[Seconds, Field(gt=0)] | None = None
    together: bool = False


_OPTIONS = {
    "miss": ("chance", "until"), "drop": ("after",), "move": ("to",), "walk": ("to",),
    "obstacle": ("size", "until"), "kidnap": ("to",), "silence": ("until",), "kill": ("until",),
    "stall": ("until",),
}  # fmt: skip
"""Each kind of fault, and the keys beside `at` that go with it."""


class Mishap(Strict):
    """One entry of `faults`."""

    miss: Literal["grasp"] | None = None
    drop: Name | None = None
    move: Name | None = None
    walk: Name | None = None
    obstacle: Placed | None = None
    kidnap: Name | None = None
    silence: Literal["camera", "laser", "joints"] | None = None
    kill: Name | None = None
    stall: Name | None = None
    at: Seconds = 0.0
    until: Seconds | None = None
    chance: Share | None = None
    after: Seconds = 5.0
    to: Annotated[str | tuple[float, ...], PlainValidator(_name_or_position)] | None = None
    size: tuple[Length, Length, Annotated[Length, Field(ge=0.2)]] = (0.5, 0.5, 1.0)

    @property
    def kind(self) -> str:
        return next(kind for kind in _OPTIONS if getattr(self, kind))

    @model_validator(mode="after")
    def _is_coherent(self) -> "Mishap":
        if sum(bool(getattr(self, kind)) for kind in _OPTIONS) != 1:
            raise ValueError(f"a fault has exactly one of {', '.join(_OPTIONS)}")
        options = _OPTIONS[self.kind]
        if stray := sorted(self.model_fields_set - {self.kind, "at", *options}):
            raise ValueError(f"'{stray[0]}' does not go with '{self.kind}'")
        if "to" in options and self.to is None:
            raise ValueError(f"'{self.kind}' needs 'to'")
        if isinstance(self.to, str) and not self.move:
            raise ValueError(f"'{self.kind}' goes to a position: [x, y] or [x, y, yaw]")
        if self.until is not None and self.until <= self.at:
            raise ValueError("'until' must be later than 'at'")
        return self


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
    faults: tuple[Mishap, ...] = Field(default=(), max_length=FAULT_LIMIT)
    roster: bool = True
    markers: dict[Name, Annotated[int, Field(ge=0)]] = Field(default={})
    timing: Timing = Timing()

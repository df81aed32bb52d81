"""The keys of a job file. docs/your_robot.md explains them."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from rrl_ros.documents import Listed, Strict

Seconds = Annotated[float, Field(gt=0, le=1e6)]
Texts = Annotated[tuple[str, ...], Listed]


class Topic(Strict):
    type: str
    latched: bool = False
    silence: Seconds | None = None


class Source(Strict):
    """Where a fact comes from."""

    topic: str | None = None
    field: str = ""
    equals: Texts | None = None
    above: float | None = None
    below: float | None = None
    until: float | None = None
    nearest: str | None = None
    within: Annotated[float, Field(gt=0)] | None = None
    predicate: str | None = None
    unless: str | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> "Source":
        given = [key for key, value in self if value not in (None, "")]
        if self.unless is not None and len(given) > 1:
            raise ValueError("'unless' goes with no other key")
        if self.unless is None and self.topic is None:
            raise ValueError("a fact needs a 'topic', or 'unless' and another fact")
        tests = [
            key for key in ("equals", "above", "below", "nearest", "predicate") if key in given
        ]
        if len(tests) > 1:
            raise ValueError(f"give '{tests[0]}' or '{tests[1]}', not both")
        if (self.nearest is None) != (self.within is None):
            raise ValueError("'nearest' and 'within' go together")
        if self.until is not None and not (
            (self.above is not None and self.until <= self.above)
            or (self.below is not None and self.until >= self.below)
        ):
            raise ValueError("'until' needs an 'above' that is higher, or a 'below' that is lower")
        return self


class Action(Strict):
    server: str
    type: str
    goal: dict[str, Any] = Field(default_factory=dict)
    timeout: Seconds = 120
    expect: dict[str, Texts] = Field(default_factory=dict)
    result: dict[str, str] = Field(default_factory=dict)
    adds: Texts = ()
    deletes: Texts = ()


class Training(Strict):
    instances: Texts = ()
    config: str | None = None


class JobFile(Strict):
    domain: str
    instance: str
    hide: Texts = ()
    notes: dict[str, str] = Field(default_factory=dict)
    training: Training = Training()
    nodes: dict[Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,60}$")], Texts] = Field(
        default_factory=dict
    )
    lookups: dict[str, dict[str, Any]] = Field(default_factory=dict)
    topics: dict[str, Topic] = Field(default_factory=dict)
    facts: dict[str, Source] = Field(default_factory=dict)
    actions: dict[str, Action]
    attempts: Annotated[int, Field(ge=1, le=1000)] = 3
    patience: Seconds = 60
    settle: Annotated[float, Field(ge=0, le=600)] = 0.3

"""The experiment file. docs/experiments.md describes each key."""

from collections import Counter
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from rrl_ros.documents import Listed, Name, Strict

TRIAL_LIMIT = 10_000
BASELINES = ("random", "noop")

Names = Annotated[tuple[str, ...], Listed]
Episodes = Annotated[int, Field(ge=1, le=10**8)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]


class Method(Strict):
    """Its keys are options of `rrl train` and `rrl evaluate`, or else it is a baseline."""

    method: str | None = None
    config: str | None = None
    settings: dict[str, Any] | None = None
    episodes: Episodes | None = None
    search_time: Annotated[float, Field(gt=0, le=3600)] | None = None
    search_rollouts: Annotated[int, Field(ge=1, le=10**9)] | None = None
    baseline: Literal[BASELINES] | None = None  # type: ignore[valid-type]

    @property
    def is_the_default_learner(self) -> bool:
        return not (self.method or self.config or self.settings or self.baseline)

    @model_validator(mode="after")
    def _check_rivals(self) -> "Method":
        if self.baseline and len(self.model_fields_set) > 1:
            raise ValueError("a baseline learns nothing, so it takes no other key")
        for one, other in (("config", "settings"), ("search_time", "search_rollouts")):
            if getattr(self, one) and getattr(self, other):
                raise ValueError(f"give {one} or {other}, not both")
        return self


class Case(Strict):
    domain: str
    train: Annotated[Names, Field(min_length=1)]
    test: Names = ()
    hide: Names = ()
    timing: Names = ()
    test_timing: Names = ()


class ExperimentFile(Strict):
    methods: dict[Name, Annotated[Method, BeforeValidator(lambda keys: keys or {})]]
    problems: dict[Name, Case]
    seeds: tuple[Seed, ...] = tuple(range(10))
    episodes: Episodes | None = None
    test_episodes: Episodes = 100

    @field_validator("seeds", mode="before")
    @classmethod
    def _count_out(cls, seeds: Any) -> Any:
        if not isinstance(seeds, str):
            return seeds
        if not (seeds.isdecimal() and len(seeds) < 10 and 0 < int(seeds) <= TRIAL_LIMIT):
            raise ValueError(f"should be a count from 1 to {TRIAL_LIMIT:,}, or a list")
        return tuple(range(int(seeds)))

    @field_validator("methods", "problems", "seeds")
    @classmethod
    def _check_members(cls, members: Any) -> Any:
        if not members:
            raise ValueError("give at least one")
        if (commonest := Counter([*members]).most_common(1)[0])[1] > 1:
            raise ValueError(f"{commonest[0]} is listed twice")
        return members

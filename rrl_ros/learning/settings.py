"""The learners' settings. config/lq.yaml lists them with these defaults."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, model_validator

from rrl_ros.documents import Document, Share, Strict
from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.files import bundled
from rrl_ros.learning.contexts import ContextName
from rrl_ros.learning.inference.knowledge import Knowledge, faults_in
from rrl_ros.learning.model_based.settings import Gk
from rrl_ros.learning.timed.reading import faults_in_timing
from rrl_ros.learning.timed.settings import Timing
from rrl_ros.rddl.problem import Problem

Rate = Annotated[float, Field(gt=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
Addition = Literal["chains", "counts", "closure", "distance", "extremes"]
RewardName = Literal["count", "count_approximated", "tde", "dowham", "t2g"]


class Natural(Strict):
    gamma: Rate = 0.96
    trace_decay: Share = 0.65
    temperature: tuple[Positive, Positive] = (0.5, 0.02)
    step: tuple[Positive, Positive] = (0.05, 0.01)
    epsilon: Share = 0.12
    wandering: Share = 0.3
    goal_bonus: Annotated[float, Field(ge=0)] = 1.0
    concepts: tuple[Addition, ...] = ("chains", "counts", "closure", "distance", "extremes")
    prune: bool = True


class Mqte(Strict):
    depth: int = Field(default=3, ge=1, le=100)
    nodes: int = Field(default=200, ge=1)
    known_after: int = Field(default=3, ge=1)
    gamma: Share = 0.9


class Mbfs(Strict):
    nu: int = Field(default=3, ge=0, le=100)


class Intrinsic(Strict):
    rewards: Annotated[tuple[RewardName, ...], Field(min_length=1)] = ("tde",)
    beta: Annotated[float, Field(ge=0)] = 0.1
    policy: Literal["greedy_epsilon_greedy", "epsilon_greedy", "greedy", "softmax"] = (
        "greedy_epsilon_greedy"
    )
    kappa: Annotated[float, Field(gt=1)] = 40.0
    trajectories: int = Field(default=3, ge=1, le=100)


class Dyna(Strict):
    rollouts: int = Field(default=1000, ge=1, le=10**8)
    horizon: int = Field(default=40, ge=1, le=1000)


class Td(Strict):
    approximation: Literal["first_order", "ground", "ensemble"] = "first_order"
    free_variables: bool = True
    contexts: tuple[ContextName, ...] = ("ground", "goal", "location")
    decoupled: bool = False
    switch_after: Annotated[int, Field(ge=0)] | None = None
    freeze_transferred: bool = False
    mqte: Mqte | None = None
    mbfs: Mbfs | None = None
    intrinsic: Intrinsic | None = None
    dyna: Dyna | None = None
    alpha: tuple[Rate, Rate] = (0.3, 0.05)
    epsilon: tuple[Rate, Rate] = (1.0, 0.01)
    epsilon_after_transfer: Rate = 0.2
    gamma: Share = 0.9
    trace_decay: Share = 0.7
    discovery: Literal["tau_ifdd", "ifdd", "none"] = "tau_ifdd"
    tau: float = Field(default=5.0, gt=0, le=100)
    threshold: Positive = 0.01
    most_discovered: int = Field(default=300, ge=0, le=2000)

    @model_validator(mode="after")
    def _check_ensemble(self) -> "Td":
        needs_two = self.switch_after is not None or self.freeze_transferred
        if needs_two and self.approximation != "ensemble":
            raise ValueError("switch_after and freeze_transferred need `approximation: ensemble`")
        return self


class DeadEnds(Strict):
    first_order: bool = True
    traps: bool = True
    generalise: bool = True
    daring: float = Field(default=0.02, ge=0, le=0.5)
    learn: bool = True


class Settings(Strict):
    learner: Literal["natural", "td"] = "natural"
    episodes: Annotated[int, Field(ge=1, le=10**8)] | None = None
    validation_episodes: Annotated[int, Field(ge=0, le=10**6)] | None = None
    continual: bool = False
    carry: Literal["all", "dead_ends"] = "all"
    dead_ends: DeadEnds | None = None
    knowledge: Knowledge = Knowledge()
    natural: Natural = Natural()
    td: Td = Td()
    gk: Gk = Gk()
    timing: Timing | None = None


def presets_in(folder: str) -> dict[str, Path]:
    return {each.stem: each for each in bundled(folder).glob("*.yaml")}


def find_settings(name: Path, folder: str) -> Document:
    """A file, or the preset of that name in one of the project's folders."""
    presets = presets_in(folder)
    if not name.is_file() and name.name == str(name) == name.stem:
        if str(name) not in presets:
            hint = did_you_mean(str(name), presets) or f"; there are {', '.join(sorted(presets))}"
            raise InputError(f"there is no file or preset called '{name}'{hint}")
        name = presets[str(name)]
    return Document(name)


def check_against(
    problem: Problem, hidden: Collection[str], knowledge: Knowledge, timing: Timing | None,
    document: Document,
) -> None:  # fmt: skip
    for keys, cause in faults_in(knowledge, problem, hidden):
        raise InputError(cause, document.at("knowledge", *keys))
    for keys, cause in faults_in_timing(timing or Timing(), [problem], hidden):
        raise InputError(cause, document.at("timing", *keys))


def read_settings(name: Path, problem: Problem, hidden: Collection[str]) -> Settings:
    document = find_settings(name, "config")
    settings = document.read(Settings)
    for section in {"natural", "td"} - {settings.learner}:
        if getattr(settings, section) != getattr(Settings(), section):
            cause = f"these settings count only with `learner: {section}`"
            raise InputError(cause, document.at(section))
    check_against(problem, hidden, settings.knowledge, settings.timing, document)
    return settings

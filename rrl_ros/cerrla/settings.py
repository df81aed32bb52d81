"""CERRLA's settings. config/cerrla/default.yaml lists them with these defaults."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated

from pydantic import Field

from rrl_ros.documents import Share, Strict
from rrl_ros.errors import InputError
from rrl_ros.learning.inference.knowledge import Knowledge
from rrl_ros.learning.rule_lists.derived import KINDS
from rrl_ros.learning.settings import Addition, Rate, check_against, find_settings
from rrl_ros.learning.timed.settings import Timing
from rrl_ros.rddl.problem import Problem


class Settings(Strict):
    episodes: Annotated[int, Field(ge=1, le=10**8)] | None = None
    alpha: Rate = 0.6
    beta: float = Field(default=0.01, gt=0, lt=0.5)
    coverage: float = Field(default=1.0, ge=0, le=100)
    elite_share: float = Field(default=0.1, ge=0.001, le=0.5)
    episodes_per_policy: int = Field(default=3, ge=1, le=1000)
    simplify: bool = True
    links: int = Field(default=2, ge=0, le=3)
    concepts: tuple[Addition, ...] = KINDS
    refine: bool = True
    most_rules: int = Field(default=15, ge=1, le=100)
    wandering: Share = 0.3
    knowledge: Knowledge = Knowledge()
    timing: Timing | None = None


def read_settings(name: Path, problems: list[Problem], hidden: Collection[str]) -> Settings:
    """There are no `problems` for an environment written in Python."""
    document = find_settings(name, "config/cerrla")
    settings = document.read(Settings)
    if problems:
        check_against(problems[0], hidden, settings.knowledge, settings.timing, document)
    elif settings.timing or settings.knowledge != Knowledge():
        key = "timing" if settings.timing else "knowledge"
        raise InputError(f"`{key}` is for RDDL, and does not go with --env", document.at(key))
    return settings

"""The settings of `--method gk`."""

from typing import Annotated

from pydantic import Field

from rrl_ros.documents import Strict


class Gk(Strict):
    imagined_episodes: Annotated[int, Field(ge=1, le=10**8)] | None = None
    transitions: int = Field(default=1000, ge=1, le=20_000)
    dead_ends: bool = True
    search_rollouts: Annotated[int, Field(ge=1, le=10**6)] | None = None

"""The learner's settings. config/lq.yaml lists them with these defaults."""

from typing import Annotated

from pydantic import Field

from rrl_ros.documents import Share, Strict

Rate = Annotated[float, Field(gt=0, le=1)]


class Settings(Strict):
    episodes: int = Field(default=4000, ge=1)
    rounds: int = Field(default=60, ge=1)
    alpha: tuple[Rate, Rate] = (0.5, 0.05)
    epsilon: tuple[Rate, Rate] = (1.0, 0.08)
    epsilon_after_transfer: Rate = 0.2
    gamma: Share = 0.9
    trace_decay: Share = 0.6
    action_gap: float = Field(default=0.5, ge=0, lt=1)
    tau: float = Field(default=2.0, ge=0, le=100)
    discovery_threshold: float = Field(default=0.01, ge=0)
    discovery_sampling: Share = 0.1
    discovery_until: Share = 0.7
    longest_feature: int = Field(default=4, ge=1, le=8)
    most_discovered: int = Field(default=100, ge=0, le=2000)
    goal_context: bool = True
    location_context: bool = True
    validation_episodes: int = Field(default=60, ge=0)

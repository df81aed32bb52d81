"""A model at work on the real instances: it trains policies, and judges them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from rrl_ros.learning.evaluation import evaluate
from rrl_ros.learning.inference.actions import advice_for
from rrl_ros.learning.model_based.field import Episode
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.search.imagination import in_model
from rrl_ros.learning.settings import Settings
from rrl_ros.learning.training import Trained
from rrl_ros.model_learning.predictions import mistakes
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.rddl.syntax import Domain
from rrl_ros.rddl.writer import formula_text

_TRIALS = 200
_DOUBT = 3.0
"""In standard errors."""
_SLIGHT = 0.05
"""A share of the return."""
_FEWER, _RARELY = 1.5, 0.05
"""Mistakes count if they are this many times another model's, and this many more an episode."""


class Dyna(Protocol):
    def __call__(
        self, problems: list[Problem], settings: Settings, *, seed: int, start: Policy | None
    ) -> Trained: ...


class Worth(NamedTuple):
    mean: float
    stderr: float

    def is_clearly_below(self, other: "Worth") -> bool:
        margin = _DOUBT * np.hypot(self.stderr, other.stderr) + _SLIGHT * abs(other.mean)
        return bool(self.mean < other.mean - margin)


class Imagination:
    def __init__(self, domain: Domain, real: Sequence[Problem]) -> None:
        self.domain = domain
        self.problems = [in_model(domain, each) for each in real]
        self.simulators = [*map(Simulator, self.problems)]

    def worth(self, policy: Policy) -> Worth:
        result = evaluate(policy, self.problems, -(-_TRIALS // len(self.problems)))
        return Worth(result["mean_return"], result["stderr"])

    def mistakes(self, episodes: Sequence[Episode]) -> int:
        return sum(mistakes(self.simulators[each.instance], each.steps) for each in episodes)

    def is_outdone_by(self, other: "Imagination", episodes: Sequence[Episode]) -> bool:
        return self.mistakes(episodes) > _FEWER * other.mistakes(episodes) + _RARELY * len(episodes)

    def own(self, trained: Policy) -> Policy:
        """A policy that was trained here, made fit for the real domain."""
        advice = advice_for(self.problems[0], trained.vocabulary.hidden)
        vocabulary = replace(trained.vocabulary, advice=tuple(map(formula_text, advice)))
        return replace(trained, vocabulary=vocabulary, method="gk")

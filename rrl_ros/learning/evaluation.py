"""Plays a policy without learning, and sums up."""

import time
from collections import Counter
from collections.abc import Callable

import numpy as np

from rrl_ros.learning.episodes import joined
from rrl_ros.learning.policy import Policy
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.rollouts import summarise

_EPISODES_BETWEEN_REPORTS = 200


def evaluate(
    policy: Policy,
    problems: list[Problem],
    episodes: int,
    *,
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda played, episodes: None,
) -> dict[str, float]:
    """Play `episodes` on each problem."""
    random, parts, goals = np.random.default_rng([seed, 3]), [], []
    mishaps: Counter[str] = Counter()
    played, seconds = 0, 0.0
    for problem in problems:
        player = policy.player(problem)
        player.play(0, random)  # loads the kernels, which is no part of a decision
        goals.append(len(player.task.world.goals))
        for first in range(0, episodes, _EPISODES_BETWEEN_REPORTS):
            began = time.perf_counter()
            parts.append(player.play(min(_EPISODES_BETWEEN_REPORTS, episodes - first), random))
            seconds += time.perf_counter() - began
            played += len(parts[-1].returns)
            progress(played, episodes * len(problems))
        mishaps.update(player.task.simulator.mishaps())
    outcomes = joined(parts)
    summary = summarise(outcomes.returns)
    summary["seconds_per_decision"] = seconds / max(1, int(outcomes.decisions.sum()))
    if any(goals):
        summary["success_rate"] = float(np.mean(outcomes.goals == np.repeat(goals, episodes)))
        summary["goals"] = float(outcomes.goals.mean())
        summary["dead_ends"] = float(outcomes.dead_ends.mean())
    return summary | mishaps

"""Plays a policy without learning, and sums up."""

import time
from collections import Counter
from collections.abc import Callable

import numpy as np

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
    progress: Callable[[int], None] = lambda played: None,
) -> dict[str, float]:
    """Play `episodes` on each problem."""
    returns: list[float] = []
    goals: list[int] = []
    mishaps: Counter[str] = Counter()
    solved, steps, seconds, has_goals = 0, 0, 0.0, False
    for problem, its_seed in zip(
        problems, np.random.SeedSequence(seed).spawn(len(problems)), strict=True
    ):
        player = policy.player(problem)
        player.task.simulator.seed(its_seed)
        player.play(0)  # loads the kernels, which is no part of a decision
        has_goals |= len(player.task.goals) > 0
        for first in range(0, episodes, _EPISODES_BETWEEN_REPORTS):
            began = time.perf_counter()
            outcomes = player.play(min(_EPISODES_BETWEEN_REPORTS, episodes - first))
            seconds += time.perf_counter() - began
            returns += outcomes.returns.tolist()
            goals += outcomes.goals.tolist()
            solved += int((outcomes.goals == len(player.task.goals)).sum())
            steps += int(outcomes.steps.sum())
            progress(len(returns))
        mishaps.update(player.task.simulator.mishaps())
    summary = summarise(np.array(returns)) | {"seconds_per_decision": seconds / max(1, steps)}
    if has_goals:
        summary |= {"success_rate": solved / len(returns), "goals": float(np.mean(goals))}
    return summary | mishaps

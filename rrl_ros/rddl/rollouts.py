"""Whole episodes of the baseline policies."""

import numpy as np

from rrl_ros.errors import InputError
from rrl_ros.kernels import Floats, Ints, below, kernel
from rrl_ros.rddl.engine import NOOP, Engine, is_terminal, legal_actions, set_state, step
from rrl_ros.rddl.simulator import Simulator


def play_baseline(simulator: Simulator, episodes: int, *, random: bool) -> tuple[Floats, int]:
    """Each episode's return, and the steps taken in all."""
    instance = simulator.problem.instance
    if random and instance.concurrency != 1:
        raise InputError("concurrent actions are not supported", instance.at)
    returns = np.zeros(episodes)
    legal = np.full(len(simulator.engine.rules.guards), NOOP, np.int32)
    steps = _play(simulator.engine, random, legal, returns)
    simulator.check_defined()
    return returns, steps


def summarise(returns: Floats) -> dict[str, float]:
    spread = returns.std(ddof=1) if len(returns) > 1 else 0.0
    return {
        "mean_return": float(returns.mean()),
        "stderr": float(spread / np.sqrt(len(returns))),
        "episodes": len(returns),
    }


@kernel
def _play(engine: Engine, random: bool, legal: Ints, returns: Floats) -> int:
    steps = 0
    for episode in range(len(returns)):
        set_state(engine, engine.initial_state)
        for _ in range(engine.horizon):
            if is_terminal(engine):
                break
            count = legal_actions(engine, engine.rules, legal) if random else 1
            chosen = below(engine.stream, count)
            returns[episode] += step(engine, legal[chosen : chosen + min(count, 1)])
            steps += 1
    return steps

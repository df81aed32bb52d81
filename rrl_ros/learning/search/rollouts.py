"""Plays on from a state by the rollout policy (Ng Equations 2.20, 4.2 and 4.4)."""

import numpy as np

from rrl_ros.kernels import inlined, kernel
from rrl_ros.learning.choice import choose
from rrl_ros.learning.episode_loop import progress_in
from rrl_ros.learning.observation import is_open
from rrl_ros.learning.q_function import Estimator
from rrl_ros.learning.search.moves import offer, worth
from rrl_ros.learning.search.sandbox import Sandbox, advance
from rrl_ros.rddl.circuit import settle
from rrl_ros.rddl.engine import is_terminal


@kernel
def go_on(sandbox: Sandbox, estimators: tuple[Estimator, ...]) -> float:
    """One step of a rollout, and its reward."""
    world, options, size = sandbox.world, sandbox.options, 0
    if is_terminal(world.engine):
        return _cost_of_an_ending(sandbox)
    if is_open(world):
        count, is_set = offer(sandbox, estimators, sandbox.informed)
        temperature = 1.0 if is_set and not sandbox.informed else 0.0
        size = choose(world, temperature, 0.0, options, count, is_set)
    elif sandbox.racing:
        return 0.0
    return advance(sandbox, options.chosen[1, :size])


@inlined
def _cost_of_an_ending(sandbox: Sandbox) -> float:
    """Where an episode ends with a goal open, each step left costs what doing nothing would."""
    engine, (_, is_lost) = sandbox.world.engine, progress_in(sandbox.world)
    if not (is_lost and sandbox.charges_dead_ends):
        return 0.0
    settle(engine.circuit)
    reward = engine.circuit.values[engine.reward]
    return reward if reward < 0 else 0.0


@kernel
def roll_out(
    sandbox: Sandbox, estimators: tuple[Estimator, ...], length: int, steps_left: int
) -> float:
    """The return of `length` steps, and then the best Q-value. From a dead end it goes on to the
    horizon. It stops at a step whose outcome cannot be known.
    """
    world, options, total = sandbox.world, sandbox.options, 0.0
    for time in range(steps_left):
        if time >= length and is_open(world):
            count, is_set = offer(sandbox, estimators, True)
            size = choose(world, 0.0, 0.0, options, count, is_set)
            return total + worth(options, options.values, size)
        reward = go_on(sandbox, estimators)
        if np.isnan(reward):
            break
        total += reward
    return total

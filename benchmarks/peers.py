"""Other RDDL simulators, set up to be timed, and the stopwatch that times everything."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pyRDDLGym

# On one core, JAX spends no CPU time on keeping threads in step.
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

Work = Callable[[], int]
"""Does some steps, and says how many."""


def steps_per_cpu_second(*works: Work, seconds: float = 0.3, repeats: int = 3) -> list[float]:
    """Medians. The works take turns, after one call each that compiles and warms up."""

    def measure(work: Work) -> float:
        steps, began = 0, time.process_time()
        while time.process_time() - began < seconds:
            steps += work()
        return steps / (time.process_time() - began)

    for work in works:
        work()
    rounds = [[measure(work) for work in works] for _ in range(repeats)]
    return [median(rates) for rates in zip(*rounds, strict=True)]


def pyrddlgym_episode(domain: Path, instance: Path) -> Work:
    """At its fastest: arrays for states, no action to choose, and no constraint to check."""
    env = pyRDDLGym.make(str(domain), str(instance), vectorized=True)

    def episode() -> int:
        env.reset()
        for _ in range(env.horizon):
            env.step({})
        return env.horizon

    return episode


def jax_episodes(domain: Path, instance: Path, batch: int) -> Work:
    """One random action a step, legal or not. Rewards and the last state are used."""
    import jax
    from pyRDDLGym_jax.core.compiler import JaxRDDLCompiler

    model = pyRDDLGym.make(str(domain), str(instance), vectorized=True).model
    compiler = JaxRDDLCompiler(model)
    compiler.compile()
    fluents, non_fluents = compiler.split_fluent_nonfluent(compiler.init_values)
    numbers, count = {}, 0
    for name in model.action_fluents:
        numbers[name] = count + np.arange(np.size(fluents[name])).reshape(np.shape(fluents[name]))
        count += numbers[name].size
    start = {name: np.repeat(np.asarray(value)[None], batch, 0) for name, value in fluents.items()}
    start |= {primed: start[name] for name, primed in model.next_state.items()}

    def policy(key: Any, *_: Any) -> dict[str, Any]:
        chosen = jax.random.randint(key, (), 0, count + 1)
        return {name: each == chosen for name, each in numbers.items()}

    rollouts = compiler.compile_rollouts(policy, model.horizon, batch)

    @jax.jit
    def play(key: Any) -> Any:
        key, own = jax.random.split(key)
        log, _ = rollouts(own, {}, {}, start, non_fluents, compiler.model_aux["params"])
        return key, log["reward"].sum(), [log["fluents"][name] for name in model.state_fluents]

    key = jax.random.PRNGKey(0)

    def episodes() -> int:
        nonlocal key
        key, *_ = jax.block_until_ready(play(key))
        return batch * model.horizon

    return episodes

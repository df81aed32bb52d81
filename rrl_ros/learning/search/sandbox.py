"""The world as a search imagines it: a simulator of its own, which holds no hidden fact."""

from dataclasses import replace
from math import nan
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Flags, Floats, Ints, inlined, kernel, scramble, uniform
from rrl_ros.learning.observation import World
from rrl_ros.learning.q_function import Options
from rrl_ros.learning.timed.clock import tick
from rrl_ros.model_learning.likelihood import Model, digest_of, draw, find
from rrl_ros.rddl.constraints import split_constraints
from rrl_ros.rddl.engine import FIRST_STATE, NOOP, Counter, Engine, set_state, step
from rrl_ros.rddl.problem import Problem, mentions


class Sandbox(NamedTuple):
    world: World
    options: Options
    barred: Flags
    """By action: the caller rules it out."""
    revealing: Flags
    """By action: hidden facts decide what it does, whatever the model says."""
    seen: Model
    """The real steps so far. One that was seen `known_after` times goes as it did there."""
    known_after: int
    informed: bool
    """Whether rollouts follow the Q-function, rather than chance."""
    charges_dead_ends: bool
    racing: bool
    """Whether steps take time, and earn only by the deadlines that they meet."""


def blinded(problem: Problem, hidden: tuple[str, ...]) -> Problem:
    """Hidden facts become undefined. The engine's logic has three values, so a step then has an
    undefined outcome only if one of them decides it.
    """
    domain, instance = problem.domain, problem.instance
    if not hidden:
        return problem
    fluents = {
        name: replace(each, default=nan) if name in hidden else each
        for name, each in domain.fluents.items()
    }
    preconditions, invariants = split_constraints(domain)
    checkable = [each for each in invariants if not mentions(each, domain, hidden)]
    visible = [each for each in instance.non_fluents if each.fluent not in hidden]
    return Problem(
        replace(domain, fluents=fluents, constraints=preconditions + checkable),
        replace(instance, non_fluents=visible),
    )


@inlined
def state_digest(engine: Engine) -> np.uint64:
    return digest_of(engine.circuit.values[FIRST_STATE : engine.first_action])


@inlined
def name_of(actions: Ints) -> np.uint64:
    """A digest of a set of actions, whatever their order."""
    name = np.uint64(0)
    for action in actions:
        name += scramble(np.uint64(action)) * np.uint64(action != NOOP)
    return name


@inlined
def step_digest(state: Floats, actions: Ints) -> np.uint64:
    return digest_of(state) + name_of(actions)


@kernel
def advance(sandbox: Sandbox, actions: Ints) -> float:
    """Take a step. The reward is NaN if the step's outcome cannot be known."""
    engine, seen = sandbox.world.engine, sandbox.seen
    if sandbox.racing:
        step(engine, actions)
        return tick(sandbox.world.clock, engine, actions)[1]
    for action in actions:
        if sandbox.revealing[action]:
            return np.nan
    if seen.size[0] > 1:
        state = engine.circuit.values[FIRST_STATE : engine.first_action]
        place, _ = find(seen, step_digest(state, actions), NOOP)
        if seen.tried[place] >= sandbox.known_after:
            outcome = draw(seen, place, uniform(engine.stream))
            for variable in range(len(engine.change)):
                engine.change[variable] = seen.states[outcome, variable]
            set_state(engine, engine.change)
            return seen.rewards[outcome] / seen.visits[outcome]
    faults = _faults(engine)
    reward = step(engine, actions)
    is_known = _faults(engine) == faults and not np.isnan(engine.circuit.values[engine.terminal])
    return reward if is_known else np.nan


@inlined
def _faults(engine: Engine) -> int:
    """Only what looks legal is tried, so an illegal step has met a hidden precondition."""
    return engine.counters[Counter.UNDEFINED.value] + engine.counters[Counter.ILLEGAL.value]

"""Gives a problem the state variables that a clock writes to, and sets that clock."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rrl_ros.errors import InputError
from rrl_ros.kernels import Floats, Ints
from rrl_ros.learning.inference.goals import Goal
from rrl_ros.learning.timed.clock import (
    ANY_ACTION,
    DUES,
    NOISE,
    REQUIRED,
    SECONDS,
    VIOLATED,
    Clock,
)
from rrl_ros.learning.timed.settings import Timing
from rrl_ros.rddl.engine import FIRST_STATE, Engine
from rrl_ros.rddl.formulas import any_atom, any_of, quantified
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.rddl.syntax import Constant, Cpf, Expr, Fluent, Kind, atom, operation

DEVIATIONS = 2.0
"""A duration is predicted as its mean and so many standard deviations (Ng §5.4.3)."""


def _dues(goals: Sequence[Goal]) -> list[Fluent]:
    """Under names that RDDL cannot spell."""
    return [
        Fluent(
            f"due#{number}", tuple(type_ for _, type_ in goal.variables), Kind.STATE, "real", 0.0
        )
        for number, goal in enumerate(goals)
    ]


def with_time(problem: Problem, goals: Sequence[Goal]) -> Problem:
    times = [Fluent(name, (), Kind.STATE, "real", 0.0) for name in ("elapsed#", "doubt#")]
    own, domain = {each.name: each for each in (*times, *_dues(goals))}, problem.domain
    kept = {name: Cpf(replace(any_atom(e), primed=True), any_atom(e)) for name, e in own.items()}
    domain = replace(domain, fluents=domain.fluents | own, cpfs=domain.cpfs | kept)
    return Problem(domain, problem.instance)


def _compared(goals: Sequence[Goal], value: float) -> list[Expr]:
    return [
        operation(">", atom(due.name, *dict(goal.variables)), Constant(value))
        for goal, due in zip(goals, _dues(goals), strict=True)
    ]


def unviolated(goals: Sequence[Goal]) -> list[Expr]:
    return _compared(goals, VIOLATED)


def any_pending(goals: Sequence[Goal]) -> Expr:
    each = zip(goals, _compared(goals, 0.0), strict=True)
    return any_of(quantified("exists", goal.variables, is_due) for goal, is_due in each)


def goal_objects(problem: Problem, goals: Sequence[Goal]) -> list[tuple[str, ...]]:
    """For each of a clock's goals."""
    return [objects for due in _dues(goals) for objects in problem.groundings(due)]


def check_deadlines(timing: Timing, problem: Problem, goals: Sequence[Goal]) -> None:
    """One that is for no goal would be ignored in silence."""
    present = {name for members in problem.objects.values() for name in members}
    objects = goal_objects(problem, goals)
    for rule in timing.deadlines:
        if {*rule.of} <= present and not any({*rule.of} <= {*each} for each in objects):
            which = f" has the objects {', '.join(rule.of)}" if objects else " is known"
            raise InputError(
                f"a deadline needs a goal, and no goal{which}. `rrl explain` shows those that "
                "were inferred; `knowledge: goals` in the file of --config sets others"
            )


def _parts(engine: Engine, size: int) -> tuple[Floats, Floats, int]:
    values, first = engine.circuit.values, engine.first_action - size
    return values[FIRST_STATE:first], values[first : engine.first_action], first


def stopped_clock(engine: Engine) -> Clock:
    blocks, goals = np.zeros(0, np.int32), np.zeros((0, 3), np.int32)
    return Clock(*_parts(engine, 0), np.zeros((0, 3)), blocks, goals, np.zeros((0, 4)), True)


def new_clock(
    timing: Timing, simulator: Simulator, blocks: Ints, block_names: Sequence[str],
    objects: Sequence[tuple[str, ...]], given: Ints, achieved: Ints,
) -> Clock:  # fmt: skip
    """The last three have an entry for each goal."""
    goals = np.column_stack((given, achieved, np.full(len(given), ANY_ACTION))).astype(np.int32)
    terms = np.tile((0.0, np.inf, 0.0, 0.0), (len(goals), 1))
    for rule in reversed(timing.deadlines):
        own = np.array([set(rule.of).issubset(each) for each in objects], np.bool_)
        width = rule.within - rule.after if rule.after else np.inf
        terms[own] = rule.within, width, rule.staggered, 0.0
        goals[own, REQUIRED] = block_names.index(rule.action) if rule.action else ANY_ACTION
    parts = _parts(simulator.engine, DUES + len(goals))
    return Clock(*parts, _durations(timing, simulator), blocks, goals, terms, timing.hindsight)


def _durations(timing: Timing, simulator: Simulator) -> Floats:
    durations = np.zeros((simulator.action_count, 3))
    means = {"".join(name.split()): seconds for name, seconds in timing.durations.items()}
    durations[:, SECONDS] = [
        means.get(str(each).replace(" ", ""), means.get(each.name, 1.0)) if means else 1.0
        for each in simulator.names.actions
    ]
    durations[:, NOISE] = timing.noise * durations[:, SECONDS]
    return durations


def predict(clock: Clock) -> None:
    """From now on it goes by predicted durations, rather than drawing them."""
    clock.durations[:, SECONDS] += DEVIATIONS * clock.durations[:, NOISE]
    clock.durations[:, NOISE] = 0

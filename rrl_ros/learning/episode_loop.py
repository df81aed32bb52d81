"""The episode loop (Ng Algorithm 1), which stays in compiled code."""

from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, Longs, Words, below, inlined, kernel, uniform
from rrl_ros.learning.actor_critic.experience import Experience, conclude, record
from rrl_ros.learning.choice import Habit, appraise, choose, list_options
from rrl_ros.learning.dead_ends.caution import begin_episode, note_choice, note_dead_end
from rrl_ros.learning.observation import World, is_open
from rrl_ros.learning.q_function import Estimator, Options
from rrl_ros.learning.q_learning.double_q import Learner, end_episode, learn, take_note
from rrl_ros.learning.q_learning.motivation import (
    Motivation,
    anticipate,
    learn_intrinsic,
    motivate,
    set_out,
)
from rrl_ros.learning.q_learning.mqte import Lookahead, break_ties, remember
from rrl_ros.learning.timed.clock import (
    ELAPSED,
    is_running,
    overdue,
    set_deadlines,
    tick,
    violations,
)
from rrl_ros.rddl.engine import Counter, is_terminal, set_state, step


class Outcomes(NamedTuple):
    """One entry for each episode."""

    seeds: Words
    returns: Floats
    promptness: Floats
    """The mean of the return so far, over the horizon: higher where rewards come sooner."""
    seconds: Floats
    goals: Longs
    steps: Longs
    decisions: Longs
    dead_ends: Longs
    violations: Longs


class Guidance(NamedTuple):
    values: Floats
    """By action; empty if there is no guide."""
    pending: Longs
    """The steps left where the loop waits for the guide, else 0; and the last decision's size."""


@kernel
def _begin(world: World, habit: Habit, options: Options, seed: np.uint64, horizon: int) -> None:
    """An episode's luck follows from its seed alone, so that two policies can meet the same."""
    engine = world.engine
    engine.stream[0], options.stream[0] = seed, ~seed
    set_state(engine, engine.initial_state)
    begin_episode(options.caution, seed)
    wanders = uniform(options.stream) < habit.wandering
    for _ in range(below(options.stream, horizon + 1) if wanders else 0):
        count, is_set = list_options(world, options)
        for option in range(count):
            options.values[option] = 0.0
        step(engine, options.chosen[1, : choose(world, 1.0, 0.0, options, count, is_set)])
        if not is_open(world):
            set_state(engine, engine.initial_state)
    if is_running(world.clock):
        set_deadlines(world.clock, engine)


@inlined
def progress_in(world: World) -> tuple[int, bool]:
    """The goals achieved, and whether the episode is lost."""
    values, achieved = world.engine.circuit.values, 0
    for node in world.goals:
        achieved += values[node] == 1.0
    is_over = values[world.dead_end] == 1.0 or is_terminal(world.engine)
    return achieved, is_over and achieved < len(world.goals)


@inlined
def _pass_time(world: World, actions: Ints, reward: float) -> tuple[float, float]:
    """What is left of a step's reward, and its seconds. A violated goal pays nothing."""
    time = world.clock.time
    began = time[ELAPSED]
    is_late, _ = tick(world.clock, world.engine, actions)
    return min(reward, 0.0) if is_late else reward, time[ELAPSED] - began


@kernel
def play_episodes(
    world: World, estimators: tuple[Estimator, ...], options: Options, habit: Habit, horizon: int,
    outcomes: Outcomes, first: int, guidance: Guidance, experience: Experience | None,
    learners: tuple[Learner, ...] | None, lookahead: Lookahead | None,
    motivation: Motivation | None,
) -> int:  # fmt: skip
    """Stops early, at the episode to go on with, when a learner has features to discover or
    the guide must be asked.

    Numba compiles it only for those of the last four arguments that are not None.
    """
    engine, clock = world.engine, world.clock
    for episode in range(first, len(outcomes.returns)):
        if outcomes.steps[episode] == 0:
            _begin(world, habit, options, outcomes.seeds[episode], horizon)
            if motivation is not None:
                set_out(motivation, world)
        earned, discount, is_pending = 0.0, 1.0, False
        count, is_set, appraised_at = 0, False, -1
        stumbles_until = below(options.stream, horizon // 2 + 1) if habit.stumbling else 0
        for time in range(outcomes.steps[episode], horizon + 1):
            must_decide = is_open(world)
            is_over, size = time == horizon or is_terminal(engine), 0
            changes = engine.counters[Counter.CHANGES.value]
            if not must_decide or (is_over and learners is None):
                count = 0
            elif (
                changes != appraised_at
                or not count
                or learners is not None
                or lookahead is not None
            ):
                (count, is_set), appraised_at = appraise(world, estimators, options), changes
                if motivation is not None:
                    anticipate(motivation, world, options, count)
            if is_pending and (must_decide or is_over):
                is_pending = False
                if experience is not None:
                    conclude(experience, earned, 0.0 if is_over else discount)
                if learners is not None:
                    is_due = learn(learners, estimators, world, options, count, earned, discount)
                    if motivation is not None:
                        is_due |= learn_intrinsic(
                            motivation, learners, world, options, count, discount
                        )
                    if is_due:
                        return episode
            if is_over:
                break
            if must_decide:
                if len(guidance.values):
                    if not guidance.pending[0]:
                        guidance.pending[0] = horizon - time
                        return episode
                    guidance.pending[0] = 0
                    for option in range(count):
                        options.values[option] = guidance.values[options.actions[option]]
                if lookahead is not None:
                    break_ties(lookahead, world, estimators, options, count)
                epsilon = habit.stumbling if time < stumbles_until else habit.epsilon
                if motivation is not None:
                    epsilon *= not motivate(motivation, world, options, count)
                size = choose(world, habit.temperature, epsilon, options, count, is_set)
                note_choice(options.caution, options, count, size)
                if experience is not None:
                    record(experience, world, estimators[0], options, count, size, horizon - time)
                if learners is not None:
                    take_note(learners, estimators, world, options, count)
                if motivation is not None:
                    motivation.action[0] = options.chosen[1, 0]
                    take_note(motivation.learners, motivation.estimators, world, options, count)
                earned, discount, is_pending = 0.0, 1.0, True
                outcomes.decisions[episode] += 1
                guidance.pending[1] = size
            achieved, was_lost = progress_in(world)
            reward = imagined = step(engine, options.chosen[1, :size])
            seconds = 0.0
            if is_running(clock):
                reward, seconds = _pass_time(world, options.chosen[1, :size], reward)
                outcomes.seconds[episode] += seconds * must_decide
            if lookahead is not None:
                remember(lookahead, world, options.chosen[1, :size], imagined, seconds)
            now_achieved, is_lost = progress_in(world)
            if is_lost and not was_lost:
                note_dead_end(options.caution)
            worth = habit.reward_share * (imagined if clock.hindsight else reward)
            worth += habit.goal_bonus * (now_achieved - achieved)
            earned += discount * (worth - habit.dead_end_cost * (is_lost and not was_lost))
            discount *= habit.gamma
            outcomes.returns[episode] += reward
            outcomes.promptness[episode] += reward * (1 - time / horizon)
            outcomes.steps[episode] += 1
        outcomes.goals[episode], outcomes.dead_ends[episode] = progress_in(world)
        outcomes.goals[episode] -= overdue(clock, engine, 0.0)
        outcomes.violations[episode] = violations(clock)
        if learners is not None:
            end_episode(learners)
        if motivation is not None:
            end_episode(motivation.learners)
    return len(outcomes.returns)

"""The episode loop (Ng Algorithm 1), which stays in compiled code."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, Longs, Words, below, inlined, kernel, uniform
from rrl_ros.learning.choice import Habit, appraise, choose, list_options
from rrl_ros.learning.dead_ends.caution import begin_episode, note_choice, note_dead_end
from rrl_ros.learning.natural.experience import Experience, conclude, record
from rrl_ros.learning.observation import Task, World, is_open
from rrl_ros.learning.q_function import Estimator, Manner, Options, new_options
from rrl_ros.learning.td.double_q import Learner, end_episode, learn, take_note
from rrl_ros.learning.td.mqte import Lookahead, break_ties, remember
from rrl_ros.rddl.engine import Counter, is_terminal, set_state, step


class Outcomes(NamedTuple):
    """One entry for each episode."""

    seeds: Words
    returns: Floats
    promptness: Floats
    """The mean of the return so far, over the horizon: higher where rewards come sooner."""
    goals: Longs
    steps: Longs
    decisions: Longs
    dead_ends: Longs


Guide = Callable[[int, Ints, float], Floats]
"""Called before each decision with the steps left, the actions of the last decision (none at the
start of an episode) and the reward since. Gives a value for every action, to choose by.
"""


class _Guidance(NamedTuple):
    values: Floats
    """By action; empty if there is no guide."""
    pending: Longs
    """The steps left where the loop waits for the guide, else 0; and the last decision's size."""


def joined(parts: Iterable[Outcomes]) -> Outcomes:
    return Outcomes(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass
class Player:
    """Plays one task with a Q-function."""

    task: Task
    estimators: tuple[Estimator, ...]
    manner: Manner
    lookahead: Lookahead | None = None
    guide: Guide | None = None

    def __post_init__(self) -> None:
        takes_sets = self.manner.takes_sets and self.task.simulator.takes_sets
        manner = Manner(bool(takes_sets), self.manner.idles)
        self.options = new_options(self.task.world.sight, manner, self.task.caution)

    def appraise(self) -> tuple[Ints, Floats, bool]:
        """The actions that look legal in the simulator's state, their Q-values, and whether a set
        of them is to be chosen.
        """
        count, is_set = appraise(self.task.world, self.estimators, self.options)
        return self.options.actions[:count], self.options.values[:count], is_set

    def choose(self, count: int, is_set: bool) -> Ints:
        """The best of the options that were last appraised."""
        size = choose(self.task.world, 0.0, 0.0, self.options, count, is_set)
        return self.options.chosen[0, :size]

    def play(
        self,
        episodes: int,
        random: np.random.Generator,
        habit: Habit = Habit(),
        *,
        horizon: int | None = None,
        experience: Experience | None = None,
        learners: tuple[Learner, ...] | None = None,
        discover: Callable[[], None] = lambda: None,
    ) -> Outcomes:
        """By default it acts greedily and learns nothing."""
        seeds = random.integers(1 << 64, size=episodes, dtype=np.uint64)
        outcomes = Outcomes(seeds, *np.zeros((2, episodes)), *np.zeros((4, episodes), np.int64))
        world, episode = self.task.world, 0
        horizon = min(horizon or world.engine.horizon, world.engine.horizon)
        size = self.task.simulator.action_count if self.guide else 0
        guidance, told = _Guidance(np.zeros(size), np.zeros(2, np.int64)), np.zeros(episodes)
        while episodes > (episode := _play(
            world, self.estimators, self.options, habit, horizon, outcomes, episode, guidance,
            experience, learners, self.lookahead,
        )):  # fmt: skip
            steps_left, size = guidance.pending.tolist()
            if self.guide and steps_left:
                taken = self.options.chosen[1, : size if outcomes.decisions[episode] else 0].copy()
                reward = outcomes.returns[episode] - told[episode]
                guidance.values[:] = self.guide(steps_left, taken, reward)
                told[episode] = outcomes.returns[episode]
            else:
                discover()
        self.task.simulator.check_defined()
        return outcomes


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


@inlined
def _progress(world: World) -> tuple[int, bool]:
    """The goals achieved, and whether the episode is lost."""
    values, achieved = world.engine.circuit.values, 0
    for node in world.goals:
        achieved += values[node] == 1.0
    is_over = values[world.dead_end] == 1.0 or is_terminal(world.engine)
    return achieved, is_over and achieved < len(world.goals)


@kernel
def _play(
    world: World, estimators: tuple[Estimator, ...], options: Options, habit: Habit, horizon: int,
    outcomes: Outcomes, first: int, guidance: _Guidance, experience: Experience | None,
    learners: tuple[Learner, ...] | None, lookahead: Lookahead | None,
) -> int:  # fmt: skip
    """Stops early, at the episode to go on with, when a learner has features to discover or
    the guide must be asked.

    Numba compiles it only for those of the last three arguments that are not None.
    """
    engine = world.engine
    for episode in range(first, len(outcomes.returns)):
        if outcomes.steps[episode] == 0:
            _begin(world, habit, options, outcomes.seeds[episode], horizon)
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
            if is_pending and (must_decide or is_over):
                is_pending = False
                if experience is not None:
                    conclude(experience, earned, 0.0 if is_over else discount)
                if learners is not None:  # noqa: SIM102 (Numba prunes plain tests only)
                    if learn(learners, estimators, world, options, count, earned, discount):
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
                size = choose(world, habit.temperature, epsilon, options, count, is_set)
                note_choice(options.caution, options, count, size)
                if experience is not None:
                    record(experience, world, estimators[0], options, count, size, horizon - time)
                if learners is not None:
                    take_note(learners, estimators, world, options, count)
                earned, discount, is_pending = 0.0, 1.0, True
                outcomes.decisions[episode] += 1
                guidance.pending[1] = size
            achieved, was_lost = _progress(world)
            reward = step(engine, options.chosen[1, :size])
            if lookahead is not None:
                remember(lookahead, world, options.chosen[1, :size], reward)
            now_achieved, is_lost = _progress(world)
            if is_lost and not was_lost:
                note_dead_end(options.caution)
            worth = habit.reward_share * reward + habit.goal_bonus * (now_achieved - achieved)
            earned += discount * (worth - habit.dead_end_cost * (is_lost and not was_lost))
            discount *= habit.gamma
            outcomes.returns[episode] += reward
            outcomes.promptness[episode] += reward * (1 - time / horizon)
            outcomes.steps[episode] += 1
        outcomes.goals[episode], outcomes.dead_ends[episode] = _progress(world)
        if learners is not None:
            end_episode(learners)
    return len(outcomes.returns)

"""The episode loop (Ng Algorithm 1), which never leaves compiled code."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, Longs, below, inlined, kernel, uniform
from rrl_ros.learning.discovery import Candidates, credit, find_candidates
from rrl_ros.learning.double_q import (
    Learner,
    Rates,
    cut_traces,
    end_episode,
    new_learner,
    td_error,
    update,
)
from rrl_ros.learning.features import FeatureTable
from rrl_ros.learning.observation import Task, View, observe
from rrl_ros.learning.q_function import Options, active_features, evaluate, greedy, new_options
from rrl_ros.rddl.engine import NOOP, Engine, is_terminal, legal_actions, set_state, step


class Outcomes(NamedTuple):
    """One entry for each episode."""

    returns: Floats
    goals: Longs
    steps: Longs


@dataclass
class Player:
    """Plays one task with a Q-function."""

    task: Task
    table: FeatureTable
    weights: Floats

    def __post_init__(self) -> None:
        self.options = new_options(self.task.view, self.table)

    def appraise(self) -> tuple[Ints, Floats]:
        """The actions that look legal in the simulator's state, and their Q-values."""
        engine, view = self.task.simulator.engine, self.task.view
        count = _appraise(engine, view, self.table, self.weights, self.options)
        return self.options.actions[:count], self.options.values[:count]

    def play(
        self,
        episodes: int,
        rates: Rates = Rates(),  # noqa: B008 (immutable)
        learner: Learner | None = None,
        candidates: Candidates | None = None,
    ) -> Outcomes:
        """With no rates, it acts greedily and learns nothing."""
        simulator, view, goals = self.task
        outcomes = Outcomes(np.zeros(episodes), *np.zeros((2, episodes), np.int64))
        _play(
            simulator.engine, view, goals, self.table, self.weights, self.options, rates,
            learner or _NO_LEARNER, candidates or _NO_CANDIDATES, outcomes,
        )  # fmt: skip
        simulator.check_defined()
        return outcomes


# Of the same types as the real ones, so that one compiled loop serves both uses.
_NO_LEARNER = new_learner(np.zeros(0))
_NO_CANDIDATES = Candidates(
    np.zeros((0, 0, 0), np.bool_),
    *np.zeros((2, 0, 0, 0), np.float32),
    *np.zeros((2, 0), np.int32),
)


@kernel
def _appraise(
    engine: Engine, view: View, table: FeatureTable, weights: Floats, options: Options
) -> int:
    observe(view, engine.circuit.values)
    count = legal_actions(engine, engine.visible_rules, options.actions)
    if count == 0:
        options.actions[0], count = NOOP, 1
    evaluate(table, weights, view, options, count)
    return count


@kernel
def _play(
    engine: Engine, view: View, goals: Ints, table: FeatureTable, weights: Floats,
    options: Options, rates: Rates, learner: Learner, candidates: Candidates, outcomes: Outcomes,
) -> None:  # fmt: skip
    for episode in range(len(outcomes.returns)):
        set_state(engine, engine.initial_state)
        taken, watched, regret, reward = learner.taken[:0], 0, 0.0, 0.0
        for time in range(engine.horizon + 1):
            count = _appraise(engine, view, table, weights, options)
            chosen = best = greedy(options.values, count, engine.stream)
            if len(taken):
                # The horizon is no part of the state, so only a terminal state has no future.
                size = (
                    0
                    if is_terminal(engine)
                    else active_features(table, view, options, best, learner.greedy)
                )
                error = td_error(learner, rates, taken, regret, reward, learner.greedy[:size])
                update(learner, rates, taken, error)
                credit(candidates, watched, error)
            if time == engine.horizon or is_terminal(engine):
                break
            if rates.alpha:
                chosen = _explore(best, count, rates, engine)
                regret = options.values[best] - options.values[chosen]
                if regret > 0.0:
                    cut_traces(learner)
                taken = learner.taken[
                    : active_features(table, view, options, chosen, learner.taken)
                ]
                watched = 0
                if uniform(engine.stream) < rates.discovery_sampling:
                    watched = find_candidates(candidates, table, view, options, chosen, taken)
            reward = step(engine, options.actions[chosen : chosen + 1])
            outcomes.returns[episode] += reward
            outcomes.steps[episode] += 1
        if rates.alpha:
            end_episode(learner)
        for node in goals:
            outcomes.goals[episode] += engine.circuit.values[node] == 1.0


@inlined
def _explore(best: int, count: int, rates: Rates, engine: Engine) -> int:
    return below(engine.stream, count) if uniform(engine.stream) < rates.epsilon else best

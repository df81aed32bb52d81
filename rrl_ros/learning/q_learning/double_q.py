"""Double Q(λ) with replacing traces (Ng Eq. 2.16, 2.18 and 2.29), a step at a time."""

from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, inlined, kernel
from rrl_ros.learning.choice import TIE, greedy
from rrl_ros.learning.observation import World
from rrl_ros.learning.q_function import Estimator, Options, is_active, row_of
from rrl_ros.learning.q_learning.candidates import Candidates, credit, find_candidates

_FADED = 1e-4


class Learner(NamedTuple):
    """Arrays run over the flattened weights. A list of features starts with its length."""

    weights: Floats
    target_weights: Floats
    traces: Floats
    traced: Ints
    """The features whose trace is not zero."""
    taken: Ints
    best: Ints
    """The active features of the action last taken, and of the best one now."""
    candidates: Candidates
    error: Floats
    """The last TD error."""
    alpha: float = 0.0
    trace_decay: float = 0.0


def new_learner(weights: Floats, candidates: Candidates) -> Learner:
    """It updates `weights` in place."""
    traced, taken, best = np.zeros((3, weights.size + 1), np.int32)
    flat = weights.reshape(-1)
    traces, error = np.zeros(weights.size), np.zeros(1)
    return Learner(flat, flat.copy(), traces, traced, taken, best, candidates, error)


@inlined
def _total(weights: Floats, features: Ints) -> float:
    value = 0.0
    for feature in features:
        value += weights[np.uint32(feature)]
    return value


@inlined
def td_error(learner: Learner, taken: Ints, reward: float, discount: float, best: Ints) -> float:
    """The target weights value the action that the current weights choose."""
    return reward + discount * _total(learner.target_weights, best) - _total(learner.weights, taken)


@inlined
def update(learner: Learner, taken: Ints, error: float, discount: float) -> None:
    traces, traced = learner.traces, learner.traced
    for feature in taken:
        if traces[feature] == 0.0:
            traced[0] += 1
            traced[traced[0]] = feature
        traces[feature] = 1.0
    step, kept = learner.alpha * error / len(taken), 0
    for place in range(1, traced[0] + 1):
        feature = np.uint32(traced[place])
        learner.weights[feature] += step * traces[feature]
        traces[feature] *= discount * learner.trace_decay
        if traces[feature] < _FADED:
            traces[feature] = 0.0
        else:
            kept += 1
            traced[kept] = feature
    traced[0] = kept


@inlined
def _cut_traces(learner: Learner) -> None:
    for feature in learner.traced[1 : learner.traced[0] + 1]:
        learner.traces[feature] = 0.0
    learner.traced[0] = 0


@inlined
def _list_active(
    estimator: Estimator, world: World, options: Options, option: int, found: Ints
) -> None:
    action, count = options.actions[option], 0
    first = row_of(estimator, world.sight, action) * estimator.weights.shape[1]
    for feature in range(estimator.table.counts[world.sight.blocks[action]]):
        found[np.uint32(count + 1)] = first + feature
        count += is_active(estimator, options, option, feature)
    found[0] = count


@kernel
def take_note(
    learners: tuple[Learner, ...], estimators: tuple[Estimator, ...], world: World,
    options: Options, count: int,
) -> None:  # fmt: skip
    """Before a step. Traces end at an action that the approximation would not have chosen."""
    option = options.chosen[0, 0]
    for member in range(len(learners)):
        learner, estimator = learners[member], estimators[member]
        if learner.alpha:
            for other in range(count):
                if estimator.values[other] > estimator.values[option] + TIE:
                    _cut_traces(learner)
            _list_active(estimator, world, options, option, learner.taken)
            find_candidates(learner.candidates, estimator, world.sight, options, option)


@kernel
def learn(
    learners: tuple[Learner, ...], estimators: tuple[Estimator, ...], world: World,
    options: Options, count: int, reward: float, discount: float,
) -> bool:  # fmt: skip
    """After a step (Algorithm 4). With no options there is no future.

    Says whether a candidate feature has become relevant.
    """
    is_due = False
    for member in range(len(learners)):
        learner, estimator = learners[member], estimators[member]
        if learner.alpha:
            learner.best[0] = 0
            if count:
                option = greedy(estimator.values, count, options.stream)
                _list_active(estimator, world, options, option, learner.best)
            taken = learner.taken[1 : learner.taken[0] + 1]
            learner.error[0] = error = td_error(
                learner, taken, reward, discount, learner.best[1 : learner.best[0] + 1]
            )
            update(learner, taken, error, discount)
            is_due |= credit(learner.candidates, error)
    return is_due


@kernel
def end_episode(learners: tuple[Learner, ...]) -> None:
    for learner in learners:
        _cut_traces(learner)
        for feature in range(len(learner.weights)):
            learner.target_weights[feature] = learner.weights[feature]

"""Double Q(λ) with replacing traces (Ng Eq. 2.16, 2.18 and 2.29), a step at a time."""

from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, inlined

_FADED = 1e-4


class Learner(NamedTuple):
    """Arrays run over the flattened weights."""

    weights: Floats
    target_weights: Floats
    traces: Floats
    traced: Ints
    """The features whose trace is not zero; `traced[0]` is their number."""
    taken: Ints
    greedy: Ints
    """The true features of the action last taken, and of the best one now."""


class Rates(NamedTuple):
    alpha: float = 0.0
    epsilon: float = 0.0
    gamma: float = 0.0
    trace_decay: float = 0.0
    action_gap: float = 0.0
    discovery_sampling: float = 0.0


def new_learner(weights: Floats) -> Learner:
    """It updates `weights` in place."""
    indices = (np.zeros(weights.size + 1, np.int32) for _ in range(3))
    return Learner(weights.reshape(-1), weights.flatten(), np.zeros(weights.size), *indices)


@inlined
def total(weights: Floats, features: Ints) -> float:
    value = 0.0
    for feature in features:
        value += weights[np.uint32(feature)]
    return value


@inlined
def td_error(
    learner: Learner, rates: Rates, taken: Ints, regret: float, reward: float, greedy: Ints
) -> float:
    """The target weights value the action that the current weights choose.

    `regret` is how far the action taken was behind the best. Taking a share of it off the target
    (advantage learning, Bellemare et al. 2016) keeps the best action, and widens its lead past
    the errors that coarse features make.
    """
    target = reward + rates.gamma * total(learner.target_weights, greedy)
    return target - rates.action_gap * regret - total(learner.weights, taken)


@inlined
def update(learner: Learner, rates: Rates, taken: Ints, error: float) -> None:
    traces, traced = learner.traces, learner.traced
    for feature in taken:
        if traces[feature] == 0.0:
            traced[0] += 1
            traced[traced[0]] = feature
        traces[feature] = 1.0
    step, kept = rates.alpha * error / len(taken), 0
    for place in range(1, traced[0] + 1):
        feature = np.uint32(traced[place])
        learner.weights[feature] += step * traces[feature]
        traces[feature] *= rates.gamma * rates.trace_decay
        if traces[feature] < _FADED:
            traces[feature] = 0.0
        else:
            kept += 1
            traced[kept] = feature
    traced[0] = kept


@inlined
def cut_traces(learner: Learner) -> None:
    for place in range(1, learner.traced[0] + 1):
        learner.traces[learner.traced[place]] = 0.0
    learner.traced[0] = 0


@inlined
def end_episode(learner: Learner) -> None:
    cut_traces(learner)
    for feature in range(len(learner.weights)):
        learner.target_weights[feature] = learner.weights[feature]

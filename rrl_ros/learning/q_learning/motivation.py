"""Exploring by intrinsic rewards, which have an approximation of their own (Ng Eq. 4.7)."""

from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Longs, Words, inlined, kernel
from rrl_ros.learning.choice import greedy
from rrl_ros.learning.observation import World
from rrl_ros.learning.q_function import Estimator, Options, estimate
from rrl_ros.learning.q_learning.double_q import Learner, learn
from rrl_ros.learning.q_learning.intrinsic import (
    History,
    Reward,
    dowham,
    new_history,
    note_goal,
    note_step,
    novelty,
    open_episode,
    step_of,
    t2g,
)
from rrl_ros.learning.settings import Intrinsic
from rrl_ros.learning.tally import add_one, count_of
from rrl_ros.logic.concept_table import refresh
from rrl_ros.model_learning.likelihood import digest_of


class Motivation(NamedTuple):
    estimators: tuple[Estimator]
    learners: tuple[Learner]
    """Of the mean of the intrinsic rewards. With none to learn, its α is 0."""
    mix: Floats
    """Each reward's share in that mean."""
    counts: bool
    """Whether COUNT is looked up in its table as well."""
    beta: float
    kappa: float
    is_greedy_first: bool
    history: History
    state: Words
    action: Longs
    """Of the last decision."""


def new_motivation(
    world: World, estimator: Estimator, learner: Learner, settings: Intrinsic, longest: int
) -> Motivation:
    mix = np.array([float(each.name.lower() in settings.rewards) for each in Reward])
    history = new_history(len(world.sight.blocks), len(world.goals), settings.trajectories, longest)
    return Motivation(
        (estimator,), (learner,), mix / max(mix.sum(), 1), "count" in settings.rewards,
        settings.beta, settings.kappa, settings.policy == "greedy_epsilon_greedy", history,
        np.zeros(1, np.uint64), np.zeros(1, np.int64),
    )  # fmt: skip


@kernel
def set_out(motivation: Motivation, world: World) -> None:
    open_episode(motivation.history, world, digest_of(world.clock.facts))


@inlined
def anticipate(motivation: Motivation, world: World, options: Options, count: int) -> None:
    """Call once the options have been appraised."""
    if motivation.learners[0].alpha:
        refresh(motivation.estimators[0].concepts, world.engine.circuit.values)
        estimate(motivation.estimators[0], world.sight, options, count)


@kernel
def motivate(motivation: Motivation, world: World, options: Options, count: int) -> bool:
    """Adds each option's bonus to its value. Says whether the greedy-ε-greedy policy has settled
    on one, which is then worth more than any other.
    """
    motivation.state[0] = state = digest_of(world.clock.facts)
    history, bonuses = motivation.history, options.chances
    for option in range(count):
        bonuses[option] = motivation.estimators[0].values[option]
        if motivation.counts:
            bonuses[option] += novelty(history, step_of(state, options.actions[option]), 1)
        options.values[option] += motivation.beta * bonuses[option]
    if not motivation.is_greedy_first:
        return False
    best = greedy(options.values, count, options.stream)
    step = step_of(state, options.actions[best])
    if not motivation.beta * bonuses[best] or count_of(history.visits, step):
        return False
    add_one(history.visits, step)
    options.values[best] = np.inf
    return True


@kernel
def learn_intrinsic(
    motivation: Motivation, extrinsic: tuple[Learner, ...], world: World, options: Options,
    count: int, discount: float,
) -> bool:  # fmt: skip
    """As `learn`, once the extrinsic learners have."""
    history, mix, action = motivation.history, motivation.mix, motivation.action[0]
    before, after = motivation.state[0], digest_of(world.clock.facts)
    note_step(history, before, action, after)
    reward = mix[Reward.COUNT_APPROXIMATED.value] * novelty(history, step_of(before, action), 0)
    for learner in extrinsic:
        reward += mix[Reward.TDE.value] * abs(learner.error[0]) / len(extrinsic)
    if mix[Reward.DOWHAM.value] and before != after:
        reward += mix[Reward.DOWHAM.value] * dowham(history, action, after, motivation.kappa)
    if mix[Reward.T2G.value]:
        for goal, node in enumerate(world.goals):
            note_goal(history, goal, world.engine.circuit.values[node] == 1.0)
        reward += mix[Reward.T2G.value] * t2g(history, step_of(before, action))
    learners, estimators = motivation.learners, motivation.estimators
    return learn(learners, estimators, world, options, count, reward, discount)

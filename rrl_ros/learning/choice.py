"""Chooses among valued options: one action, or a set where the problem allows several at once."""

from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Words, below, inlined, kernel, uniform
from rrl_ros.learning.dead_ends.caution import is_forbidden, screen
from rrl_ros.learning.observation import World
from rrl_ros.learning.q_function import Estimator, Options, evaluate
from rrl_ros.learning.rule_lists.ranking import rank
from rrl_ros.rddl.engine import NOOP, guarded_actions, legal_actions
from rrl_ros.rddl.joint_actions import Status, best, marginals, sample, weigh
from rrl_ros.rddl.random_actions import refresh_for_state

TIE = 1e-9
_LONGEST_ODDS = 25.0
_LAST_RESORT = -1e9


class Habit(NamedTuple):
    """How to act, and what a step is worth to a learner. The default is greedy."""

    temperature: float = 0.0
    epsilon: float = 0.0
    wandering: float = 0.0
    """The share of episodes that begin where a random walk ends."""
    stumbling: float = 0.0
    """ε for the first part of an episode, of random length."""
    gamma: float = 1.0
    reward_share: float = 1.0
    goal_bonus: float = 0.0
    """For achieving a goal; undoing one costs as much."""
    dead_end_cost: float = 0.0


@kernel
def list_options(world: World, options: Options) -> tuple[int, bool]:
    """How many there are, and whether to choose a set. If so, the first does nothing."""
    count, is_set = _list_legal(world, options)
    return screen(options.caution, world, options, count, is_set), is_set


@inlined
def _list_legal(world: World, options: Options) -> tuple[int, bool]:
    engine = world.engine
    if options.manner.takes_sets and refresh_for_state(engine, world.diagram) == Status.READY:
        options.actions[0] = NOOP
        skip = 1 if engine.circuit.values[engine.visible_rules.guards[NOOP]] != 1.0 else 0
        return skip + guarded_actions(engine, engine.visible_rules, options.actions[skip:]), True
    count = legal_actions(engine, engine.visible_rules, options.actions)
    if count == 0:
        options.actions[0] = NOOP
    elif count > 1 and options.actions[0] == NOOP and not options.manner.idles:
        count -= 1
        for option in range(count):
            options.actions[option] = options.actions[option + 1]
    return max(count, 1), False


@kernel
def appraise(world: World, estimators: tuple[Estimator, ...], options: Options) -> tuple[int, bool]:
    """As `list_options`, and fills in their Q-values, or their ranks by a rule list."""
    count, is_set = list_options(world, options)
    inputs = world.engine.circuit.values
    if not rank(options.ranking, inputs, options.actions[:count], options.values):
        evaluate(estimators, world.sight, inputs, options, count)
    return count, is_set


@kernel
def greedy(values: Floats, count: int, stream: Words) -> int:
    """The best option; each of several equal ones is as likely."""
    chosen, ties = 0, 1
    for option in range(1, count):
        if values[option] > values[chosen] + TIE:
            chosen, ties = option, 1
        elif values[option] >= values[chosen] - TIE:
            ties += 1
            if below(stream, ties) == 0:
                chosen = option
    return chosen


@kernel
def choose(
    world: World, temperature: float, epsilon: float, options: Options, count: int, is_set: bool
) -> int:
    """Fills in `options.chosen` and says how far; with a temperature, the chances too."""
    stream = options.stream
    if is_set:
        return _choose_set(world, temperature, options, count, stream)
    option = greedy(options.values, count, stream)
    if temperature:
        option = _draw(options, count, options.values[option], temperature, epsilon)
    elif epsilon and uniform(stream) < epsilon:
        option = below(stream, count)
    options.chosen[0, 0], options.chosen[1, 0] = option, options.actions[option]
    return 1


@inlined
def _draw(options: Options, count: int, top: float, temperature: float, epsilon: float) -> int:
    chances, total = options.chances, 0.0
    for option in range(count):
        chances[option] = np.exp((options.values[option] - top) / temperature)
        total += chances[option]
    left, drawn = uniform(options.stream), 0
    for option in range(count):
        chances[option] = (1 - epsilon) * chances[option] / total + epsilon / count
        drawn = option if left >= 0 else drawn
        left -= chances[option]
    return drawn


@inlined
def _choose_set(
    world: World, temperature: float, options: Options, count: int, stream: Words
) -> int:
    """A set is worth the sum of its actions' leads over doing nothing."""
    scores, found = options.scores, options.chosen[1]
    for option in range(1, count):
        lead = options.values[option] - options.values[0]
        if is_forbidden(options.caution, options.actions[option]):
            lead = _LAST_RESORT
        if temperature:
            lead = np.exp(min(max(lead / temperature, -_LONGEST_ODDS), _LONGEST_ODDS))
        else:
            lead -= TIE * (1 + uniform(stream))
        scores[options.actions[option]] = lead
    if temperature:
        weigh(world.diagram, scores)
        size = sample(world.diagram, stream, found)
        marginals(world.diagram, scores)
        for option in range(count):
            options.chances[option] = scores[options.actions[option]] if option else 0.0
    else:
        size = best(world.diagram, scores, found)
    for place in range(size):
        options.chosen[0, place] = np.searchsorted(options.actions[:count], found[place])
    return size

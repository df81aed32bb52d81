"""The model-free intrinsic rewards (Ng §4.4.2), and the statistics that they come from."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Flags, Floats, Ints, Longs, Words, inlined, scramble
from rrl_ros.learning.observation import World
from rrl_ros.learning.tally import Tally, add_one, count_of, new_tally

_STEPS, _STATES_OF_AN_EPISODE = 1 << 18, 1 << 13


class Reward(IntEnum):
    """Those that an approximation learns."""

    COUNT_APPROXIMATED = 0
    TDE = 1
    DOWHAM = 2
    T2G = 3


class History(NamedTuple):
    """Of one problem. A *step* is a digest of a state and an action."""

    steps: Tally
    effects: Floats
    """By action, how often it was taken, and how often that changed the state."""
    routes: Words
    route_lengths: Ints
    """By goal, the shortest trails that have achieved it."""
    visits: Tally
    """This and the rest are of the present episode."""
    trail: Words
    """The states and steps so far, without loops."""
    trail_length: Longs
    achieved: Flags


def new_history(actions: int, goals: int, routes: int, longest: int) -> History:
    """No episode may have more than `longest` steps."""
    return History(
        steps=new_tally(_STEPS),
        effects=np.zeros((actions, 2)),
        routes=np.zeros((goals, routes, longest), np.uint64),
        route_lengths=np.zeros((goals, routes), np.int32),
        visits=new_tally(_STATES_OF_AN_EPISODE),
        trail=np.zeros((2, longest), np.uint64),
        trail_length=np.zeros(1, np.int64),
        achieved=np.zeros(goals, np.bool_),
    )


@inlined
def step_of(state: np.uint64, action: int) -> np.uint64:
    return scramble(state + np.uint64(action))


@inlined
def open_episode(history: History, world: World, state: np.uint64) -> None:
    for place in range(len(history.visits.counts)):
        history.visits.counts[place] = 0
    add_one(history.visits, state)
    history.trail_length[0] = 0
    for goal, node in enumerate(world.goals):
        history.achieved[goal] = world.engine.circuit.values[node] == 1.0


@inlined
def note_step(history: History, before: np.uint64, action: int, after: np.uint64) -> None:
    add_one(history.steps, step_of(before, action))
    add_one(history.visits, after)
    history.effects[action, 0] += 1
    history.effects[action, 1] += before != after
    length = history.trail_length[0]
    history.trail[0, length], history.trail[1, length] = before, step_of(before, action)
    history.trail_length[0] = length + 1
    for place in range(length + 1):
        if history.trail[0, place] == after:
            history.trail_length[0] = place


@inlined
def note_goal(history: History, goal: int, is_achieved: bool) -> None:
    """A trail that has just achieved it replaces the longest route, if it is new and shorter."""
    is_news = is_achieved and not history.achieved[goal]
    history.achieved[goal] = is_achieved
    if not is_news:
        return
    lengths, length, worst = history.route_lengths[goal], history.trail_length[0], 0
    for route in range(len(lengths)):
        is_same = lengths[route] == length
        for place in range(length):
            is_same &= history.routes[goal, route, place] == history.trail[1, place]
        if is_same:
            return
        if lengths[worst] and not 0 < lengths[route] <= lengths[worst]:
            worst = route
    if not 0 < lengths[worst] <= length:
        lengths[worst] = length
        for place in range(length):
            history.routes[goal, worst, place] = history.trail[1, place]


@inlined
def novelty(history: History, step: np.uint64, tries_to_come: int) -> float:
    """COUNT: 1 / N(s, a)."""
    return 1 / (count_of(history.steps, step) + tries_to_come)


@inlined
def dowham(history: History, action: int, after: np.uint64, kappa: float) -> float:
    """Eq. 4.8 and 4.9, for a step that changed the state."""
    idle_share = 1 - history.effects[action, 1] / history.effects[action, 0]
    return (kappa**idle_share - 1) / (kappa - 1) / np.sqrt(count_of(history.visits, after))


@inlined
def t2g(history: History, step: np.uint64) -> float:
    """Eq. 4.10."""
    total = 0.0
    for goal in range(len(history.routes)):
        for route, length in enumerate(history.route_lengths[goal]):
            for place in range(length):
                if history.routes[goal, route, place] == step:
                    total += (place + 1) / length
    return total

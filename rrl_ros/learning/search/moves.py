"""What a search may do in a state: each action on offer, or some of the legal sets of them."""

from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, Words, inlined, kernel
from rrl_ros.learning.choice import appraise, choose, list_options
from rrl_ros.learning.q_function import Estimator, Options
from rrl_ros.learning.search.sandbox import Sandbox, advance, name_of

_DECISIVE = 1e9
"""A lead that no sum of Q-values outweighs."""
_RANDOM_SETS = 16
_MEAN_SET_LIMIT = 32


class Moves(NamedTuple):
    """Move m takes `actions[starts[m]:starts[m + 1]]`."""

    starts: Ints
    actions: Ints
    priors: Floats
    """Its Q-value."""
    names: Words
    values: Floats
    """Working memory, by option."""


@inlined
def most_moves(sandbox: Sandbox) -> int:
    """In one state."""
    return len(sandbox.barred) + _RANDOM_SETS + 1


def new_moves(sandbox: Sandbox, capacity: int) -> Moves:
    room = capacity * min(sandbox.world.engine.concurrency, len(sandbox.barred), _MEAN_SET_LIMIT)
    return Moves(
        np.zeros(capacity + 1, np.int32), np.zeros(room, np.int32), np.zeros(capacity),
        np.zeros(capacity, np.uint64), np.zeros(len(sandbox.options.values)),
    )  # fmt: skip


@inlined
def make(sandbox: Sandbox, moves: Moves, move: int) -> float:
    return advance(sandbox, moves.actions[moves.starts[move] : moves.starts[move + 1]])


@kernel
def offer(sandbox: Sandbox, estimators: tuple[Estimator, ...], informed: bool) -> tuple[int, bool]:
    """As `appraise`, with barred actions last. Unless `informed`, all others are worth 0."""
    world, options = sandbox.world, sandbox.options
    count, is_set = (
        appraise(world, estimators, options) if informed else list_options(world, options)
    )
    for option in range(count):
        value = options.values[option] if informed else 0.0
        options.values[option] = value - _DECISIVE * sandbox.barred[options.actions[option]]
    return count, is_set


@inlined
def worth(options: Options, values: Floats, size: int) -> float:
    """The Q-value of what was last chosen. In a set, each action adds its lead."""
    total = values[0]
    for place in range(size):
        total += values[options.chosen[0, place]] - values[0]
    return total


@kernel
def list_moves(
    sandbox: Sandbox, estimators: tuple[Estimator, ...], moves: Moves, first: int
) -> int:
    """Fill `moves` from `first` on, as far as there is room, and say where they end.

    The policy's own comes first. Sets are too many to list, so the others are the best set with
    each action put in or left out, the least that can be done, and a few at random.
    """
    world, options = sandbox.world, sandbox.options
    count, is_set = offer(sandbox, estimators, True)
    for option in range(count):
        moves.values[option] = options.values[option]
    size = choose(world, 0.0, 0.0, options, count, is_set)
    stop = _add(sandbox, moves, first, first, size, is_set)
    if stop == first:
        return stop
    own = options.chosen[0, 0]
    for changed in range(count + _RANDOM_SETS * is_set):
        if is_set:
            size = _vary(sandbox, moves, first, changed, count)
        else:
            options.chosen[0, 0], options.chosen[1, 0] = changed, options.actions[changed]
        if is_set or changed != own:
            stop = _add(sandbox, moves, first, stop, size, is_set)
    return stop


@inlined
def _vary(sandbox: Sandbox, moves: Moves, own: int, changed: int, count: int) -> int:
    options, is_random = sandbox.options, changed >= count
    for option in range(count):
        is_barred = sandbox.barred[options.actions[option]]
        options.values[option] = 0.0 if is_random and not is_barred else moves.values[option]
    if not is_random:
        push = _DECISIVE
        for action in moves.actions[moves.starts[own] : moves.starts[own + 1]]:
            push = -_DECISIVE if action == options.actions[changed] else push
        options.values[changed] += push
    return choose(sandbox.world, 1.0 if is_random else 0.0, 0.0, options, count, True)


@inlined
def _add(sandbox: Sandbox, moves: Moves, first: int, stop: int, size: int, is_set: bool) -> int:
    """Append what was last chosen, unless it is barred or there already."""
    chosen, start = sandbox.options.chosen[1, :size], moves.starts[stop]
    name = name_of(chosen)
    if stop == len(moves.priors) or start + size > len(moves.actions):
        return stop
    for other in range(first, stop if is_set else first):
        if moves.names[other] == name:
            return stop
    for place in range(size):
        if sandbox.barred[chosen[place]]:
            return stop
        moves.actions[start + place] = chosen[place]
    moves.starts[stop + 1], moves.names[stop] = start + size, name
    moves.priors[stop] = worth(sandbox.options, moves.values, size)
    return stop + 1

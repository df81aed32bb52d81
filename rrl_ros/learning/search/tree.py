"""UCT (Ng §2.4.2), with the Q-function mixed in at the root and at the leaves (§4.3.2)."""

from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, Longs, Words, below, inlined, kernel, scramble
from rrl_ros.learning.observation import is_open
from rrl_ros.learning.q_function import Estimator
from rrl_ros.learning.search.moves import Moves, list_moves, make, new_moves
from rrl_ros.learning.search.rollouts import roll_out
from rrl_ros.learning.search.sandbox import Sandbox, state_digest
from rrl_ros.rddl.engine import Engine, set_state

_NODE_LIMIT = 1 << 18
_MOVE_LIMIT = 1 << 21


class Tree(NamedTuple):
    """A node is a state with its steps left, so paths that meet share it, and a later decision
    finds what was learned about its state.
    """

    keys: Words
    """A hash table, whose places are the nodes. 0 is an empty place."""
    spans: Ints
    """Where each node's moves start and stop. They are listed at its second visit."""
    sizes: Longs
    """The nodes and the moves in use."""
    moves: Moves
    visits: Ints
    totals: Floats
    """N and W of each move."""
    spread: Floats
    widest: Floats
    """The spread of the returns at the root, and the greatest that it has been."""
    path: Ints
    rewards: Floats
    """The moves of a trial, and what each earned."""


class Blend(NamedTuple):
    exploration: float
    rollout_length: int
    leaf_mix: float


def new_tree(sandbox: Sandbox) -> Tree:
    horizon = sandbox.world.engine.horizon
    return Tree(
        np.zeros(2 * _NODE_LIMIT, np.uint64), np.zeros((2 * _NODE_LIMIT, 2), np.int32),
        np.zeros(2, np.int64), new_moves(sandbox, _MOVE_LIMIT),
        np.zeros(_MOVE_LIMIT, np.int32), np.zeros(_MOVE_LIMIT), np.zeros(3), np.zeros(1),
        np.zeros(horizon, np.int32), np.zeros(horizon),
    )  # fmt: skip


def clear(tree: Tree) -> None:
    if tree.sizes[0]:
        tree.keys[:], tree.sizes[:] = 0, 0


def is_crowded(tree: Tree) -> bool:
    nodes, moves = tree.sizes
    actions = tree.moves.starts[moves] / len(tree.moves.actions)
    return bool(max(nodes / _NODE_LIMIT, moves / _MOVE_LIMIT, actions) > 0.5)


@inlined
def place_of(key: np.uint64, keys: Words) -> int:
    """Where a hash table has an odd key, or else room for it. Its size is a power of two."""
    place: int = np.int64(key >> np.uint64(1)) & (len(keys) - 1)  # type: ignore[assignment]
    while keys[place] and keys[place] != key:
        place = (place + 1) & (len(keys) - 1)
    return place


@inlined
def note_return(spread: Floats, value: float) -> None:
    """`spread` holds the number, the mean and the summed squared deviation of some returns."""
    spread[0] += 1
    deviation = value - spread[1]
    spread[1] += deviation / spread[0]
    spread[2] += deviation * (value - spread[1])


@inlined
def spread_of(spread: Floats) -> float:
    return np.sqrt(spread[2] / spread[0]) if spread[2] else 1.0


@inlined
def _find(tree: Tree, engine: Engine, steps_left: int) -> tuple[int, bool]:
    """The node of the engine's state, and whether it was there. If not, it is added where there is
    room.
    """
    key = scramble(state_digest(engine) + np.uint64(steps_left)) | np.uint64(1)
    node = place_of(key, tree.keys)
    is_known = tree.keys[node] == key
    if not is_known and tree.sizes[0] < _NODE_LIMIT:
        tree.keys[node], tree.spans[node, 0], tree.spans[node, 1] = key, 0, 0
        tree.sizes[0] += 1
    return node, is_known


@kernel
def _expand(sandbox: Sandbox, estimators: tuple[Estimator, ...], tree: Tree, node: int) -> None:
    first = tree.sizes[1]
    tree.sizes[1] = stop = list_moves(sandbox, estimators, tree.moves, first)
    tree.spans[node, 0], tree.spans[node, 1] = first, stop
    for move in range(first, stop):
        tree.visits[move], tree.totals[move] = 0, 0.0


@kernel
def plant(sandbox: Sandbox, estimators: tuple[Estimator, ...], tree: Tree, steps_left: int) -> int:
    """The node of the sandbox's state, with its moves."""
    node, _ = _find(tree, sandbox.world.engine, steps_left)
    if tree.spans[node, 1] == 0:
        _expand(sandbox, estimators, tree, node)
    return node


@inlined
def _select(tree: Tree, node: int, scale: float, stream: Words) -> int:
    """An untried move at random, or else by Equation 2.19 with its bonus in units of `scale`."""
    first, stop = tree.spans[node, 0], tree.spans[node, 1]
    visits, untried, chosen, top = 0, 0, first, -np.inf
    for move in range(first, stop):
        visits += tree.visits[move]
        if tree.visits[move] == 0:
            untried += 1
            chosen = move if below(stream, untried) == 0 else chosen
    reach = scale * np.sqrt(2 * np.log(visits))
    for move in range(first, first if untried else stop):
        bound = tree.totals[move] / tree.visits[move] + reach / np.sqrt(tree.visits[move])
        if bound > top:
            chosen, top = move, bound
    return chosen


@kernel
def grow(
    sandbox: Sandbox, estimators: tuple[Estimator, ...], tree: Tree, blend: Blend, origin: Floats,
    steps_left: int, trials: int,
) -> int:  # fmt: skip
    """Run trials from a state that has been planted, and count their steps."""
    engine, steps = sandbox.world.engine, 0
    for _ in range(trials):
        set_state(engine, origin)
        # The returns grow alike as a move is favoured, and that must not end the exploring.
        tree.widest[0] = max(tree.widest[0], spread_of(tree.spread) * (tree.spread[2] > 0))
        scale = blend.exploration * (tree.widest[0] if tree.widest[0] else 1.0)
        depth, is_known = 0, True
        while is_known and depth < steps_left and is_open(sandbox.world):
            node, is_there = _find(tree, engine, steps_left - depth)
            if is_there and tree.spans[node, 1] == 0:
                _expand(sandbox, estimators, tree, node)
            if not is_there or tree.spans[node, 0] == tree.spans[node, 1]:
                break
            tree.path[depth] = move = _select(tree, node, scale, sandbox.options.stream)
            reward = make(sandbox, tree.moves, move)
            is_known = not np.isnan(reward)
            tree.rewards[depth] = reward if is_known else tree.moves.priors[move]
            depth += 1
        left = steps_left - depth if is_known else 0
        value = roll_out(sandbox, estimators, blend.rollout_length, left)
        note_return(tree.spread, _back_up(tree, depth, value, blend.leaf_mix if left else 0.0))
        steps += depth + min(left, blend.rollout_length) + 1
    return steps


@inlined
def _back_up(tree: Tree, depth: int, value: float, leaf_mix: float) -> float:
    """Equations 2.21 to 2.24 with no discount, and Equation 4.3 at the leaf."""
    for level in range(depth - 1, -1, -1):
        move = tree.path[level]
        value += tree.rewards[level]
        if level == depth - 1:
            value += leaf_mix * (tree.moves.priors[move] - value)
        tree.visits[move] += 1
        tree.totals[move] += value
    return value

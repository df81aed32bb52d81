"""Grows the graph by UCT (after Keller and Helmert 2013)."""

import numpy as np

from rrl_ros.kernels import Floats, inlined, kernel
from rrl_ros.learning.observation import is_open
from rrl_ros.learning.q_function import Estimator
from rrl_ros.learning.search.graph import (
    MOVES,
    NODES,
    UNKNOWN,
    Graph,
    back_up,
    count_outcome,
    is_full,
    look_up,
)
from rrl_ros.learning.search.moves import list_moves, make
from rrl_ros.learning.search.rollouts import go_on
from rrl_ros.learning.search.sandbox import Sandbox
from rrl_ros.learning.search.tree import note_return, spread_of
from rrl_ros.rddl.engine import set_state

_EXPLORATION = 0.6
"""In standard deviations of a rollout."""


@kernel
def _node_for(
    sandbox: Sandbox, estimators: tuple[Estimator, ...], graph: Graph, reach: int
) -> tuple[int, bool]:
    """The node of the sandbox's state, and whether it is new. If so, one rollout gives it all its
    values up to `reach` steps left.
    """
    place, key = look_up(graph, sandbox.world.engine)
    if graph.keys[place]:
        return graph.nodes[place], False
    node, total, reward = graph.sizes[NODES], 0.0, 0.0
    graph.keys[place], graph.nodes[place], graph.sizes[NODES] = key, node, node + 1
    graph.spans[node, 0] = graph.spans[node, 1] = 0
    for steps in range(1, reach + 1):
        reward = reward if np.isnan(reward) else go_on(sandbox, estimators)
        total += 0.0 if np.isnan(reward) else reward
        graph.state_values[node, steps] = total
    note_return(graph.spread, total)
    return node, True


@kernel
def _expand(sandbox: Sandbox, estimators: tuple[Estimator, ...], graph: Graph, node: int) -> None:
    first = graph.sizes[MOVES]
    graph.sizes[MOVES] = stop = list_moves(sandbox, estimators, graph.moves, first)
    graph.spans[node, 0], graph.spans[node, 1] = first, stop
    for move in range(first, stop):
        graph.visits[move], graph.rewards[move], graph.first_outcomes[move] = 0, 0.0, 0


@kernel
def plant(
    sandbox: Sandbox, estimators: tuple[Estimator, ...], graph: Graph, origin: Floats, reach: int
) -> int:
    """The node of a state, with its moves."""
    set_state(sandbox.world.engine, origin)
    node, _ = _node_for(sandbox, estimators, graph, reach)
    set_state(sandbox.world.engine, origin)
    if graph.spans[node, 1] == 0:
        _expand(sandbox, estimators, graph, node)
    return node


@inlined
def _select(graph: Graph, node: int, steps_left: int) -> int:
    """Each move once, the policy's first, and then by its upper bound. No move falls far behind,
    since a reward that no rollout has met yet may be larger than any bonus.
    """
    first, stop = graph.spans[node, 0], graph.spans[node, 1]
    visits, chosen, top = 0, first, -np.inf
    for move in range(first, stop):
        if graph.visits[move] == 0:
            return move
        visits += graph.visits[move]
    reach = _EXPLORATION * spread_of(graph.spread) * np.sqrt(np.log(visits))
    for move in range(first, stop):
        if 2 * (stop - first) * graph.visits[move] ** 2 < visits:
            return move
        bound = graph.move_values[move, steps_left] + reach / np.sqrt(graph.visits[move])
        if bound > top:
            chosen, top = move, bound
    return chosen


@kernel
def grow(
    sandbox: Sandbox, estimators: tuple[Estimator, ...], graph: Graph, origin: Floats,
    steps_left: int, trials: int,
) -> int:  # fmt: skip
    """Run trials from a state that has been planted, and count their steps."""
    steps = 0
    for _ in range(trials):
        set_state(sandbox.world.engine, origin)
        (node, is_new), depth = _node_for(sandbox, estimators, graph, steps_left), 0
        while node != UNKNOWN and not is_new and depth < steps_left and is_open(sandbox.world):
            if is_full(graph, sandbox):
                break
            if graph.spans[node, 1] == 0:
                _expand(sandbox, estimators, graph, node)
            if graph.spans[node, 0] == graph.spans[node, 1]:
                break
            move = _select(graph, node, steps_left - depth)
            graph.path[depth, 0], graph.path[depth, 1] = node, move
            reward, node, depth = make(sandbox, graph.moves, move), UNKNOWN, depth + 1
            if not np.isnan(reward):
                node, is_new = _node_for(sandbox, estimators, graph, steps_left)
                graph.rewards[move] += reward
            count_outcome(graph, move, node)
            if graph.visits[move] == 1:  # the trial may come by again
                back_up(graph, graph.path[depth - 1, 0], move, steps_left)
        for level in range(depth - 1, -1, -1):
            back_up(graph, graph.path[level, 0], graph.path[level, 1], steps_left)
        graph.depths[0] += depth
        steps += depth + steps_left * is_new + 1
    return steps

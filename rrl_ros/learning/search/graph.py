"""UCT on a graph of states, with Bellman backups (after Keller and Helmert 2013).

A node is a state whatever the time, and has a value for every number of steps left. So where
states recur, all that is learned of one counts wherever it is met.
"""

from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, Longs, Singles, Words, inlined, kernel
from rrl_ros.learning.observation import is_open
from rrl_ros.learning.q_function import Estimator
from rrl_ros.learning.search.moves import Moves, list_moves, make, most_moves, new_moves
from rrl_ros.learning.search.rollouts import go_on
from rrl_ros.learning.search.sandbox import Sandbox, state_digest
from rrl_ros.learning.search.tree import note_return, place_of, spread_of
from rrl_ros.rddl.engine import Engine, set_state

_VALUE_LIMIT = 1 << 23
_NODE_LIMIT = 1 << 17
_OUTCOME_LIMIT = 1 << 20
_EXPLORATION = 0.6
_SUSPICION = 0.2
"""Both in standard deviations of a rollout. The best of several little-tried moves is mostly just
the luckiest, so all but the policy's own are marked down, by this over their visits.
"""
_WELL_TRIED = 3
_ROUNDING = 1e-4
_UNKNOWN = 0
"""The node, worth nothing, of a step whose outcome cannot be known. As an outcome, 0 is none."""
_NODES, _MOVES, _OUTCOMES = range(3)


class Graph(NamedTuple):
    keys: Words
    nodes: Ints
    """A hash table from states to nodes."""
    sizes: Longs
    spans: Ints
    """Where each node's moves start and stop. They are listed at its second visit."""
    state_values: Singles
    moves: Moves
    visits: Ints
    rewards: Floats
    """The sum over the visits."""
    move_values: Singles
    first_outcomes: Ints
    outcomes: Ints
    """The node, how often it came, and the move's next outcome."""
    spread: Floats
    path: Ints
    """The nodes and the moves of a trial."""
    depths: Longs
    """The steps that trials have taken within the graph."""


def new_graph(sandbox: Sandbox) -> Graph:
    width = sandbox.world.engine.horizon + 1
    nodes = max(2, min(_NODE_LIMIT, _VALUE_LIMIT // width))
    moves = max(2 * most_moves(sandbox), _VALUE_LIMIT // width)
    visits, first_outcomes = np.zeros((2, moves), np.int32)
    return Graph(
        np.zeros(2 * _NODE_LIMIT, np.uint64), np.zeros(2 * _NODE_LIMIT, np.int32),
        np.array([1, 0, 1]), np.zeros((nodes, 2), np.int32), np.zeros((nodes, width), np.float32),
        new_moves(sandbox, moves), visits, np.zeros(moves), np.zeros((moves, width), np.float32),
        first_outcomes, np.zeros((_OUTCOME_LIMIT, 3), np.int32), np.zeros(3),
        np.zeros((width, 2), np.int32), np.zeros(1, np.int64),
    )  # fmt: skip


def clear(graph: Graph) -> None:
    graph.keys[:], graph.sizes[:], graph.spread[:] = 0, (1, 0, 1), 0


@inlined
def is_full(graph: Graph, sandbox: Sandbox) -> bool:
    """Whether one more step might not fit."""
    moves = graph.sizes[_MOVES] + most_moves(sandbox)
    is_crowded = moves > len(graph.visits) or graph.sizes[_OUTCOMES] == len(graph.outcomes)
    return is_crowded or graph.sizes[_NODES] == len(graph.spans)


@inlined
def _look_up(graph: Graph, engine: Engine) -> tuple[int, np.uint64]:
    key = state_digest(engine) << np.uint64(1) | np.uint64(1)
    return place_of(key, graph.keys), key


@kernel
def _node_for(
    sandbox: Sandbox, estimators: tuple[Estimator, ...], graph: Graph, reach: int
) -> tuple[int, bool]:
    """The node of the sandbox's state, and whether it is new. If so, one rollout gives it all its
    values up to `reach` steps left.
    """
    place, key = _look_up(graph, sandbox.world.engine)
    if graph.keys[place]:
        return graph.nodes[place], False
    node, total, reward = graph.sizes[_NODES], 0.0, 0.0
    graph.keys[place], graph.nodes[place], graph.sizes[_NODES] = key, node, node + 1
    graph.spans[node, 0] = graph.spans[node, 1] = 0
    for steps in range(1, reach + 1):
        reward = reward if np.isnan(reward) else go_on(sandbox, estimators)
        total += 0.0 if np.isnan(reward) else reward
        graph.state_values[node, steps] = total
    note_return(graph.spread, total)
    return node, True


@kernel
def _expand(sandbox: Sandbox, estimators: tuple[Estimator, ...], graph: Graph, node: int) -> None:
    first = graph.sizes[_MOVES]
    graph.sizes[_MOVES] = stop = list_moves(sandbox, estimators, graph.moves, first)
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


@kernel
def planned(graph: Graph, engine: Engine, steps_left: int) -> int:
    """The best of the well-tried moves in the engine's state, or -1."""
    place, _ = _look_up(graph, engine)
    node, chosen, top = graph.nodes[place] if graph.keys[place] else _UNKNOWN, -1, -np.inf
    for move in range(graph.spans[node, 0], graph.spans[node, 1]):
        if graph.visits[move] >= _WELL_TRIED and graph.move_values[move, steps_left] > top:
            chosen, top = move, graph.move_values[move, steps_left] + _ROUNDING
    return chosen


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
        while node != _UNKNOWN and not is_new and depth < steps_left and is_open(sandbox.world):
            if is_full(graph, sandbox):
                break
            if graph.spans[node, 1] == 0:
                _expand(sandbox, estimators, graph, node)
            if graph.spans[node, 0] == graph.spans[node, 1]:
                break
            move = _select(graph, node, steps_left - depth)
            graph.path[depth, 0], graph.path[depth, 1] = node, move
            reward, node, depth = make(sandbox, graph.moves, move), _UNKNOWN, depth + 1
            if not np.isnan(reward):
                node, is_new = _node_for(sandbox, estimators, graph, steps_left)
                graph.rewards[move] += reward
            _count(graph, move, node)
            if graph.visits[move] == 1:  # the trial may come by again
                _back_up(graph, graph.path[depth - 1, 0], move, steps_left)
        for level in range(depth - 1, -1, -1):
            _back_up(graph, graph.path[level, 0], graph.path[level, 1], steps_left)
        graph.depths[0] += depth
        steps += depth + steps_left * is_new + 1
    return steps


@inlined
def _count(graph: Graph, move: int, node: int) -> None:
    outcomes, outcome = graph.outcomes, graph.first_outcomes[move]
    while outcome and outcomes[outcome, 0] != node:
        outcome = outcomes[outcome, 2]
    if not outcome:
        outcome = graph.sizes[_OUTCOMES]
        outcomes[outcome, 0], outcomes[outcome, 1] = node, 0
        outcomes[outcome, 2], graph.first_outcomes[move] = graph.first_outcomes[move], outcome
        graph.sizes[_OUTCOMES] += 1
    outcomes[outcome, 1] += 1
    graph.visits[move] += 1


@kernel
def _back_up(graph: Graph, node: int, move: int, reach: int) -> None:
    values, outcome = graph.move_values[move, 1 : reach + 1], graph.first_outcomes[move]
    reward = np.float32(graph.rewards[move] / graph.visits[move])
    if move > graph.spans[node, 0]:
        reward -= np.float32(_SUSPICION * spread_of(graph.spread) / graph.visits[move])
    for steps in range(len(values)):
        values[steps] = reward
    while outcome:
        later = graph.state_values[graph.outcomes[outcome, 0]]
        chance = np.float32(graph.outcomes[outcome, 1] / graph.visits[move])
        for steps in range(len(values)):
            values[steps] += chance * later[steps]
        outcome = graph.outcomes[outcome, 2]
    best = graph.state_values[node, 1 : reach + 1]
    for steps in range(len(values)):
        best[steps] = values[steps]
    for other in range(graph.spans[node, 0], graph.spans[node, 1]):
        rival = graph.move_values[other, 1 : reach + 1]
        for steps in range(len(rival) if graph.visits[other] else 0):
            best[steps] = max(best[steps], rival[steps])

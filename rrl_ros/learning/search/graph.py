"""A graph of states, with the steps that were sampled between them and Bellman backups.

A node is a state whatever the time, and has a value for every number of steps left. So where
states recur, all that is learned of one counts wherever it is met.
"""

from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, Longs, Singles, Words, inlined, kernel
from rrl_ros.learning.search.moves import Moves, most_moves, new_moves
from rrl_ros.learning.search.sandbox import Sandbox, state_digest
from rrl_ros.learning.search.tree import place_of, spread_of
from rrl_ros.rddl.engine import Engine

_VALUE_LIMIT = 1 << 23
_NODE_LIMIT = 1 << 17
_OUTCOME_LIMIT = 1 << 20
_SUSPICION = 0.2
"""In standard deviations of a rollout. The best of several little-tried moves is mostly just
the luckiest, so all but the policy's own are marked down, by this over their visits.
"""
_WELL_TRIED = 3
_ROUNDING = 1e-4
UNKNOWN = 0
"""The node, worth nothing, of a step whose outcome cannot be known. As an outcome, 0 is none."""
NODES, MOVES, OUTCOMES = range(3)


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
    moves = graph.sizes[MOVES] + most_moves(sandbox)
    is_crowded = moves > len(graph.visits) or graph.sizes[OUTCOMES] == len(graph.outcomes)
    return is_crowded or graph.sizes[NODES] == len(graph.spans)


@inlined
def look_up(graph: Graph, engine: Engine) -> tuple[int, np.uint64]:
    key = state_digest(engine) << np.uint64(1) | np.uint64(1)
    return place_of(key, graph.keys), key


@kernel
def planned(graph: Graph, engine: Engine, steps_left: int) -> int:
    """The best of the well-tried moves in the engine's state, or -1."""
    place, _ = look_up(graph, engine)
    node, chosen, top = graph.nodes[place] if graph.keys[place] else UNKNOWN, -1, -np.inf
    for move in range(graph.spans[node, 0], graph.spans[node, 1]):
        if graph.visits[move] >= _WELL_TRIED and graph.move_values[move, steps_left] > top:
            chosen, top = move, graph.move_values[move, steps_left] + _ROUNDING
    return chosen


@inlined
def count_outcome(graph: Graph, move: int, node: int) -> None:
    outcomes, outcome = graph.outcomes, graph.first_outcomes[move]
    while outcome and outcomes[outcome, 0] != node:
        outcome = outcomes[outcome, 2]
    if not outcome:
        outcome = graph.sizes[OUTCOMES]
        outcomes[outcome, 0], outcomes[outcome, 1] = node, 0
        outcomes[outcome, 2], graph.first_outcomes[move] = graph.first_outcomes[move], outcome
        graph.sizes[OUTCOMES] += 1
    outcomes[outcome, 1] += 1
    graph.visits[move] += 1


@kernel
def back_up(graph: Graph, node: int, move: int, reach: int) -> None:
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

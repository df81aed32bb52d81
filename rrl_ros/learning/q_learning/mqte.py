"""Model-based Q-value tree expansion (Ng Algorithms 8 to 10), which looks ahead to break ties."""

from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, Words, inlined, kernel
from rrl_ros.learning.choice import TIE, appraise
from rrl_ros.learning.observation import World, is_open
from rrl_ros.learning.q_function import Estimator, Options
from rrl_ros.learning.settings import Mqte
from rrl_ros.learning.timed.clock import ELAPSED, is_running, overdue
from rrl_ros.learning.timed.framing import DEVIATIONS
from rrl_ros.model_learning.likelihood import NONE, Model, count, digest_of, find, new_model
from rrl_ros.rddl.engine import set_state

_NODE_LIMIT = 1 << 14
_NUDGE = 1e-6


class Tree(NamedTuple):
    """State nodes, breadth first. The children of one action of a node are consecutive."""

    parents: Ints
    options: Ints
    """The parent's option that leads here."""
    outcomes: Ints
    seen: Ints
    """By digest, a node that may have that state."""
    chances: Floats
    rewards: Floats
    estimates: Floats
    """The best Q-value of the state."""
    values: Floats
    """As backed up from the leaves."""
    times: Floats
    overdue: Floats
    """The predicted time, and the goals that have been achieved too late by then."""


class Lookahead(NamedTuple):
    model: Model
    tree: Tree
    depth: int
    most_nodes: int
    known_after: int
    gamma: float
    origin: Floats
    digest: Words
    """Of the state in which the last action was chosen."""
    worth: Floats
    """Of each option at the root."""
    durations: Floats
    """By action: how often it was taken, and the sums of its seconds and of their squares."""


def new_lookahead(world: World, settings: Mqte) -> Lookahead:
    tree = Tree(*np.zeros((4, _NODE_LIMIT), np.int32), *np.zeros((6, _NODE_LIMIT)))
    origin = np.zeros(len(world.clock.facts))
    return Lookahead(
        new_model(len(origin)), tree, settings.depth, settings.nodes, settings.known_after,
        settings.gamma, origin, np.zeros(1, np.uint64), np.zeros(len(world.sight.blocks)),
        np.zeros((len(world.sight.blocks), 3)),
    )  # fmt: skip


@kernel
def remember(
    lookahead: Lookahead, world: World, actions: Ints, reward: float, seconds: float
) -> None:
    state = world.clock.facts
    for action in actions:
        count(lookahead.model, lookahead.digest[0], action, reward, state)
        for power in range(3):
            lookahead.durations[action, power] += seconds**power


@kernel
def break_ties(
    lookahead: Lookahead, world: World, estimators: tuple[Estimator, ...], options: Options,
    offered: int,
) -> None:  # fmt: skip
    """Lowers the value of each greedy option that proves worse than another, by a hair."""
    tree = lookahead.tree
    state = world.clock.facts
    lookahead.digest[0] = digest_of(state)
    if _ties(options.values, offered) == 1:
        return
    if is_running(world.clock):
        tree.times[0] = world.clock.time[ELAPSED]
        tree.overdue[0] = overdue(world.clock, world.engine, tree.times[0])
    size = _expand(lookahead, options, offered, 0, lookahead.digest[0], 1)
    if size == 1:
        return
    for variable in range(len(state)):
        lookahead.origin[variable] = state[variable]
    first = 1
    for depth in range(1, lookahead.depth + 1):
        stop = size
        is_last = depth == lookahead.depth or stop >= lookahead.most_nodes
        for node in range(first, stop):
            digest = lookahead.model.digests[tree.outcomes[node]]
            slot = digest % np.uint64(len(tree.seen))
            twin = tree.seen[slot]
            if (
                is_last
                and not is_running(world.clock)
                and 0 < twin < node
                and lookahead.model.digests[tree.outcomes[twin]] == digest
            ):
                tree.estimates[node] = tree.estimates[twin]
                continue
            found = _visit(world, estimators, options, lookahead.model.states[tree.outcomes[node]])
            tree.estimates[node], tree.seen[slot] = (
                _top(options.values, found) if found else 0,
                node,
            )
            tree.overdue[node] = overdue(world.clock, world.engine, tree.times[node])
            if tree.overdue[node] > tree.overdue[tree.parents[node]]:
                tree.rewards[node] = min(tree.rewards[node], 0.0)
            if found and not is_last:
                size = _expand(lookahead, options, found, node, digest, size)
        _back_up(lookahead, stop, offered)
        first = stop
        if first == size or _ties(lookahead.worth, offered) == 1:
            break
    _visit(world, estimators, options, lookahead.origin)
    best = _top(lookahead.worth, offered)
    for option in range(offered):
        options.values[option] -= _NUDGE * (lookahead.worth[option] < best - TIE)


@inlined
def _top(values: Floats, offered: int) -> float:
    top = -np.inf
    for option in range(offered):
        top = max(top, values[option])
    return top


@inlined
def _ties(values: Floats, offered: int) -> int:
    top, ties = _top(values, offered), 0
    for option in range(offered):
        ties += values[option] >= top - TIE
    return ties


@kernel
def _visit(world: World, estimators: tuple[Estimator, ...], options: Options, state: Floats) -> int:
    """Appraise a state, and count its options; a terminal one has none."""
    set_state(world.engine, state)
    return appraise(world, estimators, options)[0] if is_open(world) else 0


@inlined
def _expand(
    lookahead: Lookahead, options: Options, offered: int, node: int, state: np.uint64, size: int
) -> int:
    """Add the outcomes of every greedy option, or none if the model cannot predict one of them."""
    model, tree, top, grown = lookahead.model, lookahead.tree, _top(options.values, offered), size
    for option in range(offered):
        if options.values[option] >= top - TIE:
            place, _ = find(model, state, options.actions[option])
            outcome = model.first_outcomes[place]
            if model.tried[place] < lookahead.known_after:
                return size
            while outcome != NONE:
                if grown == len(tree.parents):
                    return size
                tree.parents[grown], tree.options[grown], tree.outcomes[grown] = (
                    node,
                    option,
                    outcome,
                )
                tree.chances[grown] = model.visits[outcome] / model.tried[place]
                tree.rewards[grown] = model.rewards[outcome] / model.visits[outcome]
                tree.times[grown] = tree.times[node] + _predicted(
                    lookahead, options.actions[option]
                )
                outcome, grown = model.siblings[outcome], grown + 1
    return grown


@inlined
def _predicted(lookahead: Lookahead, action: int) -> float:
    tries, total, squares = lookahead.durations[action]
    return (total + DEVIATIONS * np.sqrt(max(tries * squares - total**2, 0.0))) / tries


@inlined
def _back_up(lookahead: Lookahead, size: int, offered: int) -> None:
    """Algorithms 9 and 10, leaves first. The listing discounts a value once for each level that it
    passes and again by its depth; once is what is meant.
    """
    tree, expected = lookahead.tree, 0.0
    for node in range(size):
        tree.values[node] = -np.inf
    for option in range(offered):
        lookahead.worth[option] = -np.inf
    for node in range(size - 1, 0, -1):
        parent, option = tree.parents[node], tree.options[node]
        value = tree.values[node] if np.isfinite(tree.values[node]) else tree.estimates[node]
        expected += tree.chances[node] * (tree.rewards[node] + lookahead.gamma * value)
        if node == 1 or (tree.parents[node - 1], tree.options[node - 1]) != (parent, option):
            tree.values[parent] = max(tree.values[parent], expected)
            if parent == 0:
                lookahead.worth[option] = expected
            expected = 0.0

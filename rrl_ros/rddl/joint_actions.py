"""The legal sets of actions in a state, as a decision diagram: counted, sampled and searched.

Each path takes or leaves one action at each level. Paths whose partial results agree merge.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, Longs, Words, inlined, kernel, uniform
from rrl_ros.rddl.gates import Gate, evaluate, from_tally, tally_of
from rrl_ros.rddl.joint_plan import JointPlan

WIDTH_LIMIT = 4096
SIZE_LIMIT = 1 << 20
_DEAD = 0
_ROOT = 1


class Status(IntEnum):
    STALE = 0
    READY = 1
    EMPTY = 2
    """No set of actions is legal."""
    TOO_WIDE = 3


class Diagram(NamedTuple):
    plan: JointPlan
    slots: Floats
    status: Longs
    layers: Ints
    """The first node of each level."""
    children: Ints
    weights: Floats
    """Each node's paths, relative to its level's; during a search, its best score."""
    chances: Floats
    """The share of a node's paths that take its action."""
    states: Floats
    """The carried values of the nodes of this level and the next."""
    table: Ints


def new_diagram(plan: JointPlan) -> Diagram:
    carries = np.diff(plan.carried_starts).max(initial=0)
    size = min(SIZE_LIMIT, 3 + len(plan.actions) * WIDTH_LIMIT)
    return Diagram(
        plan=plan,
        slots=np.zeros(len(plan.gates)),
        status=np.zeros(1, np.int64),
        layers=np.zeros(len(plan.actions) + 2, np.int32),
        children=np.zeros((size, 2), np.int32),
        weights=np.zeros(size),
        chances=np.zeros(size),
        states=np.zeros((2, WIDTH_LIMIT + 1, carries)),
        table=np.zeros(2 * WIDTH_LIMIT, np.int32),
    )


@inlined
def set_parameter(diagram: Diagram, slot: int, value: float) -> None:
    if diagram.slots[slot] != value:
        diagram.slots[slot], diagram.status[0] = value, Status.STALE.value


@inlined
def refresh(diagram: Diagram) -> int:
    """Build it again only if a parameter has changed; in many domains none ever does."""
    if diagram.status[0] == Status.STALE:
        diagram.status[0] = _build(diagram)
    return diagram.status[0]


@kernel
def _build(diagram: Diagram) -> int:
    plan, layers = diagram.plan, diagram.layers
    for slot in range(len(plan.parameters)):
        if plan.required[slot] and diagram.slots[slot] != 1.0:
            return Status.EMPTY.value
    if len(plan.actions) and not len(plan.carried_starts):
        return Status.TOO_WIDE.value
    layers[0], layers[1] = _ROOT, _ROOT + 1
    for level in range(len(plan.actions)):
        layers[level + 2] = layers[level + 1]
        room = 8
        while room < min(4 * (layers[level + 1] - layers[level]), len(diagram.table)):
            room *= 2
        for place in range(room):
            diagram.table[place] = _DEAD
        for node in range(layers[level], layers[level + 1]):
            for taken in range(2):
                diagram.children[node, taken] = _DEAD
                if _run_level(diagram, level, node - layers[level], taken):
                    diagram.children[node, taken] = _merge(diagram, level, room)
                    width = layers[level + 2] - layers[level + 1]
                    if width >= WIDTH_LIMIT or layers[level + 2] >= len(diagram.weights):
                        return Status.TOO_WIDE.value
    return weigh(diagram, diagram.slots[:0])


@inlined
def _run_level(diagram: Diagram, level: int, row: int, taken: int) -> bool:
    """Whether no constraint is broken so far."""
    plan, slots = diagram.plan, diagram.slots
    if taken and slots[plan.guards[level]] != 1.0:
        return False
    if level:
        first = plan.carried_starts[level - 1]
        for place in range(first, plan.carried_starts[level]):
            slots[plan.carried[place]] = diagram.states[level & 1, row, place - first]
    for slot in range(plan.levels[level], plan.levels[level + 1]):
        gate, start, stop = plan.gates[slot], plan.starts[slot], plan.starts[slot + 1]
        if gate == Gate.INPUT:
            slots[slot] = taken
        elif gate <= Gate.COUNT:
            tally = tally_of(slots[plan.operands[start]]) + tally_of(
                slots[plan.operands[start + 1]]
            )
            slots[slot] = from_tally(gate, tally, 2)
        else:
            slots[slot] = evaluate(gate, plan.operands, start, stop, slots)
        if plan.required[slot] and slots[slot] != 1.0:
            return False
    return True


@inlined
def _merge(diagram: Diagram, level: int, room: int) -> int:
    """The next level's node for the values now in the slots."""
    plan, states = diagram.plan, diagram.states[(level + 1) & 1]
    first, fresh = diagram.layers[level + 1], diagram.layers[level + 2]
    start = plan.carried_starts[level]
    carries, code = plan.carried_starts[level + 1] - start, 0
    for place in range(carries):
        states[fresh - first, place] = value = diagram.slots[plan.carried[start + place]]
        code = (code * 1000003 + int(np.float64(value).view(np.int64)) % 1000000007) % 1000000007
    while True:
        other = diagram.table[code & (room - 1)]
        if other == _DEAD:
            diagram.table[code & (room - 1)] = fresh
            diagram.layers[level + 2] += 1
            return fresh
        same = True
        for place in range(carries):
            same &= states[other - first, place] == states[fresh - first, place]
        if same:
            return other
        code += 1


@kernel
def weigh(diagram: Diagram, odds: Floats) -> int:
    """Make a set as likely as the product of its actions' odds; with none given, all alike."""
    layers, weights, last = diagram.layers, diagram.weights, len(diagram.plan.actions)
    weights[_DEAD] = 0.0
    for node in range(layers[last], layers[last + 1]):
        weights[node] = 1.0
    for level in range(last - 1, -1, -1):
        largest, factor = 0.0, odds[diagram.plan.actions[level]] if len(odds) else 1.0
        for node in range(layers[level], layers[level + 1]):
            taking = factor * weights[diagram.children[node, 1]]
            weights[node] = weights[diagram.children[node, 0]] + taking
            diagram.chances[node] = taking / weights[node] if taking else 0.0
            largest = max(largest, weights[node])
        if not largest:
            return Status.EMPTY.value
        for node in range(layers[level], layers[level + 1]):
            weights[node] /= largest
    return Status.READY.value


@inlined
def sample(diagram: Diagram, stream: Words, found: Ints) -> int:
    """A set drawn as weighed. One random number serves until its digits are used up."""
    node, count, low, span, draw = _ROOT, 0, 0.0, 0.0, 0.0
    for level in range(len(diagram.plan.actions)):
        if span < 1e-6:
            low, span, draw = 0.0, 1.0, uniform(stream)
        chance = diagram.chances[np.uint32(node)]
        if chance == 1.0 or draw < low + span * chance:
            found[count] = diagram.plan.actions[level]
            node, count, span = diagram.children[np.uint32(node), 1], count + 1, span * chance
        else:
            node = diagram.children[np.uint32(node), 0]
            low, span = low + span * chance, span * (1.0 - chance)
    return count


@kernel
def marginals(diagram: Diagram, chances: Floats) -> None:
    """For each action, the chance that a sample has it."""
    layers, reach, actions = diagram.layers, diagram.weights, diagram.plan.actions
    for node in range(layers[len(actions) + 1]):
        reach[node] = node == _ROOT
    for level, action in enumerate(actions):
        chances[action] = 0.0
        for node in range(layers[level], layers[level + 1]):
            taking = reach[node] * diagram.chances[node]
            chances[action] += taking
            reach[diagram.children[node, 1]] += taking
            reach[diagram.children[node, 0]] += reach[node] - taking


@kernel
def best(diagram: Diagram, scores: Floats, found: Ints) -> int:
    """The set with the highest sum of `scores`; of equal ones, that which does least."""
    layers, worth, actions = diagram.layers, diagram.weights, diagram.plan.actions
    worth[_DEAD] = -np.inf
    for node in range(layers[len(actions)], layers[len(actions) + 1]):
        worth[node] = 0.0
    for level in range(len(actions) - 1, -1, -1):
        for node in range(layers[level], layers[level + 1]):
            leaving, taking = diagram.children[node, 0], diagram.children[node, 1]
            worth[node] = max(worth[leaving], worth[taking] + scores[actions[level]])
    node, count = _ROOT, 0
    for level in range(len(actions)):
        taken = worth[diagram.children[node, 0]] < worth[node]
        found[count] = actions[level]
        node, count = diagram.children[node, 1 if taken else 0], count + taken
    return count

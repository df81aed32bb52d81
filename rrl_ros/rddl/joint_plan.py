"""Lays the joint constraints out as a program that reads one action at a time.

Between two actions, all that matters of those before is a few partial results, such as a running
sum. That is what lets `joint_actions` count legal sets of actions without listing them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Flags, Ints
from rrl_ros.rddl.gates import Gate
from rrl_ros.rddl.netlist import FALSE, Netlist

_ASSOCIATIVE = {Gate.AND: Gate.AND, Gate.OR: Gate.OR, Gate.SUM: Gate.SUM, Gate.COUNT: Gate.SUM}
CARRY_LIMIT = 64


class JointPlan(NamedTuple):
    """Slots hold values: first the parameters, then each action followed by its gates."""

    parameters: Ints
    """The circuit's nodes that the constraints and the guards read of the state."""
    actions: Ints
    guards: Ints
    """For each level, its action and the slot of that action's guard."""
    levels: Ints
    """Each level's first slot, which is its action's."""
    gates: Ints
    starts: Ints
    operands: Ints
    required: Flags
    carried: Ints
    carried_starts: Ints
    """The slots that later levels read, after each level. Empty if there are too many."""


@dataclass(eq=False)
class _Step:
    level: int
    """That of the last action that it depends on; -1 for a parameter."""
    gate: int = Gate.INPUT
    operands: list["_Step"] = field(default_factory=list)
    required: bool = False
    slot: int = 0


def plan_joint(
    netlist: Netlist, constraints: Ints, actions: Ints, guards: Ints, acting: Flags
) -> JointPlan:
    """`actions` are those that are ever legal, and `acting` marks the nodes that depend on one."""
    return _Planner(netlist, acting).plan(constraints.tolist(), actions.tolist(), guards.tolist())


class _Planner:
    def __init__(self, netlist: Netlist, acting: Flags) -> None:
        self._nodes, self._acting = netlist.nodes, acting
        self._parameters: dict[int, _Step] = {}
        self._known: dict[int, _Step] = {}
        self._steps: list[_Step] = []

    def _operands(self, node: int) -> list[int]:
        start, stop = self._nodes.starts[node : node + 2]
        return self._nodes.operands[start:stop].tolist()

    def _support(self, node: int) -> list[int]:
        """The actions that a node depends on."""
        reached, seen = [node], {node}
        for each in reached:
            for operand in self._operands(each):
                if self._acting[operand] and operand not in seen:
                    seen.add(operand)
                    reached.append(operand)
        return [each for each in reached if self._nodes.gates[each] == Gate.INPUT]

    def plan(self, constraints: list[int], actions: list[int], guards: list[int]) -> JointPlan:
        guard_of = dict(zip(actions, guards, strict=True))
        supports = [*map(self._support, constraints), actions]
        order = [node for node in _ordered(supports) if node in guard_of]
        for level, node in enumerate(order):
            self._known[node] = self._add(_Step(level))
        guard_steps = [self._step(guard_of[node]) for node in order]
        for node in constraints:
            self._require(node)
        steps = [*self._parameters.values(), *sorted(self._steps, key=lambda step: step.level)]
        for slot, step in enumerate(steps):
            step.slot = slot
        carried = _carried(steps, len(order))
        return JointPlan(
            parameters=_ints([*self._parameters]),
            actions=_ints(order),
            guards=_ints([step.slot for step in guard_steps]),
            levels=_ints([*(self._known[node].slot for node in order), len(steps)]),
            gates=_ints([step.gate for step in steps]),
            starts=_ints(np.cumsum([0, *(len(step.operands) for step in steps)]).tolist()),
            operands=_ints([each.slot for step in steps for each in step.operands]),
            required=np.array([step.required for step in steps], np.bool_),
            carried=_ints([slot for slots in carried for slot in slots]),
            carried_starts=_ints(np.cumsum([0, *map(len, carried)]).tolist() if carried else []),
        )

    def _add(self, step: _Step) -> _Step:
        self._steps.append(step)
        return step

    def _gate(self, gate: int, *operands: _Step) -> _Step:
        return self._add(_Step(max(0, *(each.level for each in operands)), gate, [*operands]))

    def _step(self, node: int) -> _Step:
        if node in self._known:
            return self._known[node]
        gate = int(self._nodes.gates[node])
        if not self._acting[node]:
            return self._parameters.setdefault(node, _Step(-1))
        if gate == Gate.INPUT:  # an action that is never legal
            return self._step(FALSE)
        if gate in _ASSOCIATIVE:
            *_, step = self._partial_results(node)
        else:
            step = self._gate(gate, *map(self._step, self._operands(node)))
        self._known[node] = step
        return step

    def _terms(self, node: int, gate: Gate) -> Iterator[int]:
        if self._acting[node] and _ASSOCIATIVE.get(self._nodes.gates[node]) == gate:
            for operand in self._operands(node):
                yield from self._terms(operand, gate)
        else:
            yield node

    def _partial_results(self, node: int) -> Iterator[_Step]:
        gate = _ASSOCIATIVE[self._nodes.gates[node]]
        terms = map(self._step, self._terms(node, gate))
        result, *rest = sorted(terms, key=lambda step: step.level)
        for term in rest:
            yield (result := self._gate(gate, result, term))

    def _require(self, node: int) -> None:
        gate, operands = int(self._nodes.gates[node]), self._operands(node)
        if gate == Gate.AND and self._acting[node]:
            for operand in operands:
                self._require(operand)
        elif gate in (Gate.AT_MOST, Gate.LESS, Gate.EQUAL) and self._is_budget(*operands):
            # A sum that only grows is cut off as soon as it is over its bound.
            bound = self._step(operands[1])
            for total in self._partial_results(operands[0]):
                self._gate(Gate.AT_MOST, total, bound).required = True
            self._gate(gate, total, bound).required = True
        else:
            self._step(node).required = True

    def _is_budget(self, total: int, bound: int) -> bool:
        is_sum = self._acting[total] and _ASSOCIATIVE.get(self._nodes.gates[total]) == Gate.SUM
        return bool(is_sum and not self._acting[bound] and self._is_never_negative(total))

    def _is_never_negative(self, node: int) -> bool:
        gate, operands = self._nodes.gates[node], self._operands(node)
        if gate in (Gate.SUM, Gate.COUNT, Gate.PRODUCT):
            return all(map(self._is_never_negative, operands))
        return bool(
            self._nodes.boolean[node]
            or (gate == Gate.CONSTANT and self._nodes.constants[node] >= 0)
        )


def _ordered(supports: list[list[int]]) -> list[int]:
    """Actions that share a constraint stand together, the tightest-knit groups innermost."""
    group_of: dict[int, list[int]] = {}
    for support in sorted(supports, key=len):
        groups = {id(group): group for node in support if (group := group_of.get(node, [node]))}
        if len(groups) > 1 or (support and support[0] not in group_of):
            merged = [node for group in groups.values() for node in group]
            group_of |= dict.fromkeys(merged, merged)
    distinct = {id(group): group for group in group_of.values()}
    return [node for group in distinct.values() for node in group]


def _carried(steps: list[_Step], levels: int) -> list[list[int]]:
    last_read: dict[_Step, int] = {}
    for step in steps:
        last_read |= {each: step.level for each in step.operands if each.level >= 0}
    carried: list[list[int]] = [[] for _ in range(levels)]
    for step, last in last_read.items():
        for slots in carried[step.level : last]:
            slots.append(step.slot)
            if len(slots) > CARRY_LIMIT:
                return []
    return carried


def _ints(values: list[int]) -> Ints:
    return np.array(values, np.int32)

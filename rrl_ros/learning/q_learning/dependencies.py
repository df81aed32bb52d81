"""Which state variables each action reads and changes (the graphs of Ng Algorithm 12).

The circuit is built again with one action taken, and simplified. What then differs from the circuit
of doing nothing is the action's doing.
"""

import heapq
from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Ints
from rrl_ros.rddl.circuit import Circuit
from rrl_ros.rddl.engine import FIRST_STATE, NOOP, Engine
from rrl_ros.rddl.gates import Gate
from rrl_ros.rddl.netlist import FALSE, TRUE, Netlist


class Dependencies(NamedTuple):
    """Sets of state variables have a bit for each."""

    conditions: dict[int, int]
    """By action: what its effects, its precondition and its terms of the reward read."""
    effects: dict[int, int]
    drift: list[int]
    """By variable, what its next value reads while the agent does nothing."""


def dependencies_of(engine: Engine) -> Dependencies:
    copy = _Copy(engine)
    terms = [
        *_parts(engine.circuit, engine.reward, (Gate.SUM, Gate.COUNT, Gate.NEGATE)),
        *_parts(engine.circuit, engine.rules.joint, (Gate.AND,)),
    ]
    outputs = np.array([*engine.next_state, *terms])
    conditions, effects = {}, {}
    for action in engine.rules.possible.tolist():
        nodes = copy.idle if action == NOOP else copy.taking(engine.first_action + action)
        differing = np.flatnonzero(nodes[outputs] != copy.idle[outputs]).tolist()
        read = nodes[[engine.rules.guards[action], *outputs[differing]]]
        conditions[action] = reduce(or_, map(copy.support, read))
        effects[action] = sum(1 << each for each in differing if each < len(engine.next_state))
    return Dependencies(conditions, effects, [*map(copy.support, copy.idle[engine.next_state])])


def _operands(circuit: Circuit, node: int) -> Ints:
    return circuit.operands[circuit.starts[node] : circuit.starts[node + 1]]


def _parts(circuit: Circuit, node: int, joints: tuple[Gate, ...]) -> Iterator[int]:
    varying = [each for each in _operands(circuit, node) if circuit.gates[each] != Gate.CONSTANT]
    if circuit.gates[node] in joints or (circuit.gates[node] == Gate.PRODUCT and len(varying) == 1):
        for each in varying:
            yield from _parts(circuit, each, joints)
    else:
        yield node


class _Copy:
    """For each node of the engine's circuit, its node in a netlist that never repeats one."""

    def __init__(self, engine: Engine) -> None:
        self._circuit, self._netlist = engine.circuit, Netlist()
        gates, variables = engine.circuit.gates, len(engine.next_state)
        self.idle = np.zeros(len(gates), np.int32)
        for node in np.flatnonzero(gates == Gate.INPUT).tolist():
            self.idle[node] = self._netlist.inputs((), boolean=engine.circuit.boolean[node])
        self._supports = [0] * len(self._netlist)
        for variable in range(variables):
            self._supports[self.idle[FIRST_STATE + variable]] = 1 << variable
        constants = gates == Gate.CONSTANT
        self.idle[constants] = self._netlist.constant(engine.circuit.values[constants])
        self.idle[engine.first_action : engine.first_action + len(engine.rules.guards)] = FALSE
        for node in np.flatnonzero(gates > Gate.CONSTANT).tolist():
            self.idle[node] = self._gate(node, self.idle)

    def _gate(self, node: int, nodes: Ints) -> int:
        gate = Gate(self._circuit.gates[node])
        operands = nodes[_operands(self._circuit, node)]
        return int(self._netlist.reduce(Gate.SUM if gate == Gate.COUNT else gate, operands))

    def taking(self, switch: int) -> Ints:
        circuit, nodes, pending, last = self._circuit, self.idle.copy(), [switch], None
        while pending:
            if (node := heapq.heappop(pending)) != last:
                nodes[node], last = TRUE if node == switch else self._gate(node, nodes), node
                first, stop = circuit.consumer_starts[node : node + 2]
                for each in circuit.consumers[first:stop] if nodes[node] != self.idle[node] else ():
                    heapq.heappush(pending, each)
        return nodes

    def support(self, node: int) -> int:
        """The state variables that a node of the netlist reads."""
        nodes, supports = self._netlist.nodes, self._supports
        for each in range(len(supports), node + 1):
            operands = nodes.operands[nodes.starts[each] : nodes.starts[each + 1]].tolist()
            supports.append(reduce(or_, map(supports.__getitem__, operands), 0))
        return supports[node]

"""A finished circuit, evaluated by events: a gate is computed only when an operand changes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Flags, Floats, Index, Ints, Longs, Words, inlined, kernel, lowest_bit
from rrl_ros.rddl.gates import UNDEFINED, Gate, evaluate, from_tally, tally_of
from rrl_ros.rddl.netlist import Netlist, Nodes

_ALWAYS_WAKE = 1 << 62


class Circuit(NamedTuple):
    """The wiring, in the layout of `Nodes`, and the present value of every node."""

    gates: Ints
    starts: Ints
    operands: Ints
    consumer_starts: Ints
    consumers: Ints
    values: Floats
    slack: Longs
    """A gate's tally, less what it needs to be true. It can only change as this changes sign."""
    awake: Words
    """One bit for each gate that must be computed again."""


def link(netlist: Netlist, kept: Sequence[Ints]) -> tuple[Circuit, Ints]:
    """The part of `netlist` that `kept` needs, and each old node's new number (or -1)."""
    nodes, count = netlist.nodes, len(netlist)
    live = np.zeros(count, np.bool_)
    for each in kept:
        live[each] = True
    _mark_operands(nodes, live)
    renumbered = np.where(live, np.cumsum(live) - 1, -1).astype(np.int32)
    all_sizes = np.diff(nodes.starts[: count + 1])
    gates, sizes = nodes.gates[:count][live], all_sizes[live]
    operands = renumbered[nodes.operands[: nodes.starts[count]][np.repeat(live, all_sizes)]]
    readers = np.repeat(np.arange(len(gates), dtype=np.int32), sizes)
    circuit = Circuit(
        gates=gates,
        starts=_starts(sizes),
        operands=operands,
        consumer_starts=_starts(np.bincount(operands, minlength=len(gates))),
        consumers=readers[np.argsort(operands, kind="stable")],
        values=np.zeros(len(gates)),
        slack=np.zeros(len(gates), np.int64),
        awake=np.zeros(len(gates) // 64 + 1, np.uint64),
    )
    _power_up(circuit, nodes.constants[:count][live])
    return circuit, renumbered


def _starts(sizes: Ints | Longs) -> Ints:
    return np.concatenate(([0], np.cumsum(sizes))).astype(np.int32)


@kernel
def _mark_operands(nodes: Nodes, live: Flags) -> None:
    for node in range(len(live) - 1, -1, -1):
        for place in range(nodes.starts[node], nodes.starts[node + 1] if live[node] else 0):
            live[nodes.operands[place]] = True


@inlined
def _threshold(gate: int, size: int) -> int:
    return size if gate == Gate.AND else 1 if gate == Gate.OR else -_ALWAYS_WAKE


@inlined
def _wake(circuit: Circuit, node: Index, wanted: bool) -> None:
    circuit.awake[np.uint32(node) >> 6] |= np.uint64(wanted) << np.uint64(node & 63)


@kernel
def _power_up(circuit: Circuit, constants: Floats) -> None:
    for node in range(len(constants)):
        size = circuit.starts[node + 1] - circuit.starts[node]
        circuit.slack[node] = -_threshold(circuit.gates[node], size)
        _wake(circuit, node, size > 0)
    for node in range(len(constants)):
        assign(circuit, node, constants[node])
    settle(circuit)


@inlined
def assign(circuit: Circuit, node: Index, value: float) -> None:
    """Set a node, and wake the gates that it may change. `settle` then computes them."""
    at = np.uint32(node)
    old = circuit.values[at]
    if value == old:
        return
    circuit.values[at] = value
    change = tally_of(value) - tally_of(old)
    for place in range(
        np.uint32(circuit.consumer_starts[at]),
        np.uint32(circuit.consumer_starts[at + np.uint32(1)]),
    ):
        consumer = np.uint32(circuit.consumers[place])
        before = circuit.slack[consumer]
        after = before + change
        circuit.slack[consumer] = after
        if (before ^ after) < 0 or max(before, after) > UNDEFINED // 2:
            _wake(circuit, consumer, True)


@kernel
def settle(circuit: Circuit) -> None:
    """Compute the woken gates. Operands come first, so one pass in order is enough."""
    for word in range(len(circuit.awake)):
        while circuit.awake[word]:
            bits = circuit.awake[word]
            circuit.awake[word] = bits & (bits - np.uint64(1))
            node = np.uint32(word * 64 + lowest_bit(bits))
            gate = circuit.gates[node]
            start, stop = circuit.starts[node], circuit.starts[node + np.uint32(1)]
            if gate <= Gate.COUNT:
                tally = circuit.slack[node] + _threshold(gate, stop - start)
                value = from_tally(gate, tally, stop - start)
            else:
                value = evaluate(gate, circuit.operands, start, stop, circuit.values)
            assign(circuit, node, value)

"""A finished circuit, evaluated by events: a gate is computed only when an operand changes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import (
    Flags,
    Floats,
    Index,
    Ints,
    Longs,
    Words,
    inlined,
    kernel,
    lowest_bit,
    starts_of,
)
from rrl_ros.rddl.gates import UNDEFINED, Gate, evaluate, from_tally, tally_of
from rrl_ros.rddl.netlist import FALSE, TRUE, Netlist, Nodes

_ALWAYS_WAKE = 1 << 62


class Circuit(NamedTuple):
    """The wiring, in the layout of `Nodes`, and the present value of every node."""

    gates: Ints
    starts: Ints
    operands: Ints
    boolean: Flags
    first_late: int
    """The gates from here on depend on an action or on noise; those before, on the state alone."""
    consumer_starts: Ints
    consumers: Ints
    values: Floats
    slack: Longs
    """A gate's tally, less what it needs to be true. It can only change as this changes sign."""
    awake: Words
    """One bit for each gate that must be computed again."""


def downstream(netlist: Netlist, inputs: Ints) -> Flags:
    """The inputs, and every gate that depends on one."""
    marked = np.zeros(len(netlist), np.bool_)
    marked[inputs] = True
    _mark_consumers(netlist.nodes, marked)
    return marked


def link(netlist: Netlist, kept: Sequence[Ints], late: Flags) -> tuple[Circuit, Ints]:
    """The part of `netlist` that `kept` needs, and each old node's new number (or -1)."""
    nodes, live = netlist.nodes, np.zeros(len(netlist), np.bool_)
    for each in kept:
        live[each] = True
    _mark_operands(nodes, live)
    is_input = nodes.gates[: len(live)] == Gate.INPUT
    is_input[[FALSE, TRUE]] = True
    late = late & ~is_input
    parts = is_input, ~is_input & ~late, late
    order = np.concatenate([np.flatnonzero(live & part) for part in parts])
    renumbered = np.full(len(live), -1, np.int32)
    renumbered[order] = np.arange(len(order))
    sizes = nodes.starts[order + 1] - nodes.starts[order]
    starts = starts_of(sizes)
    places = np.repeat(nodes.starts[order] - starts[:-1], sizes) + np.arange(
        starts[-1], dtype=np.int32
    )
    operands = renumbered[nodes.operands[places]]
    circuit = Circuit(
        gates=nodes.gates[order],
        starts=starts,
        operands=operands,
        boolean=nodes.boolean[order],
        first_late=int((live & ~late).sum()),
        consumer_starts=starts_of(np.bincount(operands, minlength=len(order))),
        consumers=np.repeat(np.arange(len(order), dtype=np.int32), sizes)[
            np.argsort(operands, kind="stable")
        ],
        values=np.zeros(len(order)),
        slack=np.zeros(len(order), np.int64),
        awake=np.zeros(len(order) // 64 + 1, np.uint64),
    )
    _power_up(circuit, nodes.constants[order])
    return circuit, renumbered


@kernel
def _mark_operands(nodes: Nodes, live: Flags) -> None:
    for node in range(len(live) - 1, -1, -1):
        for place in range(nodes.starts[node], nodes.starts[node + 1] if live[node] else 0):
            live[nodes.operands[place]] = True


@kernel
def _mark_consumers(nodes: Nodes, marked: Flags) -> None:
    for node in range(len(marked)):
        for place in range(nodes.starts[node], nodes.starts[node + 1]):
            marked[node] |= marked[nodes.operands[place]]


@inlined
def _threshold(gate: int, size: int) -> int:
    return size if gate == Gate.AND else 1 if gate == Gate.OR else -_ALWAYS_WAKE


@inlined
def _wake(circuit: Circuit, node: Index, wanted: bool) -> None:
    circuit.awake[np.uint32(node >> 6)] |= np.uint64(wanted) << np.uint64(node & 63)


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
    start, stop = circuit.consumer_starts[at], circuit.consumer_starts[np.uint32(at + 1)]
    for place in range(np.uint32(start), np.uint32(stop)):
        consumer = np.uint32(circuit.consumers[place])
        before = circuit.slack[consumer]
        after = before + change
        circuit.slack[consumer] = after
        _wake(circuit, consumer, ((before ^ after) < 0) | (max(before, after) > UNDEFINED // 2))


@inlined
def settle(circuit: Circuit) -> None:
    _compute(circuit, len(circuit.awake))


@inlined
def settle_state(circuit: Circuit) -> None:
    """Only what depends on the state alone. The rest stays awake until the next step."""
    _compute(circuit, (circuit.first_late + 63) >> 6)


@kernel
def _compute(circuit: Circuit, words: int) -> None:
    """Operands come first, so one pass in order is enough."""
    for word in range(np.uint32(words)):
        while circuit.awake[word]:
            bits = circuit.awake[word]
            circuit.awake[word] = bits & (bits - np.uint64(1))
            node = np.uint32(np.int64(word) * 64 + lowest_bit(bits))
            gate = circuit.gates[node]
            start, stop = circuit.starts[node], circuit.starts[np.uint32(node + 1)]
            if gate <= Gate.COUNT:
                tally = circuit.slack[node] + _threshold(gate, stop - start)
                value = from_tally(gate, tally, stop - start)
            else:
                value = evaluate(gate, circuit.operands, start, stop, circuit.values)
            assign(circuit, node, value)

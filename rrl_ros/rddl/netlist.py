"""A circuit under construction. Gates are simplified as they are added, and never added twice."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rrl_ros.kernels import Flags, Floats, Ints, Longs, inlined, kernel
from rrl_ros.rddl.gates import Gate, evaluate, from_tally, tally_of

FALSE, TRUE = 0, 1
"""The nodes of the constants 0 and 1."""
NODE_LIMIT = 30_000_000
_CHUNK = 1 << 18


class TooLargeError(Exception):
    """The circuit has passed NODE_LIMIT."""


def flat(tables: Iterable[Ints]) -> Ints:
    """The nodes of any number of tables, in one row."""
    return np.concatenate([np.empty(0, np.int32), *(np.ravel(table) for table in tables)])


class Nodes(NamedTuple):
    """A node comes after its operands, which are `operands[starts[node]:starts[node + 1]]`."""

    gates: Ints
    starts: Ints
    operands: Ints
    constants: Floats
    boolean: Flags
    table: Ints
    """Open addressing, from a gate and its operands to its node."""
    size: Longs


class Netlist:
    def __init__(self) -> None:
        self.nodes = _allocate(1024, 1024)
        self.constant([0.0, 1.0])

    def __len__(self) -> int:
        return int(self.nodes.size[0])

    def inputs(self, shape: tuple[int, ...], *, boolean: bool) -> Ints:
        first, size = len(self), int(np.prod(shape))
        self._reserve(size, 0)
        added = slice(first, first + size)
        self.nodes.gates[added], self.nodes.boolean[added] = Gate.INPUT, boolean
        self.nodes.starts[first + 1 : first + size + 1] = self.nodes.starts[first]
        self.nodes.size[0] += size
        return np.arange(first, first + size, dtype=np.int32).reshape(shape)

    def constant(self, values: ArrayLike) -> Ints:
        array = np.asarray(values, dtype=np.float64)
        distinct, positions = np.unique(array.ravel(), return_inverse=True)
        self._reserve(len(distinct), 0)
        added = np.empty(len(distinct), np.int32)
        _add_constants(self.nodes, distinct, added)
        return added[positions].reshape(array.shape)

    def gate(self, gate: Gate, *operands: ArrayLike) -> Ints:
        """One gate for each element of the operands, which are broadcast together."""
        return self.reduce(gate, np.stack(np.broadcast_arrays(*operands), axis=-1))

    def reduce(self, gate: Gate, operands: Ints) -> Ints:
        """One gate over each row along the last axis."""
        width = operands.shape[-1]
        added = np.empty(operands.shape[:-1], np.int32).ravel()
        rows = np.require(operands.reshape(len(added), width), np.int32, ("C", "W"))
        step = max(1, _CHUNK // (width + 1))
        for first in range(0, len(rows), step):
            chunk = rows[first : first + step]
            self._reserve(2 * len(chunk), chunk.size + len(chunk))
            _add_gates(self.nodes, int(gate), chunk, added[first : first + step])
        return added.reshape(operands.shape[:-1])

    def _reserve(self, nodes: int, operands: int) -> None:
        old, count = self.nodes, len(self)
        used = int(old.starts[count])
        if count + nodes > NODE_LIMIT or used > 4 * NODE_LIMIT:
            raise TooLargeError
        if count + nodes <= len(old.gates) and used + operands <= len(old.operands):
            return
        self.nodes = _allocate(2 * (count + nodes), 2 * (used + operands) + 1024)
        for name in ("gates", "constants", "boolean"):
            getattr(self.nodes, name)[:count] = getattr(old, name)[:count]
        self.nodes.starts[: count + 1] = old.starts[: count + 1]
        self.nodes.operands[:used] = old.operands[:used]
        _index_again(self.nodes, count)


def _allocate(nodes: int, operands: int) -> Nodes:
    return Nodes(
        gates=np.zeros(nodes, np.int32),
        starts=np.zeros(nodes + 1, np.int32),
        operands=np.zeros(operands, np.int32),
        constants=np.zeros(nodes),
        boolean=np.zeros(nodes, np.bool_),
        table=np.full(1 << (nodes + nodes // 2).bit_length(), -1, np.int32),
        size=np.zeros(1, np.int64),
    )


@inlined
def _slot(nodes: Nodes, node: int) -> int:
    """Where the table holds a node equal to this one, or else has room for it."""
    start, stop = nodes.starts[node], nodes.starts[node + 1]
    bits = np.float64(nodes.constants[node]).view(np.int64)
    code = (nodes.gates[node] + bits % 0x7FFFFFFF) & 0x7FFFFFFF
    for place in range(start, stop):
        code = (code * 0x9E3779B1 + nodes.operands[place]) & 0x7FFFFFFF
    slot = (code * 0x85EBCA6B) >> 20
    while True:
        slot &= len(nodes.table) - 1
        other = nodes.table[slot]
        if other < 0:
            return slot
        shift = nodes.starts[other] - start
        same = nodes.gates[other] == nodes.gates[node] and nodes.starts[other + 1] == stop + shift
        same &= np.float64(nodes.constants[other]).view(np.int64) == bits
        for place in range(start, stop if same else start):
            same &= nodes.operands[place] == nodes.operands[place + shift]
        if same:
            return slot
        slot += 1


@kernel
def _index_again(nodes: Nodes, count: int) -> None:
    nodes.size[0] = count
    for node in range(count):
        if nodes.gates[node] != Gate.INPUT:
            nodes.table[_slot(nodes, node)] = node


@inlined
def _intern(nodes: Nodes, gate: int, size: int, constant: float, boolean: bool) -> int:
    """The node of a gate whose `size` operands stand at the end of `nodes.operands`."""
    node = nodes.size[0]
    nodes.gates[node], nodes.constants[node], nodes.boolean[node] = gate, constant, boolean
    nodes.starts[node + 1] = nodes.starts[node] + size
    slot = _slot(nodes, node)
    if nodes.table[slot] < 0:
        nodes.table[slot] = node
        nodes.size[0] += 1
    return nodes.table[slot]


@inlined
def _constant(nodes: Nodes, value: float) -> int:
    value += 0.0  # turns -0 into 0
    return _intern(
        nodes, Gate.CONSTANT.value, 0, value, value == 0.0 or value == 1.0 or value != value
    )


@kernel
def _add_constants(nodes: Nodes, values: Floats, added: Ints) -> None:
    for place in range(len(values)):
        added[place] = _constant(nodes, values[place])


@kernel
def _add_gates(nodes: Nodes, gate: int, rows: Ints, added: Ints) -> None:
    for place in range(len(rows)):
        shortcut = _shortcut(nodes, gate, rows[place])
        added[place] = shortcut if shortcut >= 0 else _add_gate(nodes, gate, rows[place])


@inlined
def _shortcut(nodes: Nodes, gate: int, row: Ints) -> int:
    """The node that the gate comes to whatever its other operands are, or -1."""
    if gate == Gate.AND or gate == Gate.PRODUCT or gate == Gate.OR:
        decisive = TRUE if gate == Gate.OR else FALSE
        for operand in row:
            if operand == decisive:
                return decisive
    elif gate == Gate.NOT and nodes.gates[row[0]] == Gate.NOT:
        return nodes.operands[nodes.starts[row[0]]]
    elif gate == Gate.BERNOULLI and row[1] <= TRUE:
        return row[1]
    elif gate == Gate.IF:
        if row[0] <= TRUE or row[1] == row[2]:
            return row[2] if row[0] == FALSE else row[1]
        if row[1] == TRUE and row[2] == FALSE:
            return row[0]
    elif gate == Gate.MATCH:
        for place in range(1, len(row), 2):
            if row[place] == row[0]:
                return row[place + 1]
    return -1


@inlined
def _add_gate(nodes: Nodes, gate: int, row: Ints) -> int:
    adds = gate == Gate.OR or gate == Gate.SUM
    neutral = FALSE if adds else TRUE if gate == Gate.AND or gate == Gate.PRODUCT else -1
    start = stop = nodes.starts[nodes.size[0]]
    tally, known, all_boolean = 0, True, True
    for operand in row:
        if operand != neutral:
            nodes.operands[stop] = operand
            stop += 1
            tally += tally_of(nodes.constants[operand])
            known &= nodes.gates[operand] == Gate.CONSTANT
            all_boolean &= nodes.boolean[operand]
    if neutral >= 0 and stop - start < 2:
        return nodes.operands[start] if stop > start else neutral
    if all_boolean and (gate == Gate.SUM or gate == Gate.PRODUCT):
        gate = Gate.COUNT.value if gate == Gate.SUM else Gate.AND.value
    if known and gate <= Gate.COUNT:
        return _constant(nodes, from_tally(gate, tally, stop - start))
    if known:
        return _constant(nodes, evaluate(gate, nodes.operands, start, stop, nodes.constants))
    boolean = (gate <= Gate.BERNOULLI and gate != Gate.COUNT) or Gate.EQUAL <= gate <= Gate.AT_MOST
    return _intern(nodes, gate, stop - start, 0.0, all_boolean if gate == Gate.IF else boolean)

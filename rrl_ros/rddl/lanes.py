"""A circuit evaluated for 64 trajectories at once: a Boolean is a word, and a number a row."""

from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Index, Ints, Words, inlined, kernel, random_word, uniform_row
from rrl_ros.rddl.circuit import Circuit
from rrl_ros.rddl.gates import Gate, bernoulli, compare, divide, evaluate, is_probability

LANES = 64
ALL = ~np.uint64(0)
NONE = np.uint64(0)
_ONE = np.uint64(1)


class Lanes(NamedTuple):
    program: Ints
    """The gates in order; those from `first_late` on depend on an action or on noise."""
    first_late: int
    bits: Words
    undefined: Words
    """For Booleans, what NaN is for numbers. It is kept up only once `doubt[0]` is set."""
    doubt: Words
    rows: Ints
    """Each node's row of `numbers`. A Boolean has one, else -1, only if arithmetic reads it."""
    numbers: Floats
    """Row 0 is for scratch."""
    scalars: Floats


def new_lanes(circuit: Circuit, read_as_numbers: Ints) -> Lanes:
    gates, boolean, sizes = circuit.gates, circuit.boolean, np.diff(circuit.starts)
    reads_bits = np.repeat((gates <= Gate.NOT) | ((gates == Gate.IF) & boolean), sizes)
    reads_bits[circuit.starts[:-1][gates == Gate.IF]] = True
    numeric = ~boolean
    numeric[circuit.operands[~reads_bits]] = numeric[read_as_numbers] = True
    program = np.flatnonzero(sizes).astype(np.int32)
    return Lanes(
        program=program,
        first_late=int(np.searchsorted(program, circuit.first_late)),
        bits=np.where(circuit.values == 1.0, ALL, NONE),
        undefined=np.where(np.isnan(circuit.values) & (sizes == 0), ALL, NONE),
        doubt=np.array([np.isnan(circuit.values[sizes == 0]).any()], np.uint64),
        rows=np.where(numeric, np.cumsum(numeric), -1).astype(np.int32),
        numbers=np.repeat(np.concatenate(([0.0], circuit.values[numeric]))[:, None], LANES, axis=1),
        scalars=np.zeros(len(gates)),
    )


@inlined
def has(word: np.uint64, lane: int) -> bool:
    return (word >> np.uint64(lane)) & _ONE != 0


@inlined
def bit(lane: int, wanted: bool = True) -> np.uint64:
    return np.uint64(wanted) << np.uint64(lane)


@inlined
def row_of(lanes: Lanes, node: Index) -> Index:
    return np.uint32(lanes.rows[np.uint32(node)])


@inlined
def value_in(lanes: Lanes, node: int, lane: int) -> float:
    if lanes.rows[node] >= 0:
        return lanes.numbers[lanes.rows[node], lane]
    return np.nan if has(lanes.undefined[node], lane) else np.float64(has(lanes.bits[node], lane))


@inlined
def set_bits(lanes: Lanes, node: int, word: np.uint64) -> None:
    lanes.bits[np.uint32(node)] = word
    if lanes.rows[np.uint32(node)] >= 0:
        row, undefined = lanes.numbers[row_of(lanes, node)], lanes.undefined[np.uint32(node)]
        for lane in range(LANES):
            row[lane] = np.nan if has(undefined, lane) else 1.0 if has(word, lane) else 0.0


@inlined
def _set_from_row(lanes: Lanes, node: int, row: Floats) -> None:
    word, undefined = NONE, NONE
    for lane in range(LANES):
        word |= bit(lane, row[lane] == 1.0)
        undefined |= bit(lane, row[lane] != row[lane])
    lanes.undefined[np.uint32(node)] = undefined
    lanes.doubt[0] |= undefined
    set_bits(lanes, node, word)


@kernel
def sweep(circuit: Circuit, lanes: Lanes, first: int, last: int, stream: Words) -> None:
    """Compute `lanes.program[first:last]`."""
    for node in lanes.program[first:last]:
        at = np.uint32(node)
        gate, start, stop = circuit.gates[at], circuit.starts[at], circuit.starts[np.uint32(at + 1)]
        operands = circuit.operands[start:stop]
        if circuit.boolean[at] and gate <= Gate.IF:
            if lanes.doubt[0]:
                lanes.undefined[at] = _undefined(gate, operands, lanes)
            set_bits(lanes, node, _logic(gate, operands, lanes.bits))
        elif gate == Gate.BERNOULLI and _is_fixed_chance(circuit, operands[1]):
            set_bits(lanes, node, _coins(circuit.values[operands[1]], stream))
        else:
            row = lanes.numbers[0] if circuit.boolean[at] else lanes.numbers[row_of(lanes, node)]
            _arithmetic(gate, operands, lanes, row, stream)
            if circuit.boolean[at]:
                _set_from_row(lanes, node, row)


@inlined
def _is_fixed_chance(circuit: Circuit, node: int) -> bool:
    return circuit.gates[node] == Gate.CONSTANT and is_probability(circuit.values[node])


@inlined
def _logic(gate: int, operands: Ints, bits: Words) -> np.uint64:
    word = bits[np.uint32(operands[0])]
    if gate == Gate.NOT:
        return ~word
    if gate == Gate.IF:
        return (word & bits[np.uint32(operands[1])]) | (~word & bits[np.uint32(operands[2])])
    flip = ALL if gate == Gate.AND else NONE  # De Morgan
    word = (word ^ flip) | (bits[np.uint32(operands[1])] ^ flip)
    place = 2
    while place < len(operands):
        word |= bits[np.uint32(operands[np.uint32(place)])] ^ flip
        place += 1
    return word ^ flip


@inlined
def _undefined(gate: int, operands: Ints, lanes: Lanes) -> np.uint64:
    if gate == Gate.IF:
        chosen = lanes.bits[operands[0]]
        then, otherwise = lanes.undefined[operands[1]], lanes.undefined[operands[2]]
        return lanes.undefined[operands[0]] | (chosen & then) | (~chosen & otherwise)
    undefined, decided = NONE, NONE
    for operand in operands:
        undefined |= lanes.undefined[operand]
        decisive = lanes.bits[operand] if gate == Gate.OR else ~lanes.bits[operand]
        decided |= decisive & ~lanes.undefined[operand]
    return undefined & ~decided


@inlined
def _coins(chance: float, stream: Words) -> np.uint64:
    """Compares 64 random numbers with `chance`, a binary digit at a time, until all differ."""
    heads, undecided = NONE, ALL
    digits = np.uint64(min(max(chance, 0.0), 1.0 - 2.0**-53) * 2.0**63) << _ONE
    while undecided:
        digit = NONE - (digits >> np.uint64(63))
        differs = undecided & random_word(stream)
        heads, undecided, digits = heads | (differs & digit), undecided & ~differs, digits << _ONE
    return heads


@inlined
def _arithmetic(gate: int, operands: Ints, lanes: Lanes, row: Floats, stream: Words) -> None:
    if gate == Gate.COUNT:
        for lane in range(LANES):
            row[lane] = 0.0
        undefined = NONE
        for operand in operands:
            word, undefined = (
                lanes.bits[np.uint32(operand)],
                undefined | lanes.undefined[np.uint32(operand)],
            )
            for lane in range(LANES):
                row[lane] += 1.0 if has(word, lane) else 0.0
        for lane in range(LANES if undefined else 0):
            row[lane] = np.nan if has(undefined, lane) else row[lane]
        return
    last = lanes.numbers[row_of(lanes, operands[len(operands) - 1])]
    if gate == Gate.IF:
        word, undefined, then = (
            lanes.bits[operands[0]],
            lanes.undefined[operands[0]],
            lanes.numbers[row_of(lanes, operands[1])],
        )
        for lane in range(LANES):
            yes, no = then[lane], last[lane]
            row[lane] = np.nan if has(undefined, lane) else yes if has(word, lane) else no
        return
    first = lanes.numbers[row_of(lanes, operands[0])]
    if gate == Gate.BERNOULLI:
        uniform_row(stream, row)
        for lane in range(LANES):
            row[lane] = bernoulli(row[lane], last[lane])
    elif gate == Gate.SUM or gate == Gate.PRODUCT:
        for lane in range(LANES):
            row[lane] = first[lane]
        for operand in operands[1:]:
            other = lanes.numbers[row_of(lanes, operand)]
            for lane in range(LANES):
                row[lane] = row[lane] + other[lane] if gate == Gate.SUM else row[lane] * other[lane]
    elif gate == Gate.NEGATE:
        for lane in range(LANES):
            row[lane] = -first[lane]
    elif gate == Gate.DIVIDE:
        for lane in range(LANES):
            row[lane] = divide(first[lane], last[lane])
    elif gate <= Gate.AT_MOST:
        for lane in range(LANES):
            row[lane] = compare(gate, first[lane], last[lane])
    else:
        _lane_by_lane(gate, operands, lanes, row)


@kernel
def _lane_by_lane(gate: int, operands: Ints, lanes: Lanes, row: Floats) -> None:
    for lane in range(LANES):
        for operand in operands:
            lanes.scalars[np.uint32(operand)] = lanes.numbers[row_of(lanes, operand)][lane]
        row[lane] = evaluate(gate, operands, 0, len(operands), lanes.scalars)

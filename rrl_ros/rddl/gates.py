"""The gates of a circuit, and what each computes.

Every value is a float. Gates are pure: chance comes in through noise inputs, uniform on [0, 1).
NaN stands for "undefined", as after 0/0 or Bernoulli(2). It spreads to whatever depends on it,
but not from a branch that is not taken, nor past an operand that decides an `and` or an `or`.
"""

import math
from enum import IntEnum

import numpy as np

from rrl_ros.kernels import Floats, Ints, inlined, kernel

Gate = IntEnum(
    "Gate",
    "INPUT CONSTANT AND OR COUNT NOT IF BERNOULLI SUM PRODUCT NEGATE DIVIDE EQUAL LESS AT_MOST "
    "MATCH PICK MIN MAX ARGMAX ABS SGN ROUND FLOOR CEIL SQRT EXP LN SIN COS TAN ASIN ACOS ATAN "
    "SINH COSH TANH POW DIV MOD HYPOT POISSON BINOMIAL GAMMA",
    start=0,
    module=__name__,
)

UNDEFINED = 1 << 31
"""What an undefined operand adds to a tally, where a true one adds 1."""
PROBABILITY_TOLERANCE = 1e-5


@inlined
def tally_of(value: float) -> int:
    return UNDEFINED if value != value else int(value != 0.0)


@inlined
def from_tally(gate: int, tally: int, size: int) -> float:
    """AND, OR and COUNT follow from the tally of their operands, with no look at each."""
    true, undefined = tally & (UNDEFINED - 1), tally >> 31
    if gate == Gate.AND and true + undefined < size:
        return 0.0
    if gate == Gate.OR and true > 0:
        return 1.0
    if undefined:
        return np.nan
    return 1.0 if gate == Gate.AND else float(true)


@inlined
def is_probability(value: float) -> bool:
    return abs(value - 0.5) <= 0.5 + PROBABILITY_TOLERANCE


@inlined
def bernoulli(noise: float, probability: float) -> float:
    return np.float64(noise < probability) if is_probability(probability) else np.nan


@inlined
def divide(dividend: float, divisor: float) -> float:
    return dividend / (divisor if divisor else np.nan)


@inlined
def compare(gate: int, left: float, right: float) -> float:
    holds = ((left < right) & (gate != Gate.EQUAL)) | ((left == right) & (gate != Gate.LESS))
    return np.nan if (left != left) | (right != right) else np.float64(holds)


@inlined
def _read(operands: Ints, place: int, values: Floats) -> float:
    return values[np.uint32(operands[np.uint32(place)])]


@inlined
def evaluate(gate: int, operands: Ints, start: int, stop: int, values: Floats) -> float:
    """Any gate from NOT on, over `operands[start:stop]`."""
    first = _read(operands, start, values)
    if gate == Gate.NOT:
        return 1.0 - first
    if gate == Gate.IF:
        return first if first != first else _read(operands, start + (1 if first else 2), values)
    if gate == Gate.BERNOULLI:
        return bernoulli(first, _read(operands, start + 1, values))
    if gate == Gate.SUM:
        for place in range(start + 1, stop):
            first += _read(operands, place, values)
        return first
    if gate == Gate.PRODUCT:
        for place in range(start + 1, stop):
            first *= _read(operands, place, values)
        return first
    if gate == Gate.NEGATE:
        return -first
    last = _read(operands, stop - 1, values)
    if gate == Gate.DIVIDE:
        return divide(first, last)
    if gate <= Gate.AT_MOST:
        return compare(gate, first, last)
    if gate <= Gate.ARGMAX:
        return _choose(gate, operands, start, stop, values)
    if gate <= Gate.HYPOT:
        return _function(gate, first, last)
    return _quantile(gate, first, _read(operands, start + 1, values), last)


@kernel
def _choose(gate: int, operands: Ints, start: int, stop: int, values: Floats) -> float:
    first = values[operands[start]]
    if gate == Gate.MATCH:  # a subject, then pairs of a key and its result
        for place in range(start + 1, stop, 2):
            if values[operands[place]] == first:
                return values[operands[place + 1]]
        return np.nan
    if gate == Gate.PICK:  # noise, then probabilities; gives the position drawn
        total, drawn = 0.0, 0
        for place in range(start + 1, stop):
            probability = values[operands[place]]
            if not probability >= -PROBABILITY_TOLERANCE:
                return np.nan
            if total <= first and probability > 0.0:
                drawn = place - start - 1
            total += probability
        return float(drawn) if abs(total - 1.0) <= 100 * PROBABILITY_TOLERANCE else np.nan
    best = start
    for place in range(start, stop):
        value, leader = values[operands[place]], values[operands[best]]
        if value != value:
            return np.nan
        if value < leader if gate == Gate.MIN else value > leader:
            best = place
    return float(best - start) if gate == Gate.ARGMAX else values[operands[best]]


@kernel
def _function(gate: int, x: float, y: float) -> float:
    # fmt: off
    return (
        abs(x) if gate == Gate.ABS else np.sign(x) if gate == Gate.SGN
        else np.rint(x) if gate == Gate.ROUND else np.floor(x) if gate == Gate.FLOOR
        else np.ceil(x) if gate == Gate.CEIL else np.sqrt(x) if gate == Gate.SQRT
        else np.exp(x) if gate == Gate.EXP else np.log(x) if gate == Gate.LN
        else np.sin(x) if gate == Gate.SIN else np.cos(x) if gate == Gate.COS
        else np.tan(x) if gate == Gate.TAN else np.arcsin(x) if gate == Gate.ASIN
        else np.arccos(x) if gate == Gate.ACOS else np.arctan(x) if gate == Gate.ATAN
        else np.sinh(x) if gate == Gate.SINH else np.cosh(x) if gate == Gate.COSH
        else np.tanh(x) if gate == Gate.TANH else np.power(x, y) if gate == Gate.POW
        else np.hypot(x, y) if gate == Gate.HYPOT else np.nan if y == 0.0 or abs(x) > 2.0**53
        else x // y if gate == Gate.DIV else x % y
    )
    # fmt: on


@kernel
def _quantile(gate: int, noise: float, size: float, chance: float) -> float:
    """Draws by inverting the distribution function, so that equal noise gives an equal draw."""
    if not (0.0 <= size < 1e9) or (gate == Gate.BINOMIAL and not 0.0 <= chance <= 1.0):
        return np.nan
    if gate == Gate.GAMMA:
        return _gamma_quantile(noise, size) if size else np.nan
    binomial = gate == Gate.BINOMIAL
    mean = size * chance if binomial else size
    if mean == 0.0 or (binomial and chance == 1.0):
        return mean
    reach = 9.0 * math.sqrt(mean) + 30.0  # all but 1e-17 of the mass
    drawn = max(0.0, np.floor(mean - reach))
    while drawn < mean + reach and not (binomial and drawn == size):
        log_mass = -math.lgamma(drawn + 1.0)
        if binomial:
            log_mass += math.lgamma(size + 1.0) - math.lgamma(size - drawn + 1.0)
            log_mass += drawn * math.log(chance) + (size - drawn) * math.log1p(-chance)
        else:
            log_mass += drawn * math.log(mean) - mean
        noise -= math.exp(log_mass)
        if noise < 0.0:
            break
        drawn += 1.0
    return drawn


@kernel
def _gamma_quantile(noise: float, shape: float) -> float:
    """Bisection in the logarithm, on the series for the incomplete gamma function."""
    low, high = -700.0, math.log(shape + 9.0 * math.sqrt(shape) + 40.0)
    for _ in range(50):
        middle = (low + high) / 2.0
        x, term, series, order = math.exp(middle), 1.0, 1.0, shape
        while term > 1e-16 * series:
            order += 1.0
            term *= x / order
            series += term
        if series * math.exp(shape * middle - x - math.lgamma(shape + 1.0)) < noise:
            low = middle
        else:
            high = middle
    return math.exp(low)

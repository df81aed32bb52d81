"""RDDL's operators and distributions, in terms of gates."""

import math
from collections.abc import Callable

from rrl_ros.kernels import Ints
from rrl_ros.rddl.gates import Gate

_GATES = {
    "^": Gate.AND, "|": Gate.OR, "~": Gate.NOT, "+": Gate.SUM, "-": Gate.NEGATE, "*": Gate.PRODUCT,
    "/": Gate.DIVIDE, "==": Gate.EQUAL, "<=>": Gate.EQUAL, "<": Gate.LESS, "<=": Gate.AT_MOST,
    "fmod": Gate.MOD, "exists": Gate.OR, "forall": Gate.AND, "avg": Gate.SUM, "prod": Gate.PRODUCT,
    "argmin": Gate.ARGMAX,
}  # fmt: skip


def gate_for(operator: str) -> Gate:
    return _GATES.get(operator) or Gate[operator.upper()]


def apply(
    operator: str,
    operands: list[Ints],
    *,
    gate: Callable[..., Ints],
    constant: Callable[[float], Ints],
    noise: Callable[[], Ints],
) -> Ints:
    def op(name: str, *nodes: Ints | float) -> Ints:
        return gate(gate_for(name), *(constant(n) if type(n) in (int, float) else n for n in nodes))  # type: ignore[arg-type]

    def minus(left: Ints | float, right: Ints) -> Ints:
        return op("+", left, op("-", right))

    def non_negative(value: Ints) -> Ints:
        return op("if", op("<", value, 0), math.nan, value)

    def exponential() -> Ints:
        return op("-", op("ln", minus(1, noise())))

    match operator, operands:
        case "KronDelta" | "DiracDelta", [value]:
            return value
        case "=>", [premise, conclusion]:
            return op("|", op("~", premise), conclusion)
        case "~=", sides:
            return op("~", op("==", *sides))
        case ">" | ">=", [left, right]:
            return op(operator.replace(">", "<"), right, left)
        case "log", [value, base]:
            return op("/", op("ln", value), op("ln", base))
        case "Bernoulli" | "Poisson" | "Binomial", parameters:
            return op(operator, noise(), *parameters)
        case "Uniform", [low, high]:
            return op("+", low, op("*", non_negative(minus(high, low)), noise()))
        case "Exponential", [scale]:
            return op("*", non_negative(scale), exponential())
        case "Weibull", [shape, scale]:
            power = op("/", 1, non_negative(shape))
            return op("*", non_negative(scale), op("pow", exponential(), power))
        case "Normal", [mean, variance]:  # Box and Muller
            radius = op("sqrt", op("*", 2, variance, exponential()))
            return op("+", mean, op("*", radius, op("cos", op("*", math.tau, noise()))))
        case "Geometric", [chance]:
            rate = op("-", op("ln", minus(1, non_negative(chance))))
            return op("+", 1, op("floor", op("/", exponential(), rate)))
        case "Gamma", [shape, scale]:
            return op("*", non_negative(scale), op("Gamma", noise(), shape))
        case "Beta", shapes:
            first, second = (op("Gamma", noise(), shape) for shape in shapes)
            return op("/", first, op("+", first, second))
    return op(operator, *operands)

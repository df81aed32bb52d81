"""Says where a value may have become undefined. Kernels know only which one did."""

from rrl_ros.errors import InputError
from rrl_ros.rddl.problem import expansion, is_random
from rrl_ros.rddl.syntax import Constant, Domain, Expr, Operation

_CAUSES = {
    "Bernoulli": "the probability is outside [0, 1]",
    **dict.fromkeys(
        ("Discrete", "UnnormDiscrete"), "a probability is negative, or they do not add up to 1"
    ),
    "/": "a division by zero",
    **dict.fromkeys(("div", "mod", "fmod"), "a division by zero, or of a number above 2^53"),
    **{
        name: f"{name}[...] is outside its domain"
        for name in ("sqrt", "ln", "log", "pow", "asin", "acos")
    },
}


def undefined_error(what: str, expr: Expr, domain: Domain) -> InputError:
    primed = (domain.cpfs[atom.name].body for atom in expr.atoms() if atom.primed)
    parts = (part for each in (expr, *primed) for part in expansion(each, domain))
    suspects = {(cause, part.at): None for part in parts if (cause := _cause(part))}
    if not suspects:
        return InputError(f"{what} has no value: a number has grown too large", expr.at)
    (cause, at), *others = suspects
    rest = "".join(f"; or, on line {at and at.line}, {cause}" for cause, at in others[:4])
    return InputError(f"{what} has no value: {cause}{rest}", at)


def _cause(expr: Expr) -> str | None:
    name = getattr(expr, "operator", "Discrete" if is_random(expr) else "")
    if isinstance(expr, Operation) and isinstance(last := expr.operands[-1], Constant):
        number = 0 if isinstance(last.value, str) else last.value
        if (name == "Bernoulli" and 0 <= number <= 1) or (name == "/" and number):
            return None
    return _CAUSES.get(name) or (
        f"a parameter of {name} is out of range" if is_random(expr) else None
    )

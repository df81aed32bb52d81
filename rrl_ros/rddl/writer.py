"""Writes instances and formulas as RDDL text."""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np

from rrl_ros.rddl.expressions import DISTRIBUTIONS
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import (
    Aggregation,
    Assignment,
    Atom,
    Constant,
    Expr,
    Operation,
    Switch,
    Value,
    Variable,
)

_KEYWORDS = """
    action-fluent action-preconditions argmax argmin Bernoulli Beta Binomial bool case cdfs cpfs
    default derived-fluent det DiracDelta discount Discrete domain else exists Exponential false
    forall Gamma Geometric horizon if init-state instance int interm-fluent KronDelta level
    max-nondef-actions neg-inf non-fluent non-fluents Normal object objects observ-fluent otherwise
    Poisson policy pos-inf pvariables real requirements reward row col state-action-constraints
    state-fluent state-invariants switch termination then true types Uniform Weibull
""".split()  # noqa: SIM905


def identifiers(problem: Problem) -> dict[tuple[str, str], str]:
    """For each type and object, a name that is distinct and that any RDDL tool accepts."""
    taken = {*_KEYWORDS, *problem.domain.fluents, *problem.domain.types}
    names = {}
    for type_, objects in problem.objects.items():
        for name in objects:
            if problem.domain.types[type_]:
                names[type_, name] = f"@{name}"
                continue
            plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
            slug = "_".join(re.findall(r"[A-Za-z0-9]+", plain))
            slug = slug if slug[:1].isalpha() else f"{type_}_{slug}".rstrip("_")
            while slug in taken:
                slug = f"{slug}_{type_}"
            taken.add(slug)
            names[type_, name] = slug
    return names


def instance_text(problem: Problem) -> str:
    domain, instance, names = problem.domain, problem.instance, identifiers(problem)

    def value(given: Value, type_: str) -> str:
        return names[type_, given] if isinstance(given, str) else str(given).lower()

    def fact(each: Assignment) -> str:
        fluent = domain.fluents[each.fluent]
        objects = ", ".join(map(value, each.objects, fluent.parameters))
        head = f"{each.fluent}({objects})" if objects else each.fluent
        return f"{head};" if each.value is True else f"{head} = {value(each.value, fluent.range)};"

    def section(title: str, lines: list[str]) -> list[str]:
        return (
            [f"    {title} {{", *(f"        {line}" for line in lines), "    };"] if lines else []
        )

    objects = [
        f"{type_} : {{{', '.join(names[type_, name] for name in members)}}};"
        for type_, members in instance.objects.items()
    ]
    return "\n".join([
        f"non-fluents {instance.name}_facts {{",
        f"    domain = {domain.name};",
        *section("objects", objects),
        *section("non-fluents", [*map(fact, instance.non_fluents)]),
        "}",
        "",
        f"instance {instance.name} {{",
        f"    domain = {domain.name};",
        f"    non-fluents = {instance.name}_facts;",
        *section("init-state", [*map(fact, instance.initial_state)]),
        f"    max-nondef-actions = {instance.concurrency or 'pos-inf'};",
        f"    horizon = {instance.horizon};",
        f"    discount = {instance.discount};",
        "}",
        "",
    ])  # fmt: skip


def formula_text(expr: Expr) -> str:
    """Any expression but a `Discrete`."""
    if isinstance(expr, Operation) and not expr.operator[0].isalpha():
        return " ".join(a + formula_text(each) + b for a, each, b in joined_operands(expr))
    parts = [*map(formula_text, expr.operands)]
    match expr:
        case Constant(float(value)):  # other parsers take no exponent
            return np.format_float_positional(value, trim="0")
        case Constant(value):
            return f"@{value}" if isinstance(value, str) else str(value).lower()
        case Variable(name):
            return name
        case Atom(name, primed):
            return name + "'" * primed + (f"({', '.join(parts)})" if parts else "")
        case Aggregation(operator, variables):
            scope = ", ".join(f"{name} : {type_}" for name, type_ in variables)
            return f"{operator}_{{{scope}}} [{parts[0]}]"
        case Switch(cases):
            labels = (f"case @{each}" if each else "default" for each in cases)
            branches = ", ".join(map("{} : {}".format, labels, parts[1:]))
            return f"switch ({parts[0]}) {{{branches}}}"
        case Operation("if"):
            return "if ({}) then [{}] else [{}]".format(*parts)
    assert isinstance(expr, Operation)
    brackets = "({})" if expr.operator in DISTRIBUTIONS else "[{}]"
    return expr.operator + brackets.format(", ".join(parts))


def joined_operands(expr: Operation) -> Iterator[tuple[str, Expr, str]]:
    """Each with the operator and the bracket before it, and the bracket after."""
    for place, each in enumerate(expr.operands):
        sign = expr.operator if len(expr.operands) == 1 else f"{expr.operator} " * (place > 0)
        if sign == "+ " and _is_operation(each, "-"):
            sign, each = "- ", each.operands[0]
        # Parsers differ in how far `~` reaches over arithmetic.
        is_tight = (
            isinstance(each, Constant | Variable | Atom)
            or _is_operation(each, *DISTRIBUTIONS)
            or (_is_operation(each, "~") and expr.operator in ("^", "|", "=>"))
            or (_is_operation(each, "-") and expr.operator in ("*", "+") and not place)
        )
        yield (sign, each, "") if is_tight else (f"{sign}[", each, "]")


def _is_operation(expr: Expr, *operators: str) -> bool:
    return isinstance(expr, Operation) and expr.operator in operators

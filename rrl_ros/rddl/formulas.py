"""Conditions on the state: built, rewritten, and read from a user's text."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from rrl_ros.errors import InputError
from rrl_ros.rddl.parser import parse_formula
from rrl_ros.rddl.problem import Problem, expansion, is_random, mentions
from rrl_ros.rddl.syntax import (
    Aggregation,
    Atom,
    Constant,
    Domain,
    Expr,
    Fluent,
    Kind,
    Operation,
    TypedVariables,
    Variable,
    atom,
    operation,
)
from rrl_ros.rddl.typecheck import TypeChecker

ALWAYS, NEVER = Constant(True), Constant(False)


def all_of(parts: Iterable[Expr]) -> Expr:
    return _chain("^", [part for part in parts if part != ALWAYS] or [ALWAYS])


def any_of(parts: Iterable[Expr]) -> Expr:
    return _chain("|", [part for part in parts if part != NEVER] or [NEVER])


def _chain(operator: str, parts: list[Expr]) -> Expr:
    return operation(operator, *parts) if len(parts) > 1 else parts[0]


def opposite(expr: Expr) -> Expr:
    match expr:
        case Operation("~"):
            return expr.operands[0]
        case Operation("~="):
            return operation("==", *expr.operands)
    return operation("~", expr)


def quantified(operator: str, variables: TypedVariables, body: Expr) -> Expr:
    return Aggregation(operator, variables, operands=(body,)) if variables else body


def scope_of(fluent: Fluent) -> TypedVariables:
    return tuple((f"?{type_}_{place + 1}", type_) for place, type_ in enumerate(fluent.parameters))


def any_atom(fluent: Fluent) -> Atom:
    """The fluent, applied to the variables of `scope_of`."""
    return atom(fluent.name, *dict(scope_of(fluent)))


def variables_in(expr: Expr) -> set[str]:
    return {part.name for part in expr.walk() if isinstance(part, Variable)}


def substituted(expr: Expr, changes: Mapping[Expr, Expr]) -> Expr:
    if isinstance(expr, Variable | Atom) and expr in changes:
        return changes[expr]
    if isinstance(expr, Aggregation):
        own = {Variable(name) for name, _ in expr.variables}
        changes = {old: new for old, new in changes.items() if old not in own}
    return expr.with_operands(*(substituted(each, changes) for each in expr.operands))


def at_step(expr: Expr, domain: Domain, *, primed: bool) -> Expr:
    """`expr` with all its state fluents read in the present state, or all in the next."""
    states = (each for each in expr.atoms() if domain.fluents[each.name].kind == Kind.STATE)
    return substituted(expr, {each: replace(each, primed=primed) for each in states})


def reads(expr: Expr, domain: Domain, *kinds: Kind) -> bool:
    return mentions(expr, domain, (fluent.name for fluent in domain.of_kind(*kinds)))


def is_observable(expr: Expr, domain: Domain, hidden: Collection[str] = ()) -> bool:
    """Whether the present state and the visible non-fluents decide it."""
    parts = expansion(expr, domain)
    return not (
        any(is_random(part) or getattr(part, "primed", False) for part in parts)
        or reads(expr, domain, Kind.ACTION)
        or mentions(expr, domain, hidden)
    )


def read_condition(text: str, problem: Problem, hidden: Collection[str]) -> Expr:
    checker = TypeChecker(problem.domain, problem.instance.objects)
    condition = checker.expect(parse_formula(text), "bool", "a condition", {})
    if not is_observable(condition, problem.domain, hidden):
        raise InputError("a condition cannot read an action, a hidden fact, chance or a prime")
    return condition

"""Takes a reward apart into the conditions that it pays for and those that it charges for."""

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

import numpy as np

from rrl_ros.rddl.formulas import (
    ALWAYS,
    all_of,
    at_step,
    is_observable,
    opposite,
    reads,
    substituted,
)
from rrl_ros.rddl.netlist import TRUE
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.rddl.syntax import (
    Aggregation,
    Atom,
    Constant,
    Domain,
    Expr,
    Kind,
    Operation,
    TypedVariables,
    operation,
)
from rrl_ros.rddl.typecheck import TypeChecker


class Term(NamedTuple):
    condition: Expr
    scope: TypedVariables = ()
    sign: int = 1
    """0 where the amount depends on the state."""
    factors: tuple[Expr, ...] = ()
    """The fixed numbers that it is multiplied by."""

    def parts(self) -> tuple[list[Expr], TypedVariables]:
        """What must all hold, and the variables of the `exists` among them."""
        parts, variables, pending = list[Expr](), list[tuple[str, str]](), [self.condition]
        while pending:
            match part := pending.pop():
                case Operation("^") | Aggregation("exists"):
                    variables += getattr(part, "variables", ())
                    pending += reversed(part.operands)
                case _:
                    parts.append(part)
        return parts, tuple(variables)


def terms_of(problem: Problem) -> Iterator[Term]:
    return _terms(Term(problem.domain.reward), problem)


def needs_an_action(term: Term, domain: Domain) -> bool:
    atoms = (domain.fluents[each.name] for each in term.parts()[0] if isinstance(each, Atom))
    return any(each.kind == Kind.ACTION and not each.default for each in atoms)


def is_a_cost(term: Term, domain: Domain) -> bool:
    """It is charged whatever happens, or only for taking an action."""
    return term.sign < 0 and (needs_an_action(term, domain) or term.condition == ALWAYS)


def can_be_earned_again(term: Term, others: list[Term], problem: Problem) -> bool:
    """Whether it may pay to undo what it rewards, and to do it again.

    Not if it is paid for a state, if a flag that stays set stops it, or if undoing costs as much.
    """
    domain, parts = problem.domain, term.parts()[0]
    flags = [each.name for part in parts if isinstance(each := opposite(part), Atom)]
    flags = [name for name in flags if domain.fluents[name].kind == Kind.STATE]

    def setting(other: Term) -> tuple[object, ...]:
        fixed = [e for e in other.parts()[0] if not reads(e, domain, Kind.STATE, Kind.ACTION)]
        return other.factors, other.scope, fixed

    is_for_a_state = not flags and is_observable(term.condition, domain)
    is_refunded = any(each.sign < 0 and setting(each) == setting(term) for each in others)
    return not (is_for_a_state or is_refunded or any(_stays_set(each, problem) for each in flags))


def _stays_set(fluent: str, problem: Problem) -> bool:
    cpf = problem.domain.cpfs[fluent]
    once_set = substituted(cpf.body, {at_step(cpf.head, problem.domain, primed=False): ALWAYS})
    scope = tuple(zip(cpf.variables, problem.domain.fluents[fluent].parameters, strict=True))
    return bool((Simulator(problem, probes=[(once_set, scope)]).probes[0] == TRUE).all())


def _terms(term: Term, problem: Problem) -> Iterator[Term]:
    def inner(part: Expr, sign: int = 1, scope: TypedVariables = ()) -> Iterator[Term]:
        changed = term._replace(condition=part, sign=term.sign * sign, scope=term.scope + scope)
        return _terms(changed, problem) if sign else iter(())

    match expr := term.condition:
        case Operation("+"):
            for operand in expr.operands:
                yield from inner(operand)
        case Operation("-" | "~"):
            yield from inner(expr.operands[0], -1)
        case Aggregation("sum", variables):
            yield from inner(expr.operands[0], scope=variables)
        case Aggregation("forall", variables) if term.sign > 0:
            body = expr.operands[0]
            if isinstance(body, Operation) and body.operator == "=>":
                body = operation("^", *body.operands)
            yield from inner(body, scope=variables)
        case Operation("*"):
            signs = {each: _sign(each, problem) for each in expr.operands}
            fixed = [each for each, sign in signs.items() if sign is not None]
            term = term._replace(factors=(*term.factors, *fixed))
            rest = [each for each in signs if each not in fixed]
            if len(rest) > 1 and not all(_is_truth(each, term, problem) for each in rest):
                yield term._replace(sign=0)
            else:
                yield from inner(all_of(rest), prod(signs[each] or 0 for each in fixed))
        case Operation("if", operands=(test, then, otherwise)):
            first, second = _sign(then, problem), _sign(otherwise, problem)
            if first is None or (first < 0 and second not in (0, 1)):
                yield term._replace(sign=0)
            else:
                yield from inner(test, first or -(second or 0))
                # What is left where a goal's test fails is a cost, if anything.
                yield from (each for each in inner(otherwise) if first <= 0 or not each.sign)
        case _ if (sign := _sign(expr, problem)) is not None:
            yield from [term._replace(condition=ALWAYS, sign=term.sign * sign)] * abs(sign)
        case _:
            yield term if _is_truth(expr, term, problem) else term._replace(sign=0)


def _is_truth(expr: Expr, term: Term, problem: Problem) -> bool:
    checker = TypeChecker(problem.domain, problem.instance.objects)
    return checker.is_condition(expr, dict(term.scope))


def _sign(expr: Expr, problem: Problem) -> int | None:
    """The sign of a number that never changes, and is alike for all objects; else None."""
    match expr:
        case Constant(value) if not isinstance(value, str):
            return int(np.sign(float(value)))
        case Operation("-") if (sign := _sign(expr.operands[0], problem)) is not None:
            return -sign
        case Atom(name):
            fluent = problem.domain.fluents[name]
            if fluent.kind == Kind.NON_FLUENT and fluent.range in ("int", "real"):
                given = [each.value for each in problem.instance.non_fluents if each.fluent == name]
                is_whole = len(given) == prod(problem.shape(fluent.parameters))
                values = given if is_whole else [*given, fluent.default or 0]
                signs = {int(np.sign(float(each))) for each in values} - {0}
                return None if len(signs) > 1 else sum(signs)
    return None

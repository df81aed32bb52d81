"""Reads goals out of a domain's reward (Ng §3.4.2), with no knowledge of any name."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rrl_ros.logic.literals import Literal
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import (
    Aggregation,
    Atom,
    Constant,
    Domain,
    Expr,
    Kind,
    Operation,
    TypedVariables,
    Variable,
    atom,
    conjuncts,
    operation,
)


@dataclass(frozen=True)
class Goal:
    """One goal for each binding of `variables` that makes `given` true."""

    variables: TypedVariables
    given: tuple[Literal, ...]
    """What sets the goal, which the agent cannot bring about for objects of its choice."""
    target: tuple[Literal, ...]
    """What achieves it."""

    @property
    def achieved(self) -> Expr:
        return _all_of(self.given + self.target)

    def is_set(self, *, next_step: bool, domain: Domain) -> Expr:
        def read(each: Literal) -> Expr:
            primed = next_step and domain.fluents[each.predicate].kind == Kind.STATE
            return replace(atom(each.predicate, *map(str, each.terms)), primed=primed)

        return operation("^", Constant(True), *map(read, self.given))

    @property
    def active(self) -> Expr:
        return operation("^", _all_of(self.given), operation("~", _all_of(self.target)))

    def involving(self, subject: Variable, type_: str) -> Iterator[Expr]:
        """For each place that `subject` could have in an active goal, whether it does."""
        for name, its_type in self.variables:
            if its_type == type_:
                others = tuple(each for each in self.variables if each[0] != name)
                body = _renamed(self.active, Variable(name), subject)
                yield Aggregation("exists", others, operands=(body,))


def _renamed(expr: Expr, old: Variable, new: Variable) -> Expr:
    renamed = (_renamed(operand, old, new) for operand in expr.operands)
    return new if expr == old else expr.with_operands(*renamed)


def _all_of(literals: tuple[Literal, ...]) -> Expr:
    atoms = [atom(each.predicate, *map(str, each.terms)) for each in literals]
    signed = (
        operation("~", each) if literal.negated else each
        for each, literal in zip(atoms, literals, strict=True)
    )
    return operation("^", Constant(True), *signed)


def infer_goals(problems: list[Problem]) -> list[Goal]:
    """Each conjunction of literals that earns a reward in one of the problems."""
    found = (
        _as_goal(condition, scope, problem.domain)
        for problem in problems
        for condition, scope in _rewarded(problem.domain.reward, (), 1, problem)
    )
    return [goal for goal in dict.fromkeys(found) if goal]


def _rewarded(
    expr: Expr, scope: TypedVariables, sign: int, problem: Problem
) -> Iterator[tuple[Expr, TypedVariables]]:
    """The conditions whose truth raises `sign * expr`."""
    match expr:
        case Operation("+"):
            for operand in expr.operands:
                yield from _rewarded(operand, scope, sign, problem)
        case Operation("-" | "~"):
            yield from _rewarded(expr.operands[0], scope, -sign, problem)
        case Aggregation("sum", variables):
            yield from _rewarded(expr.operands[0], scope + variables, sign, problem)
        case Aggregation("forall"):
            for body, variables in conjuncts(expr, scope) if sign > 0 else ():
                implies = isinstance(body, Operation) and body.operator == "=>"
                yield operation("^", *body.operands) if implies else body, variables
        case Operation("*"):
            signs = [_sign(operand, problem) for operand in expr.operands]
            rest = [each for each, known in zip(expr.operands, signs, strict=True) if known is None]
            sign *= int(np.prod([known for known in signs if known is not None]))
            if rest:
                factor = operation("^", *rest) if len(rest) > 1 else rest[0]
                yield from _rewarded(factor, scope, sign, problem)
        case Operation("if", operands=(condition, then, _)):
            yield from _rewarded(condition, scope, sign * (_sign(then, problem) or 0), problem)
        case _ if sign > 0:
            yield expr, scope


def _sign(expr: Expr, problem: Problem) -> int | None:
    """The sign of a number that never changes; None for anything else."""
    match expr:
        case Constant(value) if not isinstance(value, str):
            return int(np.sign(float(value)))
        case Operation("-") if (sign := _sign(expr.operands[0], problem)) is not None:
            return -sign
        case Atom(name):
            fluent = problem.domain.fluents[name]
            if fluent.kind == Kind.NON_FLUENT and fluent.range in ("int", "real"):
                given = [each.value for each in problem.instance.non_fluents if each.fluent == name]
                return int(np.sign(sum(map(float, given or [fluent.default or 0]))))
    return None


def _flatten(expr: Expr, existential: list[tuple[str, str]]) -> Iterator[Literal | None]:
    """The literals of a conjunction, and None for a part that is no literal."""
    match expr:
        case Operation("^") | Aggregation("exists"):
            existential += getattr(expr, "variables", ())
            for operand in expr.operands:
                yield from _flatten(operand, existential)
        case Operation("~", operands=(Atom() as negated,)):
            yield from (each and each.opposite for each in _flatten(negated, existential))
        case Atom(name) if all(isinstance(term, Variable) for term in expr.operands):
            yield Literal(name, tuple(getattr(term, "name", "") for term in expr.operands))
        case _:
            yield None


def _as_goal(condition: Expr, scope: TypedVariables, domain: Domain) -> Goal | None:
    existential: list[tuple[str, str]] = []
    parts = list(_flatten(condition, existential))
    literals = [each for each in parts if each and domain.fluents[each.predicate].range == "bool"]
    kinds = {each: domain.fluents[each.predicate].kind for each in literals}
    if len(literals) < len(parts) or not {*kinds.values()} <= {Kind.STATE, Kind.NON_FLUENT}:
        return None
    given = [each for each in literals if not each.negated and _is_given(each.predicate, domain)]
    # A negated flag only keeps the reward from being paid twice.
    target = [each for each in literals if each not in given and not each.negated]
    used = {name for each in given + target for name in each.variables}
    fixed = {name for each in given for name in each.variables} | {name for name, _ in scope}
    if not target or used - fixed:
        return None
    variables = tuple(each for each in (*scope, *existential) if each[0] in used)
    return Goal(variables, tuple(given), tuple(target))


def _is_given(name: str, domain: Domain) -> bool:
    """A non-fluent, or a fluent whose objects only non-fluents choose: a revealed fact."""
    if domain.fluents[name].kind == Kind.NON_FLUENT:
        return True
    cpf = domain.cpfs[name]
    choosers = {
        domain.fluents[each.name].kind
        for each in cpf.body.atoms()
        if each.name != name and set(each.operands) & set(cpf.head.operands)
    }
    return choosers == {Kind.NON_FLUENT}

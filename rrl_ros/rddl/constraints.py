"""Sorts a domain's constraints into guards on single actions, joint constraints and invariants."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from rrl_ros.kernels import Ints
from rrl_ros.rddl.gates import Gate
from rrl_ros.rddl.grounding import Grounder
from rrl_ros.rddl.netlist import TRUE
from rrl_ros.rddl.problem import mentions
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
)


@dataclass
class Legality:
    guards: Ints
    """For each action, a node that tells from the state alone whether it may be taken."""
    joint: Ints
    """Nodes that must all hold once the actions are set."""


def conjuncts(expr: Expr, scope: TypedVariables = ()) -> Iterator[tuple[Expr, TypedVariables]]:
    """The parts that must each hold, for every binding of their scope."""
    match expr:
        case Operation("^"):
            for operand in expr.operands:
                yield from conjuncts(operand, scope)
        case Aggregation("forall", variables):
            yield from conjuncts(expr.operands[0], scope + variables)
        case _:
            yield expr, scope


def split_constraints(domain: Domain) -> tuple[list[Expr], list[Expr]]:
    """The preconditions, and the invariants of the state."""
    actions = [fluent.name for fluent in domain.of_kind(Kind.ACTION)]
    preconditions: list[Expr] = []
    invariants: list[Expr] = []
    for constraint in domain.constraints:
        for body, scope in conjuncts(constraint):
            whole = Aggregation("forall", scope, operands=(body,), at=body.at) if scope else body
            (preconditions if mentions(body, domain, actions) else invariants).append(whole)
    return preconditions, invariants


def ground_legality(grounder: Grounder, preconditions: list[Expr], inputs: Ints) -> Legality:
    """`inputs` are the actions' nodes, which are consecutive."""
    guards = np.full(len(inputs), TRUE, np.int32)
    joint = [np.empty(0, np.int32)]
    for body, scope in (part for each in preconditions for part in conjuncts(each)):
        action = _sole_action(body, grounder.problem.domain)
        if action and (grounder.ground(_assuming(body, action, False), scope) == TRUE).all():
            nodes = grounder.ground(action, scope)
            needed = grounder.ground(_assuming(body, action, True), scope)
            needed = np.broadcast_to(needed, np.broadcast_shapes(needed.shape, nodes.shape))
            if needed.size:
                others = [axis for axis, length in enumerate(nodes.shape) if length == 1]
                rows = np.moveaxis(needed, others, range(-len(others), 0)).reshape(nodes.size, -1)
                guarded = nodes.ravel() - inputs[0]
                rows = np.column_stack((guards[guarded], rows))
                guards[guarded] = grounder.netlist.reduce(Gate.AND, rows)
        else:
            joint.append(grounder.ground_fully(body, scope).ravel())
    nodes = np.unique(np.concatenate(joint))
    return Legality(guards, nodes[nodes != TRUE])


def _sole_action(body: Expr, domain: Domain) -> Atom | None:
    """The action that `body` is about, if it is just one plain switch for each binding."""
    actions = [fluent.name for fluent in domain.of_kind(Kind.ACTION)]
    found = [atom for atom in body.atoms() if mentions(atom, domain, actions)]
    if len(found) != 1 or any(
        part is found[0]
        for aggregation in body.walk()
        if isinstance(aggregation, Aggregation)
        for part in aggregation.walk()
    ):
        return None
    fluent = domain.fluents[found[0].name]
    is_switch = fluent.kind == Kind.ACTION and fluent.range == "bool" and not fluent.default
    is_plain = all(isinstance(term, Variable | Constant) for term in found[0].operands)
    return found[0] if is_switch and is_plain else None


def _assuming(expr: Expr, action: Atom, taken: bool) -> Expr:
    if expr is action:
        return Constant(taken)
    return expr.with_operands(*(_assuming(each, action, taken) for each in expr.operands))


def possibly(expr: Expr, domain: Domain, hidden: Collection[str], holds: bool = True) -> Expr:
    """`expr` as an agent sees it: whatever rests on a hidden fact falls in its favour."""
    if not mentions(expr, domain, hidden):
        return expr

    def seen(operand: Expr, wanted: bool) -> Expr:
        return possibly(operand, domain, hidden, wanted)

    match expr:
        case Operation("^" | "|") | Aggregation("exists" | "forall"):
            return expr.with_operands(*(seen(operand, holds) for operand in expr.operands))
        case Operation("~"):
            return expr.with_operands(seen(expr.operands[0], not holds))
        case Operation("=>", operands=(premise, conclusion)):
            return expr.with_operands(seen(premise, not holds), seen(conclusion, holds))
        case Operation("if", operands=(test, then, otherwise)) if not mentions(
            test, domain, hidden
        ):
            return expr.with_operands(test, seen(then, holds), seen(otherwise, holds))
    return Constant(holds)

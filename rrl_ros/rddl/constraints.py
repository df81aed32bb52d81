"""Sorts a domain's constraints into guards on single actions, joint constraints and invariants."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from rrl_ros.kernels import Ints
from rrl_ros.rddl.actions import Switches, default_of
from rrl_ros.rddl.gates import Gate
from rrl_ros.rddl.grounding import Grounder
from rrl_ros.rddl.netlist import TRUE, Netlist
from rrl_ros.rddl.problem import mentions
from rrl_ros.rddl.syntax import (
    Aggregation,
    Atom,
    Constant,
    Domain,
    Expr,
    Kind,
    Operation,
    Value,
    Variable,
    conjuncts,
    operation,
)


@dataclass
class Legality:
    guards: Ints
    """For each action, a node that tells from the state alone whether it may be taken."""
    joint: Ints
    """Nodes that must all hold once the actions are set."""


def split_constraints(domain: Domain) -> tuple[list[Expr], list[Expr]]:
    """The preconditions, and the invariants of the state."""
    actions = [fluent.name for fluent in domain.of_kind(Kind.ACTION)]
    preconditions: list[Expr] = []
    invariants: list[Expr] = []
    for constraint in domain.constraints:
        for body, scope in conjuncts(constraint):
            whole = Aggregation("forall", scope, operands=(body,), at=body.at) if scope else body
            (preconditions if mentions(body, domain, actions) else invariants).append(whole)
    endings = {part for each in domain.termination for part in _disjuncts(each)}
    # A bound whose crossing is listed under `termination` ends the episode, and blocks nothing.
    return preconditions, [each for each in invariants if not _negations(each) & endings]


def _disjuncts(expr: Expr) -> list[Expr]:
    if isinstance(expr, Operation) and expr.operator == "|":
        return [part for operand in expr.operands for part in _disjuncts(operand)]
    return [expr]


def _negations(expr: Expr) -> set[Expr]:
    """The usual ways to write the opposite."""
    match expr:
        case Operation("~"):
            return {*expr.operands}
        case Operation("<=" | ">=" | "<" | ">" as operator, operands=(left, right)):
            flipped = operator[0] + "=" * (len(operator) == 1)
            opposite = flipped.translate(str.maketrans("<>", "><"))
            return {operation(flipped, right, left), operation(opposite, left, right)}
        case Aggregation("forall", variables):
            return {
                Aggregation("exists", variables, operands=(each,))
                for each in _negations(expr.operands[0])
            }
    return {operation("~", expr)}


def ground_legality(grounder: Grounder, preconditions: list[Expr], switches: Switches) -> Legality:
    domain, first = grounder.problem.domain, switches.nodes[0]
    guards = np.full(len(switches.nodes), TRUE, np.int32)
    joint = [np.empty(0, np.int32)]
    if grounder.problem.instance.concurrency != 1:
        joint.append(switches.exclusions)
    for body, scope in (part for each in preconditions for part in conjuncts(each)):
        action = _sole_action(body, domain)
        at_rest = action and _assuming(body, action, default_of(domain.fluents[action.name]))
        if not (action and at_rest and (grounder.ground(at_rest, scope) == TRUE).all()):
            joint.append(grounder.ground_fully(body, scope).ravel())
            continue
        for value, table in switches.tables[action.name].items():
            guarded = grounder.select(table, action, scope) - first
            _add_guards(
                grounder.netlist,
                guards,
                guarded,
                grounder.ground(_assuming(body, action, value), scope),
            )
    nodes = np.unique(np.concatenate(joint))
    return Legality(guards, nodes[nodes != TRUE])


def _add_guards(netlist: Netlist, guards: Ints, actions: Ints, needed: Ints) -> None:
    """An action needs all that lies along the axes that it does not depend on."""
    needed = np.broadcast_to(needed, np.broadcast_shapes(needed.shape, actions.shape))
    if needed.size:
        others = [axis for axis, length in enumerate(actions.shape) if length == 1]
        rows = np.moveaxis(needed, others, range(-len(others), 0)).reshape(actions.size, -1)
        rows = np.column_stack((guards[actions.ravel()], rows))
        guards[actions.ravel()] = netlist.reduce(Gate.AND, rows)


def _sole_action(body: Expr, domain: Domain) -> Atom | None:
    """The action that `body` is about, if it is just one for each binding."""
    actions = [fluent.name for fluent in domain.of_kind(Kind.ACTION)]
    found = [atom for atom in body.atoms() if mentions(atom, domain, actions)]
    if len(found) != 1 or any(
        part is found[0]
        for aggregation in body.walk()
        if isinstance(aggregation, Aggregation)
        for part in aggregation.walk()
    ):
        return None
    is_plain = all(isinstance(term, Variable | Constant) for term in found[0].operands)
    return found[0] if found[0].name in actions and is_plain else None


def _assuming(expr: Expr, action: Atom, value: Value) -> Expr:
    if expr is action:
        return Constant(value)
    return expr.with_operands(*(_assuming(each, action, value) for each in expr.operands))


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

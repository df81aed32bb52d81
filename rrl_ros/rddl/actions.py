"""Turns action fluents into switches: one for each value that is not the default."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rrl_ros.errors import InputError
from rrl_ros.kernels import Ints
from rrl_ros.rddl.gates import Gate
from rrl_ros.rddl.grounding import Grounder, within_limit
from rrl_ros.rddl.netlist import TRUE
from rrl_ros.rddl.syntax import Aggregation, Atom, Fluent, Kind, Operation, Value, conjuncts

VALUE_LIMIT = 1000
"""The most values that an int action may have."""


class Switches(NamedTuple):
    nodes: Ints
    """Doing nothing, then by fluent, by value and by objects."""
    tables: dict[str, dict[Value, Ints]]
    exclusions: Ints
    """Nodes that hold while no fluent is given two values."""


def ground_actions(grounder: Grounder) -> Switches:
    netlist, fluents = grounder.netlist, grounder.problem.domain.of_kind(Kind.ACTION)
    values = {fluent: _other_values(fluent, grounder) for fluent in fluents}
    # The switches' nodes must be consecutive, so all are made before any gate.
    noop, switches = netlist.inputs((1,), boolean=True), {}
    for fluent in fluents:
        shape = (len(values[fluent]), *grounder.problem.shape(fluent.parameters))
        switches[fluent] = netlist.inputs(within_limit(shape, fluent.at), boolean=True)
    tables, exclusions = {}, [np.empty(0, np.int32)]
    for fluent, own in switches.items():
        tables[fluent.name] = dict(zip(values[fluent], own, strict=True))
        grounder.tables[fluent.name, False] = _value(fluent, values[fluent], own, grounder)
        if len(own) > 1:
            count = netlist.reduce(Gate.SUM, np.moveaxis(own, 0, -1))
            exclusions.append(netlist.gate(Gate.AT_MOST, count, TRUE).ravel())
    nodes = np.concatenate([noop, *map(np.ravel, switches.values())])
    return Switches(nodes, tables, np.concatenate(exclusions))


def _value(fluent: Fluent, values: list[Value], switches: Ints, grounder: Grounder) -> Ints:
    """The default, plus the step to the value whose switch is on."""
    netlist, default = grounder.netlist, grounder.encode(default_of(fluent))
    if fluent.range == "bool" and default:
        return netlist.gate(Gate.NOT, switches[0])
    steps = netlist.constant([grounder.encode(value) - default for value in values])
    total = netlist.reduce(
        Gate.SUM, netlist.gate(Gate.PRODUCT, np.moveaxis(switches, 0, -1), steps)
    )
    return netlist.gate(Gate.SUM, total, netlist.constant(default))


def default_of(fluent: Fluent) -> Value:
    if fluent.default is None:
        raise InputError(f"the action '{fluent.name}' needs a default", fluent.at)
    return fluent.default


def _other_values(fluent: Fluent, grounder: Grounder) -> list[Value]:
    values: list[Value] = [False, True]
    if fluent.range == "int":
        low = max(_bounds(fluent, grounder, ">"), default=-math.inf)
        high = min(_bounds(fluent, grounder, "<", of_sums=low >= 0), default=math.inf)
        if not high - low < VALUE_LIMIT:
            raise InputError(
                f"the int action '{fluent.name}' needs preconditions that keep it between two "
                f"numbers or non-fluents, less than {VALUE_LIMIT} apart",
                fluent.at,
            )
        values = [*range(math.ceil(low), math.floor(high) + 1)]
    elif fluent.range != "bool":
        values = [*grounder.problem.objects[fluent.range]]
    return [value for value in values if value != default_of(fluent)]


def _bounds(
    fluent: Fluent, grounder: Grounder, sign: str, *, of_sums: bool = False
) -> Iterator[float]:
    """From preconditions such as `forall_{?x : t} [amount(?x) <= MOST(?x)]`, or on their sum."""
    domain = grounder.problem.domain
    for body, scope in (part for each in domain.constraints for part in conjuncts(each)):
        if not isinstance(body, Operation) or body.operator not in ("<", "<=", ">", ">="):
            continue
        side, limit = body.operands[:: 1 if body.operator[0] == sign else -1]
        variables = {name for name, _ in scope}
        if of_sums and isinstance(side, Aggregation) and side.operator == "sum":
            variables |= {name for name, _ in side.variables}
            (side,) = side.operands
        covered = variables & {getattr(term, "name", None) for term in side.operands}
        is_about_all = (
            isinstance(side, Atom)
            and side.name == fluent.name
            and len(covered) == len(side.operands)
        )
        if is_about_all and all(
            domain.fluents[each.name].kind == Kind.NON_FLUENT for each in limit.atoms()
        ):
            nodes = grounder.ground(limit, scope)
            limits = grounder.netlist.nodes.constants[nodes]
            yield limits.max(initial=0) if sign == "<" else limits.min(initial=0)

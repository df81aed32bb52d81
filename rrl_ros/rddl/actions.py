"""Turns action fluents into switches: one for each value that is not the default."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rrl_ros.errors import InputError
from rrl_ros.kernels import Ints
from rrl_ros.rddl.constraints import conjuncts
from rrl_ros.rddl.gates import Gate
from rrl_ros.rddl.grounding import Grounder, within_limit
from rrl_ros.rddl.netlist import TRUE
from rrl_ros.rddl.syntax import Atom, Fluent, Kind, Operation, Value

VALUE_LIMIT = 1000
"""The most values that an int action may have."""


class Switches(NamedTuple):
    nodes: Ints
    """Doing nothing, then by fluent, by value and by objects."""
    values: dict[str, list[Value]]
    exclusions: Ints
    """Nodes that hold while no fluent is given two values."""


def ground_actions(grounder: Grounder) -> Switches:
    netlist, fluents = grounder.netlist, grounder.problem.domain.of_kind(Kind.ACTION)
    values = {fluent.name: _other_values(fluent, grounder) for fluent in fluents}
    shapes = [
        (len(values[each.name]), *grounder.problem.shape(each.parameters)) for each in fluents
    ]
    noop = netlist.inputs((1,), boolean=True)
    switches = [
        netlist.inputs(within_limit(shape, fluent.at), boolean=True)
        for fluent, shape in zip(fluents, shapes, strict=True)
    ]
    exclusions = [np.empty(0, np.int32)]
    for fluent, its_switches in zip(fluents, switches, strict=True):
        table = netlist.constant(np.full(its_switches.shape[1:], grounder.encode(_default(fluent))))
        for value, switch in zip(values[fluent.name], its_switches, strict=True):
            table = netlist.gate(Gate.IF, switch, netlist.constant(grounder.encode(value)), table)
        grounder.tables[fluent.name, False] = table
        if len(its_switches) > 1:
            count = netlist.reduce(Gate.SUM, np.moveaxis(its_switches, 0, -1))
            exclusions.append(netlist.gate(Gate.AT_MOST, count, TRUE).ravel())
    nodes = np.concatenate([noop, *map(np.ravel, switches)])
    return Switches(nodes, values, np.concatenate(exclusions))


def _default(fluent: Fluent) -> Value:
    if fluent.default is None:
        raise InputError(f"the action '{fluent.name}' needs a default", fluent.at)
    return fluent.default


def _other_values(fluent: Fluent, grounder: Grounder) -> list[Value]:
    values: list[Value] = [False, True]
    if fluent.range == "int":
        bounds = [*_bounds(fluent, grounder), (-math.inf, math.inf)]
        low, high = max(low for low, _ in bounds), min(high for _, high in bounds)
        if not high - low < VALUE_LIMIT:
            raise InputError(
                f"the int action '{fluent.name}' needs preconditions that keep it between two "
                f"numbers or non-fluents, less than {VALUE_LIMIT} apart",
                fluent.at,
            )
        values = [*range(math.ceil(low), math.floor(high) + 1)]
    elif fluent.range != "bool":
        values = [*grounder.problem.objects[fluent.range]]
    return [value for value in values if value != _default(fluent)]


def _bounds(fluent: Fluent, grounder: Grounder) -> Iterator[tuple[float, float]]:
    """From preconditions such as `forall_{?x : t} [amount(?x) <= MOST(?x)]`."""
    domain = grounder.problem.domain
    for body, scope in (part for each in domain.constraints for part in conjuncts(each)):
        if not isinstance(body, Operation) or body.operator not in ("<", "<=", ">", ">="):
            continue
        variables = {name for name, _ in scope}
        left, right = body.operands
        for side, other, sign in ((left, right, "<"), (right, left, ">")):
            is_about_all = (
                isinstance(side, Atom)
                and side.name == fluent.name
                and len(variables & {getattr(term, "name", None) for term in side.operands})
                == len(side.operands)
            )
            if is_about_all and all(
                domain.fluents[each.name].kind == Kind.NON_FLUENT for each in other.atoms()
            ):
                nodes = grounder.ground(other, scope)
                limits = grounder.netlist.nodes.constants[nodes]
                is_upper = body.operator[0] == sign
                yield (
                    (-math.inf, limits.max(initial=0))
                    if is_upper
                    else (limits.min(initial=0), math.inf)
                )

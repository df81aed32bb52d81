"""Turns a lifted expression into gates, for every binding of its variables at once.

An expression becomes an array of nodes with one axis for each variable in scope. An axis that it
does not depend on has length 1, so nothing is grounded more often than it must be.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from rrl_ros.errors import InputError, Location
from rrl_ros.kernels import Ints
from rrl_ros.rddl.gates import Gate
from rrl_ros.rddl.netlist import FALSE, TRUE, Netlist
from rrl_ros.rddl.operators import apply, gate_for
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import (
    Aggregation,
    Assignment,
    Atom,
    Constant,
    Discrete,
    Expr,
    Fluent,
    Kind,
    Operation,
    Switch,
    TypedVariables,
    Value,
    Variable,
)

GROUNDING_LIMIT = 100_000_000
"""The most bindings that one expression may have."""
_VARIABLE_LIMIT = 24


class Grounder:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        for fluent in problem.domain.fluents.values():  # refuse before any memory is spent
            self.shape(fluent.parameters, fluent.at)
        self.netlist = Netlist()
        names = dict.fromkeys(name for names in problem.objects.values() for name in names)
        self.symbols = {name: code for code, name in enumerate(names)}
        """The number that stands for each object and enum value."""
        self.noise: list[Ints] = []
        self.tables: dict[tuple[str, bool], Ints] = {}
        """The nodes of each fluent, by its name and whether it is primed."""

    def encode(self, value: Value) -> float:
        return float(self.symbols[value] if isinstance(value, str) else value)

    def shape(self, types: Iterable[str], at: Location | None) -> tuple[int, ...]:
        return within_limit(self.problem.shape(types), at)

    def table(self, fluent: Fluent, assignments: Iterable[Assignment]) -> Ints:
        """The constant nodes of a fluent's given values, and of its default elsewhere."""
        default = (
            -1 if fluent.default is None else self.netlist.constant(self.encode(fluent.default))
        )
        table = np.full(self.shape(fluent.parameters, fluent.at), default, np.int32)
        given = [each for each in assignments if each.fluent == fluent.name]
        nodes = self.netlist.constant([self.encode(each.value) for each in given])
        for each, node in zip(given, nodes, strict=True):
            table[self.problem.index(fluent, each.objects)] = node
        if table.min(initial=0) < 0:
            cause = f"'{fluent.name}' needs a default: not all its values are given"
            raise InputError(cause, fluent.at)
        return table

    def ground_non_fluents(self) -> None:
        for fluent in self.problem.domain.of_kind(Kind.NON_FLUENT):
            self.tables[fluent.name, False] = self.table(fluent, self.problem.instance.non_fluents)

    def ground_cpfs(self) -> None:
        for name, cpf in self.problem.domain.cpfs.items():
            fluent = self.problem.domain.fluents[name]
            scope = tuple(zip(cpf.variables, fluent.parameters, strict=True))
            self.tables[name, fluent.kind == Kind.STATE] = self.ground_fully(cpf.body, scope)

    def ground_fully(self, expr: Expr, scope: TypedVariables) -> Ints:
        shape = self.shape((type_ for _, type_ in scope), expr.at)
        return np.broadcast_to(self.ground(expr, scope), shape)

    def ground(self, expr: Expr, scope: TypedVariables) -> Ints:
        match expr:
            case Constant(value):
                return self.netlist.constant(np.full((1,) * len(scope), self.encode(value)))
            case Variable(name):
                return self._members(dict(scope)[name])[self._axis(name, scope)]
            case Atom():
                return self.select(self.tables[expr.name, expr.primed], expr, scope)
            case Aggregation():
                return self._aggregation(expr, scope)
            case Switch():
                return self._switch(expr, scope)
            case Discrete():
                weights = [self.ground(operand, scope) for operand in expr.operands]
                outcomes = self.netlist.constant([self.symbols[name] for name in expr.outcomes])
                return self._draw(weights, expr.normalised, outcomes, scope, expr.at)
        assert isinstance(expr, Operation)
        operands = [self.ground(operand, scope) for operand in expr.operands]
        return apply(
            expr.operator,
            operands,
            gate=lambda gate, *nodes: self._gate(gate, list(nodes), expr.at),
            constant=self.netlist.constant,
            noise=lambda: self._fresh_noise(scope, expr.at),
        )

    def _gate(self, gate: Gate, operands: list[Ints], at: Location | None) -> Ints:
        within_limit((*np.broadcast_shapes(*(each.shape for each in operands)), len(operands)), at)
        return self.netlist.gate(gate, *operands)

    def _members(self, type_: str) -> Ints:
        return self.netlist.constant([self.symbols[name] for name in self.problem.objects[type_]])

    def _axis(self, name: str, scope: TypedVariables) -> Ints:
        axis = max(place for place, (variable, _) in enumerate(scope) if variable == name)
        positions = np.arange(len(self.problem.objects[scope[axis][1]]), dtype=np.int32)
        return positions.reshape([-1 if place == axis else 1 for place in range(len(scope))])

    def _fresh_noise(self, scope: TypedVariables, at: Location | None) -> Ints:
        shape = self.shape((type_ for _, type_ in scope), at)
        self.noise.append(self.netlist.inputs(shape, boolean=False))
        return self.noise[-1]

    def select(self, table: Ints, atom: Atom, scope: TypedVariables) -> Ints:
        """The entries, of a table shaped like the atom's fluent, that its arguments pick."""
        fluent, index = self.problem.domain.fluents[atom.name], []
        for place, (term, type_) in enumerate(zip(atom.operands, fluent.parameters, strict=True)):
            if isinstance(term, Variable):
                index.append(self._axis(term.name, scope))
            elif isinstance(term, Constant):
                index.append(np.array(self.problem.positions[type_][str(term.value)], np.int32))
            else:  # a computed argument: ground every value of it, then match
                terms = [*atom.operands]
                terms[place] = Variable(name := f"argument {len(scope)}")
                each = self.select(
                    table, replace(atom, operands=(*terms,)), (*scope, (name, type_))
                )
                options = np.moveaxis(each, -1, 0)
                return self._match(self.ground(term, scope), self._members(type_), options, atom.at)
        shape = np.broadcast_shapes((1,) * len(scope), *(each.shape for each in index))
        return np.reshape(table[tuple(index)], within_limit(shape, atom.at))

    def _match(
        self, subject: Ints, keys: Ints, results: Iterable[Ints], at: Location | None
    ) -> Ints:
        pairs = (node for pair in zip(keys, results, strict=True) for node in pair)
        return self._gate(Gate.MATCH, [subject, *pairs], at)

    def _aggregation(self, expr: Aggregation, scope: TypedVariables) -> Ints:
        if len(scope + expr.variables) > _VARIABLE_LIMIT:
            raise InputError(
                f"more than the limit of {_VARIABLE_LIMIT} variables are in scope", expr.at
            )
        body = self.ground(expr.operands[0], scope + expr.variables)
        outer = body.shape[: len(scope)]
        inner = self.problem.shape(type_ for _, type_ in expr.variables)
        count = math.prod(inner)
        if count == 0:
            if expr.operator not in ("exists", "forall", "sum", "prod"):
                raise InputError(f"'{expr.operator}' is taken over no objects", expr.at)
            return np.full(outer, TRUE if expr.operator in ("forall", "prod") else FALSE, np.int32)
        if expr.operator not in ("exists", "forall", "min", "max"):  # where repeats count
            body = np.broadcast_to(body, within_limit(outer + inner, expr.at))
        if expr.operator == "argmin":
            body = self.netlist.gate(Gate.NEGATE, body)
        rows = body.reshape(*outer, math.prod(body.shape[len(scope) :]))
        if expr.operator.endswith("Discrete"):
            weights, normalised = [*np.moveaxis(rows, -1, 0)], expr.operator == "Discrete"
            return self._draw(
                weights, normalised, self._members(expr.variables[0][1]), scope, expr.at
            )
        result = self.netlist.reduce(gate_for(expr.operator), rows)
        if expr.operator == "avg":
            return self.netlist.gate(Gate.DIVIDE, result, self.netlist.constant(count))
        if expr.operator.startswith("arg"):
            return self._at_position(result, self._members(expr.variables[0][1]), expr.at)
        return result

    def _at_position(self, position: Ints, options: Ints, at: Location | None) -> Ints:
        return self._match(position, self.netlist.constant(np.arange(len(options))), options, at)

    def _switch(self, expr: Switch, scope: TypedVariables) -> Ints:
        subject, *branches = (self.ground(operand, scope) for operand in expr.operands)
        cases = dict(zip(expr.cases, branches, strict=True))
        otherwise = cases.pop(None, None)
        keys = self.netlist.constant([self.symbols[str(label)] for label in cases])
        if otherwise is None:
            return self._match(subject, keys, cases.values(), expr.at)
        for key, branch in zip(keys, cases.values(), strict=True):
            chosen = self.netlist.gate(Gate.EQUAL, subject, key)
            otherwise = self._gate(Gate.IF, [chosen, branch, otherwise], expr.at)
        return otherwise

    def _draw(
        self,
        weights: list[Ints],
        normalised: bool,
        outcomes: Ints,
        scope: TypedVariables,
        at: Location | None,
    ) -> Ints:
        if not normalised:
            total = self._gate(Gate.SUM, weights, at)
            weights = [self.netlist.gate(Gate.DIVIDE, weight, total) for weight in weights]
        drawn = self._gate(Gate.PICK, [self._fresh_noise(scope, at), *weights], at)
        return self._at_position(drawn, outcomes, at)


def within_limit(shape: tuple[int, ...], at: Location | None) -> tuple[int, ...]:
    if (size := math.prod(shape)) > GROUNDING_LIMIT:
        raise InputError(f"this has {size:,} groundings; the limit is {GROUNDING_LIMIT:,}", at)
    if len(shape) > _VARIABLE_LIMIT + 2:
        raise InputError(f"this has more than the limit of {_VARIABLE_LIMIT} variables", at)
    return shape

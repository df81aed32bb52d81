"""The conditions that a rule is made of, and their wording in RDDL."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from itertools import count
from typing import NamedTuple

from rrl_ros.kernels import Words
from rrl_ros.model_learning.evidence import Evidence, Types
from rrl_ros.rddl.formulas import all_of, opposite, quantified, substituted, variables_in
from rrl_ros.rddl.syntax import (
    Aggregation,
    Atom,
    Constant,
    Expr,
    Fluent,
    Operation,
    TypedVariables,
    Value,
    Variable,
    atom,
    conjuncts,
    operation,
)


class Reads(Flag):
    FIXED = 0
    STATE = auto()
    ACTION = auto()
    NEXT_STATE = auto()


@dataclass(frozen=True, eq=False)
class Relation:
    """A test of a fluent, or else that some objects of the `inner` types meet all its `parts`."""

    types: Types
    truth: Words
    size: float
    """In literals."""
    reads: Reads
    test: Expr | None = None
    """Over the variables of `open_atom`."""
    parts: tuple["Part", ...] = ()
    inner: Types = ()
    at_least: int = 1


class Part(NamedTuple):
    relation: Relation
    places: tuple[int, ...]
    """Which of the surrounding variables are its arguments."""
    negated: bool = False


def open_atom(fluent: Fluent, evidence: Evidence, *, primed: bool = False) -> Atom:
    """Its variables are numbered, but for one of a type with one object: that is always alike."""
    numbers = count()
    names = (
        f"#{next(numbers)}" if e in evidence.sizes else evidence.stems[e] for e in fluent.parameters
    )
    return Atom(fluent.name, primed, operands=atom("", *names).operands)


def equals(expr: Expr, value: Value) -> Expr:
    if isinstance(value, bool):
        return expr if value else opposite(expr)
    return operation("==", expr, Constant(value))


def applied(test: Expr, names: Iterable[str]) -> Expr:
    changes: dict[Expr, Expr] = {Variable(f"#{n}"): Variable(e) for n, e in enumerate(names)}
    return substituted(test, changes)


def _variables_for(types: Types, stems: dict[str, str], taken: set[str]) -> TypedVariables:
    """Named after their types, and added to `taken`."""
    found = []
    for type_ in types:
        names = (f"{stems[type_]}{number if number > 1 else ''}" for number in count(1))
        taken.add(name := next(each for each in names if each not in taken))
        found.append((name, type_))
    return tuple(found)


class Wording:
    """Words conditions about the arguments of one fluent."""

    def __init__(self, parameters: Types, evidence: Evidence) -> None:
        self._stems = evidence.stems
        self.scope = _variables_for(parameters, self._stems, set())
        self.names = [name for name, type_ in self.scope if type_ in evidence.sizes]
        lone = ((stem, each) for each, stem in self._stems.items() if each not in evidence.sizes)
        self._lone = [each for each in lone if each not in self.scope]

    def unbound(self, *exprs: Expr) -> TypedVariables:
        used = {name for each in exprs for name in variables_in(each)}
        return tuple(each for each in self._lone if each[0] in used)

    def conditions(self, parts: Sequence[Part]) -> list[Expr]:
        """Actions come first, and variables of a type with one object are left unbound."""
        taken = {name for name, _ in (*self.scope, *self._lone)}
        ordered = sorted(parts, key=lambda each: Reads.ACTION not in each.relation.reads)
        return [self._worded(each, self.names, taken) for each in ordered]

    def condition(self, parts: Sequence[Part]) -> Expr:
        conditions = self.conditions(parts)
        shared = [each for each in conditions if self.unbound(each)]
        if len(shared) == 1 and isinstance(shared[0], Operation) and shared[0].operator == "~":
            nobody = opposite(_some(self.unbound(*shared), [opposite(shared[0])]))
            return all_of(nobody if each in shared else each for each in conditions)
        together = [_some(self.unbound(*shared), shared)] if shared else []
        return all_of([*together, *(each for each in conditions if each not in shared)])

    def _worded(self, part: Part, names: Sequence[str], taken: set[str]) -> Expr:
        relation, own = part.relation, [names[place] for place in part.places]
        if relation.test is not None:
            expr = applied(relation.test, own)
        else:
            inner = _variables_for(relation.inner, self._stems, taken)
            parts = [self._worded(each, [*own, *dict(inner)], taken) for each in relation.parts]
            expr = _some(inner, parts)
            if relation.at_least > 1:
                total = quantified("sum", inner, all_of(parts))
                expr = operation(">=", total, Constant(relation.at_least))
        return opposite(expr) if part.negated else expr


def _some(variables: TypedVariables, conditions: list[Expr]) -> Expr:
    """One `exists` for these variables and for those of the conditions' own."""
    inner = [each for each in conditions if isinstance(each, Aggregation)]
    variables += tuple(variable for each in inner for variable in each.variables)
    parts = (each.operands[0] if each in inner else each for each in conditions)
    return quantified("exists", variables, flat_conjunction(parts))


def flat_conjunction(conditions: Iterable[Expr]) -> Expr:
    return all_of(part for each in conditions for part, _ in conjuncts(each))

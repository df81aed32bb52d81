"""The ways in which a state fluent can change."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rrl_ros.errors import InputError
from rrl_ros.kernels import Floats, Words
from rrl_ros.model_learning.chances import numbers_about
from rrl_ros.model_learning.evidence import Evidence, packed
from rrl_ros.model_learning.relations import Wording, equals
from rrl_ros.rddl.formulas import ALWAYS, opposite
from rrl_ros.rddl.syntax import Constant, Expr, Fluent, Kind, operation

OUTCOME_LIMIT = 24


class Outcome(NamedTuple):
    value: Expr
    guard: Expr
    """Where it would be a change."""
    possible: Words
    happened: Words


def outcomes_of(fluent: Fluent, now: Expr, evidence: Evidence) -> Iterator[Outcome]:
    if fluent.range in ("int", "real"):
        yield from _of_a_number(fluent, now, evidence)
        return
    axes = evidence.axes(fluent.parameters)
    for value in evidence.domain.types.get(fluent.range) or (True, False):
        before, after = (
            evidence.flat(axes, evidence.having(fluent, value, primed=each))
            for each in (False, True)
        )
        yield Outcome(Constant(value), opposite(equals(now, value)), ~before, after)


def _of_a_number(fluent: Fluent, now: Expr, evidence: Evidence) -> Iterator[Outcome]:
    """It is set to, or moves by, a constant or another number. The commonest comes first."""
    axes, wording = evidence.axes(fluent.parameters), Wording(fluent.parameters, evidence)
    old, new = (
        evidence.flat(axes, evidence.amounts(fluent.parameters, evidence.values(fluent, primed=e)))
        for e in (False, True)
    )
    left = ~np.isclose(old, new)
    named = [
        (expr, values)
        for expr, values in numbers_about(
            fluent.parameters, evidence, Kind.NON_FLUENT, Kind.STATE, per_word=64
        )
        if expr != now and not wording.unbound(expr) and _fits(expr, fluent, evidence)
    ]
    for _ in range(OUTCOME_LIMIT):
        if not left.any():
            return
        value, shift = _commonest(new[left]), _commonest((new - old)[left])
        step = Constant(shift) if shift > 0 else operation("-", Constant(-shift))
        offered = [
            *named,
            *((operation("+", now, expr), old + values) for expr, values in named),
            *((operation("+", now, operation("-", e)), old - values) for e, values in named),
            (operation("+", now, step), old + shift),
            (Constant(value), np.full_like(old, value)),
        ]
        expr, values = max(offered, key=lambda each: np.isclose(each[1], new)[left].sum())
        possible, happened = ~np.isclose(values, old), np.isclose(values, new)
        yield Outcome(expr, ALWAYS, packed(possible), packed(happened))
        left &= ~happened
    if left.any():
        cause = f"it needs more than {OUTCOME_LIMIT} values or amounts"
        raise InputError(f"cannot learn how '{fluent.name}' changes: {cause}", fluent.at)


def _fits(number: Expr, fluent: Fluent, evidence: Evidence) -> bool:
    ranges = {evidence.domain.fluents[each.name].range for each in number.atoms()}
    return fluent.range == "real" or ranges == {"int"}


def _commonest(values: Floats) -> float:
    ((value, _),) = Counter(values.round(9).tolist()).most_common(1)
    return int(value) if value % 1 == 0 else value

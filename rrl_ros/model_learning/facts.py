"""The simplest relations: tests of one fluent."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from rrl_ros.model_learning.evidence import Evidence
from rrl_ros.model_learning.relations import Reads, Relation, equals, open_atom
from rrl_ros.rddl.formulas import ALWAYS
from rrl_ros.rddl.syntax import Constant, Expr, Fluent, Kind, Value, Variable, operation

_THRESHOLDS = 24
_COMPARISON = 0.25
"""What one adds to the size of a literal."""
_TIE = 1 / 256
"""Of two that fit alike, the one with fewer arguments wins, and then the one that can change."""
_READS = {Kind.NON_FLUENT: Reads.FIXED, Kind.STATE: Reads.STATE, Kind.ACTION: Reads.ACTION}


def visible(evidence: Evidence, *kinds: Kind) -> list[Fluent]:
    return [each for each in evidence.domain.of_kind(*kinds) if each.name not in evidence.hidden]


def values_of(fluent: Fluent, evidence: Evidence) -> list[Value]:
    """Those that are worth a test each: of an action, all but its default."""
    values: list[Value] = [*(evidence.domain.types.get(fluent.range) or (False, True))]
    if fluent.kind == Kind.ACTION:
        return [each for each in values if each != fluent.default]
    return [True] if fluent.range == "bool" else values


def facts_of(evidence: Evidence) -> Iterator[Relation]:
    for fluent in visible(evidence, Kind.ACTION, Kind.STATE, Kind.NON_FLUENT):
        yield from _tests(fluent, evidence, primed=False)
    for fluent in visible(evidence, Kind.STATE):
        yield from _tests(fluent, evidence, primed=True)
    first, second = Variable("#0"), Variable("#1")
    for type_ in evidence.sizes:
        yield Relation((type_,), evidence.present((type_,)), 0.5, Reads.FIXED, ALWAYS)
        same = evidence.fixed((type_, type_), lambda shape: np.eye(shape[0], dtype=np.bool_))
        yield Relation((type_, type_), same, 1, Reads.FIXED, operation("==", first, second))
        for place, value in enumerate(evidence.domain.types[type_] or ()):
            truth = evidence.fixed((type_,), partial(_only, place))
            yield Relation((type_,), truth, 1 + _COMPARISON, Reads.FIXED, equals(first, value))


def _only(place: int, shape: tuple[int, ...]) -> np.ndarray:
    return np.arange(shape[0]) == place


def _tests(fluent: Fluent, evidence: Evidence, *, primed: bool) -> Iterator[Relation]:
    axes, fact = evidence.axes(fluent.parameters), open_atom(fluent, evidence, primed=primed)
    reads = Reads.NEXT_STATE if primed else _READS[fluent.kind]
    size = 1 + _TIE * (len(fluent.parameters) + (reads == Reads.FIXED)) + primed * _COMPARISON
    test: Expr
    if fluent.range in ("int", "real"):
        tables = evidence.values(fluent, primed=primed)
        for cut in _thresholds(tables, is_fixed=reads == Reads.FIXED):
            truth = evidence.bits(fluent.parameters, [each > cut for each in tables])
            test = operation(">", fact, Constant(cut))
            yield Relation(axes, truth, size + 2 * _COMPARISON, reads, test)
    elif evidence.domain.types.get(fluent.range, ()) is not None:
        for value in values_of(fluent, evidence):
            truth = evidence.having(fluent, value, primed=primed)
            yield Relation(axes, truth, size, reads, equals(fact, value))


def _thresholds(tables: list[np.ndarray], *, is_fixed: bool) -> list[float]:
    """A non-fluent's own values would only single out the objects of these instances."""
    seen = np.unique(np.concatenate([each.ravel() for each in tables]))[:-1]
    cuts = seen[seen == 0] if is_fixed else seen[:: max(1, -(-len(seen) // _THRESHOLDS))]
    return [int(each) if each % 1 == 0 else each for each in cuts.tolist()]

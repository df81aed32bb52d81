"""The terms that a reward may have: what each adds up to at every step, and its wording."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Words
from rrl_ros.model_learning.chances import numbers_about
from rrl_ros.model_learning.conjunctions import PLAIN, PRICE, Conjunction, Table, Tables
from rrl_ros.model_learning.evidence import Types, unpacked
from rrl_ros.model_learning.relations import Reads, Wording
from rrl_ros.model_learning.tallies import byte_sums
from rrl_ros.rddl.formulas import ALWAYS, all_of, quantified, variables_in
from rrl_ros.rddl.syntax import Constant, Expr, Kind, operation


class Term(NamedTuple):
    """Paid for each binding of `axes` that meets the conjunction, times any numeric fluent."""

    axes: Types
    conjunction: Conjunction = ()
    factor: Expr | None = None

    def shortened(self) -> Iterator["Term"]:
        for dropped in self.conjunction:
            yield self._replace(conjunction=tuple(e for e in self.conjunction if e != dropped))


OFFSET = Term(())


class Terms:
    def __init__(self, tables: Tables, steps: Words, reads: Reads) -> None:
        self._tables, self._evidence = tables, (evidence := tables.evidence)
        self._steps, self._reads, self._used = steps, reads, unpacked(steps) == 1
        fluents = evidence.domain.of_kind(Kind.ACTION, Kind.STATE)
        self._factors = {
            axes: dict(numbers_about(axes, evidence, Kind.NON_FLUENT, Kind.STATE, per_word=64))
            for axes in [(), *(evidence.axes(each.parameters) for each in fluents)]
        }
        self._column, self._range = cache(self._total), cache(self._least_and_most)

    def _table(self, axes: Types) -> Table:
        return self._tables.about(axes, self._reads, PLAIN if len(axes) > 1 else np.inf)

    def _least_and_most(self, axes: Types, factor: Expr) -> tuple[float, float]:
        values = self._factors[axes][factor][unpacked(self._table(axes).everything) == 1]
        return values.min(), values.max()

    def _total(self, term: Term) -> Floats:
        table = self._table(term.axes)
        holds = unpacked(table.covered(term.conjunction, table.everything))
        if term.factor:
            return (holds * self._factors[term.axes][term.factor]).sum(axis=0)[self._used]
        return holds.sum(axis=0, dtype=np.uint16)[self._used].astype(float)

    def columns(self, terms: list[Term]) -> Floats:
        return np.reshape([*map(self._column, terms)], (len(terms), self._used.sum()))

    def price(self, term: Term) -> float:
        own = PRICE * (1 + bool(term.factor))
        return own + self._table(term.axes).price(term.conjunction) + np.log(len(self._used)) / 2

    def plain(self, reads: Reads) -> Iterator[Term]:
        """Each fluent, summed over its arguments."""
        for axes in self._factors:
            table = self._table(axes)
            for literal in np.flatnonzero(table.prices < PLAIN * PRICE).tolist():
                ((relation, places, negated),) = table.parts([literal])
                is_whole = relation.test and places == tuple(range(len(axes)))
                if is_whole and relation.reads and relation.reads in reads and not negated:
                    yield Term(axes, (literal,))

    def suggested(self, errors: Floats, stems: Iterable[Term] = ()) -> Iterator[Term]:
        """Conjunctions whose steps have errors in common, however often they hold at each. They
        grow from nothing, and from the stems.
        """
        amounts, size, squares = np.zeros(len(self._used)), len(errors), errors @ errors + 1e-12
        amounts[self._used] = errors
        sums = byte_sums(amounts)
        for stem in dict.fromkeys([*map(Term, self._factors), *stems]):
            table = self._table(stem.axes)

            def gains(rows: Words, table: Table = table) -> Floats:
                steps, total = table.totals(rows, sums)
                explained = total**2 / np.maximum(steps * (1 - steps / size), 0.5)
                return -size / 2 * np.log(np.maximum(1 - explained / squares, 1e-9))

            rows = table.covered(stem.conjunction, table.everything & self._steps)
            for each in table.search(rows, gains):
                yield stem._replace(conjunction=tuple(sorted({*stem.conjunction, *each})))

    def scaled(self, term: Term) -> Iterator[Term]:
        """By each numeric fluent that varies."""
        for factor in self._factors[term.axes]:
            if np.ptp(self._range(term.axes, factor)):
                yield term._replace(factor=factor)

    def can_change(self, term: Term) -> bool:
        """One that cannot is an offset in disguise."""
        parts = self._table(term.axes).parts(term.conjunction)
        return any(each.relation.reads for each in parts) or not parts

    def is_sound(self, term: Term) -> bool:
        """A variable that it does not read would multiply it by the number of objects."""
        names = Wording(term.axes, self._evidence).names
        parts = self._table(term.axes).parts(term.conjunction)
        read = {names[place] for each in parts for place in each.places}
        return (read | variables_in(term.factor or ALWAYS)).issuperset(names)

    def worded(self, term: Term, weight: float) -> Expr:
        wording = Wording(term.axes, self._evidence)
        conditions = wording.conditions(self._table(term.axes).parts(term.conjunction))
        factors = self._amount(term, float(f"{weight:.6g}"))
        if conditions:
            factors = [*(each for each in factors if each != Constant(1)), all_of(conditions)]
        body = operation("*", *factors) if len(factors) > 1 else factors[0]
        return quantified("sum", wording.unbound(body) + wording.scope, body)

    def _amount(self, term: Term, weight: float) -> list[Expr]:
        """A weight that is the value of just one non-fluent is taken to be that."""
        number = Constant(int(weight) if weight % 1 == 0 else weight)
        if term.factor:
            return [term.factor] if weight == 1 else [number, term.factor]
        same, opposed = (
            [e for e in self._factors[term.axes] if np.allclose(self._range(term.axes, e), value)]
            for value in (weight, -weight)
        )
        named = same or [operation("-", each) for each in opposed]
        return [*named] if len(named) == 1 else [number]

"""Learns the reward as a sum of terms, each paid for every binding that meets a conjunction."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Words
from rrl_ros.models.chances import numbers_about
from rrl_ros.models.conjunctions import PLAIN, PRICE, Conjunction, Table, Tables
from rrl_ros.models.evidence import Types, unpacked
from rrl_ros.models.relations import Reads, Wording
from rrl_ros.models.tallies import byte_sums
from rrl_ros.rddl.formulas import ALWAYS, all_of, quantified
from rrl_ros.rddl.syntax import Constant, Expr, Kind, operation

_MOST_TERMS = 24
_FLIPS = 3
_OFFSET = 4 * PRICE
_PRECISION = 1e-5
"""As a share of the largest reward."""


class Term(NamedTuple):
    axes: Types
    conjunction: Conjunction = ()
    factor: Expr | None = None


def learn_reward(tables: Tables, steps: Words) -> Expr:
    """Adds the term that helps most, then drops those that are no longer worth their price."""
    found = []
    for reads in (Reads.STATE | Reads.ACTION, ~Reads.FIXED):  # the next state only if need be
        fit = _Fit(tables, steps, reads)
        if not fit.rewards.any():
            return Constant(0)
        found.append((fit, terms := fit.terms()))
        if fit.is_exact(terms):
            break
    fit, terms = max(found, key=lambda each: each[0].score(each[1]))
    parts = [*map(fit.worded, terms, fit.solved(terms)[0])]
    return operation("+", *parts) if len(parts) > 1 else [*parts, Constant(0)][0]


class _Fit:
    def __init__(self, tables: Tables, steps: Words, reads: Reads) -> None:
        self._reads = reads
        self._tables, self._evidence = tables, (evidence := tables.evidence)
        self._steps = steps & evidence.where(lambda step: not np.isnan(step.reward))
        self._known = unpacked(self._steps) == 1
        rewards = [np.array([step.reward for step in each.steps]) for each in evidence.histories]
        self.rewards = evidence.amounts((), rewards)[self._known]
        self._floor = len(self.rewards) * (_PRECISION * np.abs(self.rewards).max(initial=0)) ** 2
        scopes = [
            evidence.axes(e.parameters) for e in evidence.domain.of_kind(Kind.ACTION, Kind.STATE)
        ]
        self._factors = {
            axes: dict(numbers_about(axes, evidence, Kind.NON_FLUENT, Kind.STATE, per_word=64))
            for axes in [(), *scopes]
        }
        self._varying = {axes: self._varying_in(axes) for axes in self._factors}
        self._column = cache(self._counted)

    def _table(self, axes: Types) -> Table:
        return self._tables.about(axes, self._reads, PLAIN if len(axes) > 1 else np.inf)

    def _counted(self, term: Term) -> Floats:
        table = self._table(term.axes)
        holds = unpacked(table.covered(term.conjunction, table.everything))
        amounts = holds * self._factors[term.axes][term.factor] if term.factor else holds
        return amounts.sum(axis=0, dtype=float if term.factor else np.uint16)[self._known].astype(
            float
        )

    def _plain(self, reads: Reads) -> Iterator[Term]:
        """Each fluent, summed over its arguments."""
        for axes in self._factors:
            table = self._table(axes)
            for literal in np.flatnonzero(table.prices < PLAIN * PRICE).tolist():
                ((relation, places, negated),) = table.parts([literal])
                is_whole = relation.test and places == tuple(range(len(axes)))
                if is_whole and relation.reads and relation.reads in reads and not negated:
                    yield Term(axes, (literal,))

    def _columns(self, terms: list[Term]) -> Floats:
        return np.reshape([*map(self._column, terms)], (len(terms), len(self.rewards)))

    def solved(self, terms: list[Term]) -> tuple[Floats, Floats]:
        """The weights, and what they leave unexplained."""
        columns = self._columns(terms)
        weights = np.linalg.lstsq(columns @ columns.T, columns @ self.rewards, rcond=1e-12)[0]
        return weights, self.rewards - weights @ columns

    def _price(self, term: Term) -> float:
        price = self._table(term.axes).price(term.conjunction) + PRICE * (1 + bool(term.factor))
        return price + np.log(len(self.rewards)) / 2 + _OFFSET * (term == Term(()))

    def score(self, terms: list[Term]) -> float:
        errors = self.solved(terms)[1]
        return -self._misfit(errors @ errors) - sum(map(self._price, terms))

    def _misfit(self, squares: Any) -> Any:
        return len(self.rewards) / 2 * np.log(squares + self._floor)

    def is_exact(self, terms: list[Term]) -> bool:
        return bool(np.square(self.solved(terms)[1]).sum() < self._floor)

    def terms(self) -> list[Term]:
        terms = first = [Term(()), *self._plain(Reads.ACTION)]
        for _ in range(_MOST_TERMS):
            if self.is_exact(terms) or not (better := self._extended(terms)):
                break
            terms = self._thinned(better, first)
        for each in [each for each in terms if each not in first]:
            again = self._extended([other for other in terms if other != each]) or terms
            terms = max(terms, self._thinned(again, first), key=self.score)
        return self._without_offset(self._thinned(terms, []))

    def _without_offset(self, terms: list[Term]) -> list[Term]:
        """To count what is false and add a constant fits as well, but only at these sizes."""
        rest = [each for each in terms if each != Term(())]
        wordings = [
            [
                *(other for other in rest if other != each),
                *self._best_two([e for e in rest if e != each], offered),
            ]
            for each in rest
            if len(rest) < len(terms) and (offered := [*self._negations(each)])
        ]
        return max([terms, *(self._thinned(each, []) for each in wordings)], key=self.score)

    def _negations(self, term: Term) -> Iterator[Term]:
        """With each literal as it is, negated or left out."""
        for literals in product(*((each, each ^ 1, None) for each in term.conjunction[:_FLIPS])):
            kept = (each for each in (*literals, *term.conjunction[_FLIPS:]) if each is not None)
            if term.axes and self._is_about_all(other := term._replace(conjunction=(*kept,))):
                yield other

    def _extended(self, terms: list[Term]) -> list[Term] | None:
        offered = [
            *self._plain(self._reads),
            *self._suggested(self.solved(terms)[1]),
            Term(()),
            *terms,
        ]
        offered += [
            each._replace(conjunction=each.conjunction[:place] + each.conjunction[place + 1 :])
            for each in offered
            for place in range(len(each.conjunction))
        ]
        offered += [e._replace(factor=f) for e in offered for f in self._varying[e.axes]]
        longer = [
            *terms,
            *self._best_two(terms, [*filter(self._is_about_all, dict.fromkeys(offered))]),
        ]
        return longer if self.score(longer) > self.score(terms) else None

    def _is_about_all(self, term: Term) -> bool:
        """A variable that it does not read would multiply it by the number of objects."""
        read = {
            place
            for each in self._table(term.axes).parts(term.conjunction)
            for place in each.places
        }
        return len(read) == len(term.axes) or bool(
            term.factor and len(term.axes) == 1 and term.factor.operands
        )

    def _best_two(self, terms: list[Term], offered: list[Term]) -> list[Term]:
        """Or the best one. One that blurs two true terms fits better than either alone."""
        known, columns = self._columns(terms), self._columns(offered)
        columns -= columns @ known.T @ np.linalg.pinv(known @ known.T, 1e-12) @ known
        errors, gram = self.solved(terms)[1], columns @ columns.T
        norms, fits = np.maximum(np.diag(gram), 1e-6), columns @ errors
        slopes = gram / norms[:, None]  # of the second on the first
        left = np.maximum(norms - slopes * gram, 1e-6)
        explained = (fits**2 / norms)[:, None] + (fits - slopes * fits[:, None]) ** 2 / left
        prices = np.array([*map(self._price, offered)])
        prices = prices[:, None] + prices * (1 - np.eye(len(prices)))
        misfits = self._misfit(np.maximum(errors @ errors - explained, 0))
        best = np.unravel_index(np.argmin(misfits + prices), prices.shape)
        return [offered[each] for each in dict.fromkeys(best)]

    def _varying_in(self, axes: Types) -> list[Expr]:
        rows = unpacked(self._table(axes).everything) == 1
        return [expr for expr, values in self._factors[axes].items() if np.ptp(values[rows])]

    def _suggested(self, errors: Floats) -> Iterator[Term]:
        """Conjunctions whose steps have errors in common. How often they hold there comes later."""
        amounts, size = np.zeros(len(self._known)), len(errors)
        amounts[self._known] = errors
        sums = byte_sums(amounts)
        for axes in self._factors:
            table = self._table(axes)

            def gains(rows: Words, table: Table = table) -> Floats:
                steps, total = table.totals(rows, sums)
                explained = total**2 / np.maximum(steps * (1 - steps / size), 0.5)
                return (
                    -size
                    / 2
                    * np.log(np.maximum(1 - explained / (errors @ errors + self._floor), 1e-9))
                )

            yield from (Term(axes, e) for e in table.search(table.everything & self._steps, gains))

    def _thinned(self, terms: list[Term], spared: list[Term]) -> list[Term]:
        while shorter := [[e for e in terms if e != own] for own in terms if own not in spared]:
            best = max(shorter, key=self.score)
            if self.score(best) < self.score(terms):
                break
            terms = best
        return terms

    def worded(self, term: Term, weight: float) -> Expr:
        wording = Wording(term.axes, self._evidence)
        conditions = wording.conditions(self._table(term.axes).parts(term.conjunction))
        factors = [*self._named(float(f"{weight:.6g}"), term), all_of(conditions)]
        factors = [each for each in factors if each is not ALWAYS]
        body = operation("*", *factors) if len(factors) > 1 else factors[0]
        return quantified("sum", wording.unbound(body) + wording.scope, body)

    def _named(self, weight: float, term: Term) -> list[Expr]:
        """A weight that is the value of just one non-fluent is taken to be that."""
        number = Constant(int(weight) if weight % 1 == 0 else weight)
        if term.factor:
            return [term.factor] if weight == 1 else [number, term.factor]
        rows = unpacked(self._table(term.axes).everything) == 1
        for sign in (1, -1):
            equal = [
                e
                for e, own in self._factors[term.axes].items()
                if np.allclose(own[rows], sign * weight)
            ]
            if len(equal) == 1:
                return equal if sign > 0 else [operation("-", *equal)]
            if equal:
                break
        return [number]

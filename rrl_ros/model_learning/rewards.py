"""Learns the reward as a sum of terms: adds those that help most, and drops those that are no
longer worth their price.
"""

from collections.abc import Iterable, Iterator
from itertools import permutations, product
from typing import Any

import numpy as np

from rrl_ros.kernels import Floats, Words
from rrl_ros.model_learning.conjunctions import Tables
from rrl_ros.model_learning.evidence import unpacked
from rrl_ros.model_learning.relations import Reads
from rrl_ros.model_learning.terms import OFFSET, Term, Terms
from rrl_ros.rddl.syntax import Constant, Expr, operation

_MOST_EXTENSIONS = 12
_FLIPS = 3
_FEW = 3
_PRECISION = 1e-5
"""As a share of the largest reward."""


def learn_reward(tables: Tables, steps: Words) -> Expr:
    evidence, found = tables.evidence, []
    steps = steps & evidence.where(lambda step: not np.isnan(step.reward))
    given = [np.array([step.reward for step in each.steps]) for each in evidence.histories]
    if not (rewards := evidence.amounts((), given)[unpacked(steps) == 1]).any():
        return Constant(0)
    for reads in (Reads.STATE | Reads.ACTION, ~Reads.FIXED):  # the next state only if need be
        fit = _Fit(Terms(tables, steps, reads), rewards)
        found.append((fit, terms := fit.best()))
        if fit.is_exact(terms) and sum(len(each.conjunction) > 1 for each in terms) <= _FEW:
            break
    fit, terms = max(found, key=lambda each: each[0].score(each[1]))
    parts = [*map(fit.terms.worded, terms, fit.solved(terms)[0])]
    return operation("+", *parts) if len(parts) > 1 else [*parts, Constant(0)][0]


class _Fit:
    def __init__(self, terms: Terms, rewards: Floats) -> None:
        self.terms, self._rewards = terms, rewards
        self._floor = len(rewards) * (_PRECISION * np.abs(rewards).max()) ** 2

    def solved(self, terms: list[Term]) -> tuple[np.ndarray, Floats]:
        """The weights, and what they leave unexplained."""
        columns = self.terms.columns(terms)
        weights = np.linalg.lstsq(columns @ columns.T, columns @ self._rewards, rcond=1e-12)[0]
        return weights, self._rewards - weights @ columns

    def is_exact(self, terms: list[Term]) -> bool:
        return bool(np.square(self.solved(terms)[1]).sum() < self._floor)

    def score(self, terms: list[Term]) -> float:
        misfit = self._misfit(np.square(self.solved(terms)[1]).sum())
        return -misfit - sum(map(self.terms.price, terms))

    def _misfit(self, squares: Any) -> Any:
        return len(self._rewards) / 2 * np.log(squares + self._floor)

    def best(self) -> list[Term]:
        terms = costs = [OFFSET, *self.terms.plain(Reads.ACTION)]
        for _ in range(_MOST_EXTENSIONS):
            if self.is_exact(terms) or self.score(more := self._extended(terms)) <= self.score(
                terms
            ):
                break
            terms = self._thinned(more, costs)
        for each in [each for each in terms if each not in costs]:
            again = self._extended(_without(terms, each), each.shortened())
            terms = max(terms, self._thinned(again, costs), key=self.score)
        return self._without_refund(self._without_offset(self._thinned(terms)))

    def _without_refund(self, terms: list[Term]) -> list[Term]:
        """A prize that a flag takes back is a prize that the flag stops. Goals are read from the
        reward, and the first wording would make it a goal to keep the flag down.
        """
        weights, errors = self.solved(terms)
        for (prize, gain), (flag, loss) in permutations(zip(terms, weights, strict=True), 2):
            if (
                prize.axes == flag.axes
                and len(flag.conjunction) == 1
                and gain / 2 > abs(gain + loss)
            ):
                stopped = prize._replace(conjunction=(*prize.conjunction, flag.conjunction[0] ^ 1))
                other = [stopped if each == prize else each for each in terms]
                if np.allclose(self.solved(other)[1], errors, atol=1e-6):
                    return self._thinned(other)
        return terms

    def _without_offset(self, terms: list[Term]) -> list[Term]:
        """To count what is false and add an offset fits as well as to count what is true, but only
        at these sizes. It shows in that the offset can go with no need for a new weight.
        """
        weights = np.abs(self.solved(terms)[0])[[each != OFFSET for each in terms]]
        for each in (each for each in terms if each.axes and OFFSET in terms):
            other = self._thinned(self._with_best(_without(terms, each, OFFSET), _flips(each)))
            is_known = np.isclose(np.abs(self.solved(other)[0])[:, None], weights).any(axis=1)
            if OFFSET not in other and is_known.all() and self.is_exact(other):
                return other
        return terms

    def _extended(self, terms: list[Term], stems: Iterable[Term] = ()) -> list[Term]:
        errors = self.solved(terms)[1]
        offered = [
            *self.terms.plain(~Reads.FIXED),
            *self.terms.suggested(errors, stems),
            *terms,
            OFFSET,
        ]
        offered += [each for own in offered for each in own.shortened()]
        offered = [each for each in offered if each == OFFSET or self.terms.can_change(each)]
        return self._with_best(
            terms, [*offered, *(e for own in offered for e in self.terms.scaled(own))]
        )

    def _with_best(self, terms: list[Term], others: Iterable[Term]) -> list[Term]:
        """One or two more. One that blurs two true terms fits better than either alone."""
        offered = [*filter(self.terms.is_sound, dict.fromkeys(others))]
        known, columns = self.terms.columns(terms), self.terms.columns(offered)
        columns -= columns @ known.T @ np.linalg.pinv(known @ known.T, 1e-12) @ known
        errors, gram = self.solved(terms)[1], columns @ columns.T
        norms, fits = np.maximum(np.diag(gram), 1e-6), columns @ errors
        slopes = gram / norms[:, None]  # of the second on the first
        left = np.maximum(norms - slopes * gram, 1e-6)
        explained = (fits**2 / norms)[:, None] + (fits - slopes * fits[:, None]) ** 2 / left
        prices = np.array([*map(self.terms.price, offered)])
        prices = prices[:, None] + prices * (1 - np.eye(len(prices)))
        misfits = self._misfit(np.maximum(errors @ errors - explained, 0))
        best = np.unravel_index(np.argmin(misfits + prices), prices.shape)
        return [*dict.fromkeys([*terms, *(offered[each] for each in best)])]

    def _thinned(self, terms: list[Term], spared: Iterable[Term] = ()) -> list[Term]:
        while shorter := [_without(terms, each) for each in _without(terms, *spared)]:
            if self.score(best := max(shorter, key=self.score)) < self.score(terms):
                break
            terms = best
        return terms


def _without(terms: list[Term], *dropped: Term) -> list[Term]:
    return [each for each in terms if each not in dropped]


def _flips(term: Term) -> Iterator[Term]:
    """With each of its first literals as it is, negated or left out."""
    for literals in product(*(([each], [each ^ 1], []) for each in term.conjunction[:_FLIPS])):
        kept = (each for own in literals for each in own)
        yield term._replace(conjunction=(*kept, *term.conjunction[_FLIPS:]))

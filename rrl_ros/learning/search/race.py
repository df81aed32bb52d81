"""Races the policy's move against the others, with the policy playing on after each."""

from math import ceil, log2

import numpy as np

from rrl_ros.kernels import Floats, Longs
from rrl_ros.learning.choice import TIE
from rrl_ros.learning.search.budget import Budget
from rrl_ros.learning.search.foresight import Foresight
from rrl_ros.learning.search.pairs import Pairs, estimates

_FEWEST_DRAWS = 3
_HOPE = 0.5
_REFUTATION = 4.0
_CAUTION = {False: 1.0, True: 0.3}
"""The lead that a move needs to overrule the policy. All three are in standard errors."""
_RACES_SHARE = {False: 0.7, True: 0.9}
"""The rest is for the audit. Both are by whether the audits so far prove that overruling pays."""


class Race:
    def __init__(self, pairs: Pairs, priors: Floats, horizon: int) -> None:
        self._pairs, self._priors, self._foresight = pairs, priors, Foresight(horizon)

    def run(
        self, origin: Floats, own: int, rivals: Longs, steps_left: int, budget: Budget
    ) -> tuple[int, float]:
        """The best move, and its lead over the policy's own."""
        foresight = self._foresight
        length = foresight.length(steps_left, lambda each: budget.affords(each) / (len(rivals) + 1))
        is_proven = foresight.is_proven
        move, lead = self._halve(origin, own, rivals, length, budget, _RACES_SHARE[is_proven])
        if move == own:
            return own, 0.0
        leads = self._pairs.sample(origin, np.array([own, move]), steps_left, budget, 1.0)
        is_sound = is_proven
        if len(leads) >= _FEWEST_DRAWS:
            (true_lead,), (error,) = estimates(leads.sum(axis=2))
            is_sound = np.isfinite(true_lead) and foresight.audit(
                length, steps_left, true_lead, error
            )
        return (move, lead) if is_sound else (own, 0.0)

    def _halve(
        self, origin: Floats, own: int, rivals: Longs, length: int, budget: Budget, share: float
    ) -> tuple[int, float]:
        """Sequential halving (Karnin, Koren and Somekh 2013): each round drops the worse half.

        If there are too many to try them all, those with the best Q-values take part.
        """
        rivals = rivals[np.argsort(-self._priors[rivals], kind="stable")]
        affordable = share * budget.affords(length)
        while len(rivals) and (len(rivals) + 1) * _FEWEST_DRAWS * _rounds(rivals) > affordable:
            rivals = rivals[: len(rivals) * 9 // 10]
        totals, rounds = np.zeros((0, len(rivals))), _rounds(rivals)
        for done in range(rounds):
            if not len(rivals):
                break
            part = share / (rounds - share * done)
            leads = self._pairs.sample(origin, np.append(own, rivals), length, budget, part)
            totals = np.vstack((totals, leads.sum(axis=2)))
            is_known = np.isfinite(totals).all(axis=0)
            rivals, totals = rivals[is_known], totals[:, is_known]
            if done == 0 and len(leads) > 1 and len(rivals):
                self._foresight.measure(leads[:, is_known])
            if len(totals) > 1 and done < rounds - 1:
                kept = _better_half(totals)
                rivals, totals = rivals[kept], totals[:, kept]
        if len(totals) < _FEWEST_DRAWS or not len(rivals):
            return own, 0.0
        leads, errors = estimates(totals)
        is_preferred = self._priors[own] > self._priors[rivals] + TIE
        bounds = leads - _CAUTION[self._foresight.is_proven] * errors * is_preferred
        best = int(np.argmax(bounds))
        return (int(rivals[best]), float(leads[best])) if bounds[best] > TIE else (own, 0.0)


def _rounds(rivals: Longs) -> int:
    return max(1, ceil(log2(len(rivals) or 1)))


def _better_half(totals: Floats) -> Longs:
    leads, errors = estimates(totals)
    half = np.argsort(-(leads + _HOPE * errors), kind="stable")[: (len(leads) + 1) // 2]
    return half[(leads + _REFUTATION * errors)[half] > -TIE]

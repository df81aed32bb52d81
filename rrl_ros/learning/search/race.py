"""Races the policy's move against the others, in rollouts that share their luck."""

from math import ceil, log2

import numpy as np

from rrl_ros.kernels import Floats, Longs
from rrl_ros.learning.choice import TIE
from rrl_ros.learning.q_function import Estimator
from rrl_ros.learning.search.budget import Budget
from rrl_ros.learning.search.foresight import Foresight
from rrl_ros.learning.search.moves import RANDOM_SETS, list_moves, new_moves
from rrl_ros.learning.search.rollouts import Trail, compare
from rrl_ros.learning.search.sandbox import Sandbox

_FEWEST_DRAWS = 3
_CAUTION = 1.0
"""In standard errors: the lead that a move needs to overrule the policy."""
_LARGEST_SETS = 256
_HOPE = 0.5
_REFUTATION = 4.0
_AUDITS_SHARE = {False: 0.3, True: 0.1}
"""By whether short rollouts have proved themselves."""
_NO_CHANGE = (0, 0.0)


class Race:
    def __init__(
        self, sandbox: Sandbox, estimators: tuple[Estimator, ...], random: np.random.Generator
    ) -> None:
        self._sandbox, self._estimators = sandbox, estimators
        engine, most = sandbox.world.engine, len(sandbox.barred) + RANDOM_SETS + 1
        horizon, room = engine.horizon, most * min(engine.concurrency, most, _LARGEST_SETS)
        self.moves = new_moves(most, room + most, sandbox.options)
        self._trail = Trail(np.zeros(horizon, np.uint64), np.zeros(horizon))
        self._foresight, self._random = Foresight(horizon), random

    def forget(self) -> None:
        pass

    def list_moves(self, steps_left: int) -> range:
        """Those of the sandbox's state, the policy's first."""
        return range(list_moves(self._sandbox, self._estimators, self.moves, 0))

    def try_out(self, origin: Floats, steps_left: int, trials: int) -> int:
        return self._compare(origin, np.zeros(0, np.int64), np.zeros((trials, 0, steps_left)))

    def run(
        self, origin: Floats, own: int, rivals: Longs, steps_left: int, budget: Budget
    ) -> tuple[int, float]:
        """The best move, and its lead over the policy's own."""
        length = self._foresight.length(
            steps_left, lambda each: budget.affords(each) / (len(rivals) + 1)
        )
        share = 1 - _AUDITS_SHARE[self._foresight.is_proven] * (length < steps_left)
        result = self._halve(origin, rivals, length, budget, share)
        if not result[0] or length == steps_left:
            return result
        totals = self._sample(origin, np.array([result[0]]), steps_left, budget, 1.0).sum(axis=2)
        if len(totals) < 2:
            return result if self._foresight.is_proven else _NO_CHANGE
        (lead,), (error,) = _estimates(totals)
        is_sound = np.isfinite(lead) and self._foresight.audit(length, lead, error)
        return result if is_sound else _NO_CHANGE

    def _halve(
        self, origin: Floats, rivals: Longs, length: int, budget: Budget, share: float
    ) -> tuple[int, float]:
        """Sequential halving (Karnin, Koren and Somekh 2013): each round drops the worse half."""
        priors = self.moves.priors
        rivals = rivals[np.argsort(-priors[rivals], kind="stable")]
        affordable = share * budget.affords(length)
        while len(rivals) and (len(rivals) + 1) * _FEWEST_DRAWS * _rounds(rivals) > affordable:
            rivals = rivals[: len(rivals) * 9 // 10]
        totals, rounds = np.zeros((0, len(rivals))), _rounds(rivals)
        for done in range(rounds):
            if not len(rivals):
                break
            part = share / (rounds - share * done)
            leads = self._sample(origin, rivals, length, budget, part)
            totals = np.vstack((totals, leads.sum(axis=2)))
            is_known = np.isfinite(totals).all(axis=0)
            rivals, totals = rivals[is_known], totals[:, is_known]
            if done == 0 and len(leads) > 1 and len(rivals):
                self._foresight.measure(leads[:, is_known])
            if len(totals) > 1 and done < rounds - 1:
                kept = _better_half(totals)
                rivals, totals = rivals[kept], totals[:, kept]
        if len(totals) < _FEWEST_DRAWS or not len(rivals):
            return _NO_CHANGE
        leads, errors = _estimates(totals)
        # Where the policy has no preference, neither has the search.
        bounds = leads - _CAUTION * errors * (priors[rivals] < priors[0] - TIE)
        best = int(np.argmax(bounds))
        return (int(rivals[best]), float(leads[best])) if bounds[best] > TIE else _NO_CHANGE

    def _sample(
        self, origin: Floats, rivals: Longs, length: int, budget: Budget, share: float
    ) -> Floats:
        parts = [np.zeros((0, len(rivals), length))]

        def run(draws: int) -> int:
            parts.append(np.zeros((draws, len(rivals), length)))
            return self._compare(origin, rivals, parts[-1])

        budget.spend(share, len(rivals) + 1, length, run)
        return np.concatenate(parts)

    def _compare(self, origin: Floats, rivals: Longs, leads: Floats) -> int:
        luck = self._random.integers(1 << 64, size=len(leads), dtype=np.uint64)
        return compare(
            self._sandbox, self._estimators, origin, self.moves, rivals, luck, self._trail, leads
        )


def _rounds(rivals: Longs) -> int:
    return max(1, ceil(log2(len(rivals) or 1)))


def _estimates(totals: Floats) -> tuple[Floats, Floats]:
    """Each rival's mean lead and its standard error, which is widened for a few draws."""
    draws = len(totals)
    return totals.mean(axis=0), totals.std(axis=0, ddof=1) / np.sqrt(max(draws - 2, 0.5))


def _better_half(totals: Floats) -> Longs:
    leads, errors = _estimates(totals)
    half = np.argsort(-(leads + _HOPE * errors), kind="stable")[: (len(leads) + 1) // 2]
    return half[(leads + _REFUTATION * errors)[half] > -TIE]

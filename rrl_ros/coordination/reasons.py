"""Why nobody has taken a lot."""

import numpy as np

from rrl_ros.coordination.market import Market
from rrl_ros.coordination.offers import END, Terms, make_offer, new_offer
from rrl_ros.coordination.rota import Rota, new_rota


class Reasons:
    def __init__(self, market: Market, rota: Rota) -> None:
        self._market, self._rota = market, rota
        self._idle, self._offer = new_rota(market), new_offer(market)
        self._timeless = market._replace(closes=np.full_like(market.closes, np.inf))

    def __call__(self, lot: int) -> str:
        goals = slice(*self._market.firsts[lot : lot + 2])
        is_skilled = np.isfinite(self._market.finals[:, goals])
        count, deadline = is_skilled.shape[1], self._market.closes[goals].min()
        who = "no robot has" if count == 1 else f"fewer than {count} robots have"
        if not is_skilled.any(axis=0).all() or is_skilled.any(axis=1).sum() < count:
            return f"no skill: {who} the skills for it"
        if (soonest := self._end(self._idle, lot)) == np.inf:
            return f"unreachable: {who} the skills and a way to both places"
        if soonest > deadline:
            return f"too late by {soonest - deadline:.1f} s, even if nothing else were done"
        delay = self._end(self._rota, lot) - deadline
        return f"too late by {delay:.1f} s, after the robots' other work"

    def _end(self, rota: Rota, lot: int) -> float:
        """If it had no deadline, and made no other goal late."""
        make_offer(self._timeless, rota, lot, Terms(), self._offer)
        return float(self._offer.figures[END])

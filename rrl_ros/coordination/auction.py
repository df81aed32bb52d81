"""Sequential single-item auctions (Ng Algorithm 19)."""

from typing import NamedTuple

import numpy as np

from rrl_ros.coordination.market import Market
from rrl_ros.coordination.offers import COST, Offer, Terms, accept, make_offer, new_offer
from rrl_ros.coordination.rota import Rota, is_sold, new_rota, sold_lots
from rrl_ros.coordination.trading import new_exchange, trade_for_room, trade_for_time
from rrl_ros.kernels import Floats, kernel, random_stream


class Effort(NamedTuple):
    trades_per_lot: int
    slots_to_try: int
    """Trades times slots. It bounds the time of a large auction, which still repeats exactly."""


QUICK, USUAL, THOROUGH = Effort(100, 30_000), Effort(1000, 15_000_000), Effort(4000, 60_000_000)


@kernel
def _run_rounds(market: Market, rota: Rota, terms: Terms, offer: Offer, costs: Floats) -> None:
    """In each round, the lot with the best offer is sold. A sale makes no other lot cheaper, so
    only the one that looks best needs a new offer (Minoux 1978).
    """
    while True:
        lot, least = -1, np.inf  # the listing starts from -∞, against its own explanation
        for each in range(len(costs)):
            if costs[each] < least:
                lot, least = each, costs[each]
        if lot < 0:
            return
        if is_sold(market, rota, lot) or not make_offer(market, rota, lot, terms, offer):
            costs[lot] = np.inf
        elif offer.figures[COST] > least:
            costs[lot] = offer.figures[COST]
        else:
            accept(market, rota, lot, offer)


def _sell(market: Market, rota: Rota, terms: Terms) -> None:
    _run_rounds(market, rota, terms, new_offer(market), np.full(len(market.worths), -np.inf))


def plain_auction(market: Market) -> Rota:
    """As in the thesis: a goal goes behind a robot's commitments, and stays with it."""
    _sell(market, rota := new_rota(market), Terms(inserts=False))
    return rota


def auction(
    market: Market, rota: Rota | None = None, seed: int = 0, effort: Effort = USUAL
) -> Rota:
    """Sells what `rota` has not, and then lets the robots trade."""
    rota, exchange = rota or new_rota(market), new_exchange(market, random_stream(seed))
    _sell(market, rota, Terms())
    exchange.possible[sold_lots(market, rota)] = True
    slots = sum(market.finals.shape)
    trades = min(effort.trades_per_lot * len(market.worths), effort.slots_to_try // slots)
    trade_for_room(market, rota, exchange, trades)
    trade_for_time(market, rota, exchange, trades // 4)
    _sell(market, rota, Terms())
    return rota

"""Sequential single-item auctions (Ng Algorithm 19)."""

import numpy as np

from rrl_ros.coordination.market import Market
from rrl_ros.coordination.offers import COST, Offer, Terms, accept, make_offer, new_offer
from rrl_ros.coordination.rota import Rota, is_sold, new_rota, sold_lots
from rrl_ros.coordination.trading import new_exchange, trade_for_room, trade_for_time
from rrl_ros.kernels import kernel, random_stream

_TRADES_PER_LOT = 1000
_SLOTS_TO_TRY = 15_000_000
"""Trades times slots. It bounds the time of a large auction, which still repeats exactly."""


@kernel
def _sell(market: Market, rota: Rota, terms: Terms, offer: Offer) -> None:
    """In each round, the lot with the best offer is sold."""
    while True:
        winner, least = -1, np.inf  # the listing starts from -∞, against its own explanation
        for lot in range(len(market.worths)):
            is_open = not is_sold(market, rota, lot) and make_offer(market, rota, lot, terms, offer)
            if is_open and offer.figures[COST] < least:
                winner, least = lot, offer.figures[COST]
        if winner < 0:
            return
        make_offer(market, rota, winner, terms, offer)
        accept(market, rota, winner, offer)


def plain_auction(market: Market) -> Rota:
    """As in the thesis: a goal goes behind a robot's commitments, and stays with it."""
    _sell(market, rota := new_rota(market), Terms(inserts=False), new_offer(market))
    return rota


def auction(market: Market, rota: Rota | None = None, seed: int = 0, effort: float = 1.0) -> Rota:
    """Sells what `rota` has not, and then lets the robots trade."""
    rota, exchange = rota or new_rota(market), new_exchange(market, random_stream(seed))
    _sell(market, rota, Terms(), exchange.offer)
    exchange.possible[sold_lots(market, rota)] = True
    slots = sum(market.finals.shape)
    trades = int(effort * min(_TRADES_PER_LOT * len(market.worths), _SLOTS_TO_TRY / slots))
    trade_for_room(market, rota, exchange, trades)
    trade_for_time(market, rota, exchange, trades // 4)
    _sell(market, rota, Terms(), exchange.offer)
    return rota

"""Trades goals after the auction, which mends its incompleteness (Ng Theorem 8).

In each trade, a few robots hand back goals from about the same time. Those and some that were
unsold are auctioned again, in random order (after Christiaens and Vanden Berghe 2020).
"""

from typing import NamedTuple

import numpy as np

from rrl_ros.coordination.market import Market
from rrl_ros.coordination.offers import Offer, Terms, accept, make_offer, new_offer
from rrl_ros.coordination.rota import SLACK, Rota, before, copy, is_sold, new_rota, withdraw
from rrl_ros.kernels import Flags, Ints, Words, below, inlined, kernel, uniform

_ROBOTS, _GOALS_EACH, _UNSOLD = 4, 4, 10
"""The most that take part in one trade."""
_PRICE = 2.0
_HEAT = 0.01, 0.4
"""What an unsold item costs, and by how much a trade may lose. Both in the mean work of a goal."""
_LATER = 0.3
"""The chance that a joint goal is tried at some other moment than the earliest."""


class Exchange(NamedTuple):
    """Working memory."""

    kept: Rota
    trial: Rota
    offer: Offer
    listed: Ints
    possible: Flags
    stream: Words


def possible_lots(market: Market) -> Flags:
    """Those that idle robots could take."""
    possible = np.zeros(len(market.worths), np.bool_)
    _mark_possible(market, new_rota(market), Terms(), new_offer(market), possible)
    return possible


@kernel
def _mark_possible(market: Market, idle: Rota, terms: Terms, offer: Offer, marks: Flags) -> None:
    for lot in range(len(marks)):
        marks[lot] = make_offer(market, idle, lot, terms, offer)


def new_exchange(market: Market, stream: Words) -> Exchange:
    rotas, listed = (new_rota(market), new_rota(market)), np.zeros(len(market.worths), np.int32)
    return Exchange(*rotas, new_offer(market), listed, possible_lots(market), stream)


@inlined
def _score(market: Market, rota: Rota, possible: Flags) -> tuple[float, float, float]:
    """The worth that is unsold, the seconds of work, and the sum of the times of delivery."""
    unsold = work = ends = 0.0
    for lot in range(len(possible)):
        unsold += market.worths[lot] * (possible[lot] and not is_sold(market, rota, lot))
    for robot in range(len(rota.sizes)):
        for slot in range(rota.sizes[robot]):
            goal, (place, _) = rota.goals[robot, slot], before(market, rota, robot, slot)
            work += market.leads[robot, place, goal] + market.finals[robot, goal]
            ends += rota.starts[robot, slot] + market.finals[robot, goal]
    return unsold, work, ends


@kernel
def trade_for_room(market: Market, best: Rota, exchange: Exchange, trades: int) -> None:
    """Anneals towards less work, until all is sold."""
    least, work, _ = _score(market, best, exchange.possible)
    unit = work / max(best.sizes.sum(), 1)
    cost = _PRICE * unit * least + work
    copy(best, exchange.kept)
    for done in range(trades):
        if least == 0:
            return
        if _try_trade(market, exchange, 0.0):
            unsold, work, _ = _score(market, exchange.trial, exchange.possible)
            heat = unit * _HEAT[1] * (_HEAT[0] / _HEAT[1]) ** (done / trades)
            new = _PRICE * unit * unsold + work
            if new < cost - heat * np.log(1 - uniform(exchange.stream)):
                cost = new
                copy(exchange.trial, exchange.kept)
            if unsold < least:
                least = unsold
                copy(exchange.trial, best)


@kernel
def trade_for_time(market: Market, best: Rota, exchange: Exchange, trades: int) -> None:
    """Brings deliveries forward, which also gives work to robots that would idle."""
    least, _, soonest = _score(market, best, exchange.possible)
    copy(best, exchange.kept)
    for _ in range(trades):
        if _try_trade(market, exchange, uniform(exchange.stream)):
            unsold, _, ends = _score(market, exchange.trial, exchange.possible)
            if unsold < least or (unsold == least and ends < soonest - SLACK):
                least, soonest = unsold, ends
                copy(exchange.trial, exchange.kept)
    copy(exchange.kept, best)


@kernel
def _try_trade(market: Market, exchange: Exchange, haste: float) -> bool:
    rota, listed, stream, count = exchange.trial, exchange.listed, exchange.stream, 0
    copy(exchange.kept, rota)
    for lot in range(len(listed)):
        if exchange.possible[lot] and not is_sold(market, rota, lot):
            listed[count], count = lot, count + 1
    _shuffle(listed, count, stream)
    count, moment = min(count, _UNSOLD), np.nan
    for _ in range(1 + below(stream, _ROBOTS)):
        robot = below(stream, len(rota.sizes))
        size = rota.sizes[robot]
        if not size:
            continue
        moment = rota.starts[robot, below(stream, size)] if np.isnan(moment) else moment
        length = 1 + below(stream, min(size, _GOALS_EACH))
        slot = np.searchsorted(rota.starts[robot, :size], moment) - below(stream, length + 1)
        slot = max(0, min(slot, size - length))
        for _ in range(length):
            listed[count], count = market.lots[rota.goals[robot, slot]], count + 1
            if not withdraw(market, rota, listed[count - 1]):
                return False
    _shuffle(listed, count, stream)
    for lot in listed[:count]:
        terms = Terms(True, haste, _some_moment(market, lot, stream))
        if make_offer(market, rota, lot, terms, exchange.offer):
            accept(market, rota, lot, exchange.offer)
    return True


@inlined
def _some_moment(market: Market, lot: int, stream: Words) -> float:
    goal = market.firsts[lot]
    opens, latest = market.opens[0, goal], market.closes[goal] - market.finals[0, goal]
    is_later = uniform(stream) < _LATER and opens < latest < np.inf
    return min(latest, opens + 1.2 * (latest - opens) * uniform(stream)) if is_later else -np.inf


@inlined
def _shuffle(values: Ints, count: int, stream: Words) -> None:
    for place in range(count - 1, 0, -1):
        other = below(stream, place + 1)
        values[place], values[other] = values[other], values[place]

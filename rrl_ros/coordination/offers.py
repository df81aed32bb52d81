"""The best combination of bids for one lot (Algorithm 19, lines 6 to 12)."""

from typing import NamedTuple

import numpy as np

from rrl_ros.coordination.market import Market
from rrl_ros.coordination.rota import NOBODY, Rota, insert, window
from rrl_ros.kernels import Floats, Ints, inlined, kernel

START, END, COST = range(3)


class Terms(NamedTuple):
    inserts: bool = True
    """Whether a goal may go ahead of a robot's commitments."""
    haste: float = 1.0
    """At 1 a slot costs the time at which its goal and those behind it end. At 0 it costs the work
    that it adds, which leaves the most room for other goals.
    """
    not_before: float = -np.inf
    """For a joint goal."""


class Offer(NamedTuple):
    robots: Ints
    slots: Ints
    """By part."""
    figures: Floats
    able: Ints
    """The rest is working memory. By part and robot, the slot in which it would be on time."""
    parts: Ints
    reached_from: Ints
    """Both by robot."""
    matched: Ints
    queue: Ints


def new_offer(market: Market) -> Offer:
    parts, robots = int(np.diff(market.firsts).max(initial=1)), len(market.places)
    by_part, by_robot = np.zeros((4, parts), np.int32), np.zeros((2, robots), np.int32)
    able = np.zeros((parts, robots), np.int32)
    return Offer(by_part[0], by_part[1], np.zeros(3), able, *by_robot, *by_part[2:])


@inlined
def _first_slot(rota: Rota, robot: int, terms: Terms) -> int:
    return 0 if terms.inserts else rota.sizes[robot]


@kernel
def make_offer(market: Market, rota: Rota, lot: int, terms: Terms, offer: Offer) -> bool:
    """Says whether anyone can take the lot."""
    goal, figures = market.firsts[lot], offer.figures
    figures[END] = figures[COST] = np.inf
    if market.firsts[lot + 1] > goal + 1:
        return _make_joint_offer(market, rota, lot, terms, offer)
    for robot in range(len(rota.sizes)):
        for slot in range(_first_slot(rota, robot, terms), rota.sizes[robot] + 1):
            start, latest, work = window(market, rota, robot, slot, goal)
            end = start + market.finals[robot, goal]
            cost = work + terms.haste * (end + work * (rota.sizes[robot] - slot - 1))
            if start <= latest and cost < figures[COST]:
                offer.robots[0], offer.slots[0] = robot, slot
                figures[START], figures[END], figures[COST] = start, end, cost
    return figures[COST] < np.inf


@kernel
def _make_joint_offer(market: Market, rota: Rota, lot: int, terms: Terms, offer: Offer) -> bool:
    """It ends as early as can be. Each moment at which some robot could begin is tried in turn,
    with an assignment of robots to parts, and then again with only the quicker robots.
    """
    first, figures = market.firsts[lot], offer.figures
    count, quickest = market.firsts[lot + 1] - first, np.inf
    for robot in range(len(rota.sizes)):
        quickest = min(quickest, market.finals[robot, first])
    start = _next_moment(market, rota, lot, terms, -np.inf)
    while start + quickest < figures[END]:
        while _assign(market, rota, lot, terms, start, offer):
            figures[START] = figures[END] = start
            for part in range(count):
                robot = offer.robots[part] = offer.matched[part]
                offer.slots[part] = offer.able[part, robot]
                figures[END] = max(figures[END], start + market.finals[robot, first + part])
        start = _next_moment(market, rota, lot, terms, start)
    figures[COST] = figures[END]
    return figures[END] < np.inf


@inlined
def _next_moment(market: Market, rota: Rota, lot: int, terms: Terms, after: float) -> float:
    moment = np.inf
    for goal in range(market.firsts[lot], market.firsts[lot + 1]):
        for robot in range(len(rota.sizes)):
            for slot in range(_first_slot(rota, robot, terms), rota.sizes[robot] + 1):
                earliest, latest, _ = window(market, rota, robot, slot, goal)
                earliest = max(earliest, terms.not_before)
                if after < earliest <= latest:
                    moment = min(moment, earliest)
    return moment


@kernel
def _assign(market: Market, rota: Rota, lot: int, terms: Terms, start: float, offer: Offer) -> bool:
    """Whether each part has a robot of its own that can begin then, and beat the best so far."""
    first = market.firsts[lot]
    for robot in range(len(rota.sizes)):
        offer.parts[robot] = NOBODY
    for part in range(market.firsts[lot + 1] - first):
        for robot in range(len(rota.sizes)):
            offer.able[part, robot], least = NOBODY, np.inf
            if start + market.finals[robot, first + part] < offer.figures[END]:
                for slot in range(_first_slot(rota, robot, terms), rota.sizes[robot] + 1):
                    earliest, latest, work = window(market, rota, robot, slot, first + part)
                    if earliest <= start <= latest and work < least:
                        offer.able[part, robot], least = slot, work
        if not _augment(offer, part):
            return False
    return True


@inlined
def _augment(offer: Offer, new: int) -> bool:
    """Finds a robot for one more part, and moves the others on as need be (Kuhn 1955)."""
    for robot in range(len(offer.parts)):
        offer.reached_from[robot] = NOBODY
    offer.queue[0], offer.matched[new], head, tail = new, NOBODY, 0, 1
    while head < tail:
        part, head = offer.queue[head], head + 1
        for robot in range(len(offer.parts)):
            if offer.able[part, robot] == NOBODY or offer.reached_from[robot] != NOBODY:
                continue
            offer.reached_from[robot] = part
            if offer.parts[robot] == NOBODY:
                _shift(offer, robot)
                return True
            offer.queue[tail], tail = offer.parts[robot], tail + 1
    return False


@inlined
def _shift(offer: Offer, robot: int) -> None:
    while robot != NOBODY:
        part = offer.parts[robot] = offer.reached_from[robot]
        offer.matched[part], robot = robot, offer.matched[part]


@kernel
def accept(market: Market, rota: Rota, lot: int, offer: Offer) -> None:
    first, stop = market.firsts[lot], market.firsts[lot + 1]
    for goal in range(first, stop):
        rota.pins[goal] = offer.figures[START] if stop > first + 1 else np.nan
        insert(market, rota, offer.robots[goal - first], offer.slots[goal - first], goal)

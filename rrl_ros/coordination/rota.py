"""Who brings what, in which order, and how much room each robot has left.

A joint goal is pinned to its moment when it is sold. That keeps the robots' rounds independent.
"""

from typing import NamedTuple

import numpy as np

from rrl_ros.coordination.market import Market
from rrl_ros.kernels import Flags, Floats, Ints, inlined, kernel

NOBODY = -1
SLACK = 1e-6
"""For rounding, in seconds."""


class Rota(NamedTuple):
    sizes: Ints
    goals: Ints
    starts: Floats
    latest: Floats
    """By robot and slot: the goal, when its last action begins, and when at the latest it may."""
    owners: Ints
    pins: Floats
    """By goal. NaN, unless it is part of a joint goal that is sold."""


def new_rota(market: Market) -> Rota:
    robots, goals = shape = market.finals.shape
    return Rota(
        np.zeros(robots, np.int32), np.zeros(shape, np.int32), np.zeros(shape), np.zeros(shape),
        np.full(goals, NOBODY, np.int32), np.full(goals, np.nan),
    )  # fmt: skip


def rota_of(market: Market, rounds: list[list[int]], pins: Floats) -> Rota:
    rota = new_rota(market)
    rota.pins[: len(pins)] = pins
    for robot, goals in enumerate(rounds):
        rota.sizes[robot], rota.owners[goals] = len(goals), robot
        rota.goals[robot, : len(goals)] = goals
        retime(market, rota, robot)
    return rota


def rounds_of(rota: Rota) -> list[list[int]]:
    return [goals[:size].tolist() for goals, size in zip(rota.goals, rota.sizes, strict=True)]


def sold_lots(market: Market, rota: Rota) -> Flags:
    return rota.owners[market.firsts[:-1]] != NOBODY


@inlined
def is_sold(market: Market, rota: Rota, lot: int) -> bool:
    return rota.owners[market.firsts[lot]] != NOBODY


@inlined
def before(market: Market, rota: Rota, robot: int, slot: int) -> tuple[int, float]:
    """Where and when the commitments ahead of a slot leave the robot: its simulated state."""
    if slot == 0:
        return market.places[robot], market.ready[robot]
    goal = rota.goals[robot, slot - 1]
    return market.destinations[goal], rota.starts[robot, slot - 1] + market.finals[robot, goal]


@inlined
def window(
    market: Market, rota: Rota, robot: int, slot: int, goal: int
) -> tuple[float, float, float]:
    """For a goal that is put in a slot: the earliest and the latest start of its last action at
    which all others are still in time, and the work that it adds.
    """
    place, free = before(market, rota, robot, slot)
    lead, final = market.leads[robot, place, goal], market.finals[robot, goal]
    earliest, latest = max(free + lead, market.opens[robot, goal]), market.closes[goal] - final
    if earliest == np.inf:
        return earliest, -np.inf, np.inf
    work = lead + final
    if slot < rota.sizes[robot]:
        following = rota.goals[robot, slot]
        onward = market.leads[robot, market.destinations[goal], following]
        latest = min(latest, rota.latest[robot, slot] - onward - final)
        work += onward - market.leads[robot, place, following]
    return earliest, latest, work


@kernel
def retime(market: Market, rota: Rota, robot: int) -> bool:
    """Says whether the robot's whole round is in time."""
    for slot in range(rota.sizes[robot]):
        goal, (place, free) = rota.goals[robot, slot], before(market, rota, robot, slot)
        opens = market.opens[robot, goal] if np.isnan(rota.pins[goal]) else rota.pins[goal]
        rota.starts[robot, slot] = max(free + market.leads[robot, place, goal], opens)
    is_in_time = True
    for slot in range(rota.sizes[robot] - 1, -1, -1):
        goal = rota.goals[robot, slot]
        final = market.finals[robot, goal]
        latest = market.closes[goal] - final if np.isnan(rota.pins[goal]) else rota.pins[goal]
        if slot + 1 < rota.sizes[robot]:
            onward = market.leads[robot, market.destinations[goal], rota.goals[robot, slot + 1]]
            latest = min(latest, rota.latest[robot, slot + 1] - onward - final)
        rota.latest[robot, slot] = latest
        is_in_time &= rota.starts[robot, slot] <= latest + SLACK
    return is_in_time


@kernel
def insert(market: Market, rota: Rota, robot: int, slot: int, goal: int) -> None:
    for later in range(rota.sizes[robot], slot, -1):
        rota.goals[robot, later] = rota.goals[robot, later - 1]
    rota.goals[robot, slot], rota.owners[goal] = goal, robot
    rota.sizes[robot] += 1
    retime(market, rota, robot)


@kernel
def withdraw(market: Market, rota: Rota, lot: int) -> bool:
    """Says whether the rest is in time. Learned durations need not make a detour any longer."""
    is_in_time = True
    for goal in range(market.firsts[lot], market.firsts[lot + 1]):
        robot, kept = rota.owners[goal], 0
        for slot in range(rota.sizes[robot]):
            rota.goals[robot, kept] = other = rota.goals[robot, slot]
            kept += other != goal
        rota.sizes[robot], rota.owners[goal], rota.pins[goal] = kept, NOBODY, np.nan
        is_in_time &= retime(market, rota, robot)
    return is_in_time


@kernel
def copy(source: Rota, target: Rota) -> None:
    for robot in range(len(source.sizes)):
        target.sizes[robot] = source.sizes[robot]
        for slot in range(source.sizes[robot]):
            target.goals[robot, slot] = source.goals[robot, slot]
            target.starts[robot, slot] = source.starts[robot, slot]
            target.latest[robot, slot] = source.latest[robot, slot]
    for goal in range(len(source.owners)):
        target.owners[goal], target.pins[goal] = source.owners[goal], source.pins[goal]

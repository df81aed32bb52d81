"""Shares a working fleet's goals anew, from one round of bids."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np

from rrl_ros.coordination.market import IN_HAND, Bid, Goal, Lot, Market, Tender, new_market
from rrl_ros.coordination.reasons import Reasons
from rrl_ros.coordination.rota import Rota, retime, rota_of, rounds_of, sold_lots
from rrl_ros.coordination.schedule import Method
from rrl_ros.kernels import Flags
from rrl_ros.robot.senses import Task

Queues = dict[str, list[Task]]

_LOYALTY = 8.0
"""The seconds that another robot must save, to take over a goal that one is on its way to."""
_HOPE = 0.5
"""Predictions err on the long side. A goal that none is sure to meet is still tried, if it is
late by at most this share of the time that is left.
"""


class Clearing(NamedTuple):
    queues: Queues
    reasons: dict[Task, str]
    """For the goals that nobody takes."""


def task_of(goal: Goal) -> Task:
    return goal.id, goal.item


def clear(
    tender: Tender, bids: Mapping[str, Bid], queues: Queues, begun: Collection[Task],
    barred: Collection[tuple[str, Task]], method: Method,
) -> Clearing:  # fmt: skip
    """What has `begun` stays with its robot, and so does all that a robot with no bid has."""
    silent = (task for robot, queue in queues.items() if robot not in bids for task in queue)
    kept = _settled(tender.lots, queues, {*begun, *silent})
    owners = {task: robot for robot, queue in kept.items() for task in queue}
    free = [tuple(each for each in lot if task_of(each) not in owners) for lot in tender.lots]
    rest = [(whole, part) for whole, part in zip(tender.lots, free, strict=True) if part]
    if not (rest and bids):
        return Clearing(kept, {task_of(e): "no robot has answered" for e in chain(*free)})
    # A robot has one part of a joint goal at most.
    barred = {*barred} | {
        (owners[task_of(taken)], task_of(each))
        for whole, part in rest for taken in {*whole} - {*part} for each in part
    }  # fmt: skip
    lots, tasks = [part for _, part in rest], [*map(task_of, chain(*free))]
    offers = [*_offers(tender, bids, queues, kept, tasks, barred)]
    market = new_market([*tender.places, IN_HAND], lots, offers)
    singles = _singles(market, tasks)
    rota, _ = method(market, _as_before(market, [queues[robot] for robot in bids], singles))
    why_not, is_sold = Reasons(market, rota), sold_lots(market, rota)
    reasons = {task_of(e): why_not(n) for n in np.flatnonzero(~is_sold).tolist() for e in lots[n]}
    if reasons:
        rota, _ = method(_hopeful(market, is_sold, tender.time), rota)
    awaited = {task_of(each) for whole, part in rest if part != whole for each in part}
    for robot, own in zip(bids, rounds_of(rota), strict=True):
        kept[robot] += sorted((tasks[each] for each in own), key=lambda each: each not in awaited)
    spare = {task: singles[task] for task in singles.keys() & _apart(tender.lots)}
    _occupy_the_idle(market, [kept[robot] for robot in bids], spare)
    taken = {*chain(*kept.values())}
    return Clearing(kept, {task: why for task, why in reasons.items() if task not in taken})


def _settled(lots: list[Lot], queues: Queues, tasks: set[Task]) -> Queues:
    """The heads of the queues that have these tasks, and the other parts of their lots."""
    while True:
        heads = {
            robot: queue[: max((n + 1 for n, each in enumerate(queue) if each in tasks), default=0)]
            for robot, queue in queues.items()
        }
        settled = {*chain(*heads.values())}
        parts = ({*map(task_of, lot)} for lot in lots)
        grown = tasks.union(settled, *(each for each in parts if each & settled))
        if grown == tasks:
            return heads
        tasks = grown


def _offers(
    tender: Tender, bids: Mapping[str, Bid], queues: Queues, kept: Queues, tasks: list[Task],
    barred: Collection[tuple[str, Task]],
) -> Iterator[Bid]:  # fmt: skip
    """Each bid for just `tasks`, from the state that what its robot keeps will leave it in."""
    goals = [*chain(*tender.lots)]
    columns = {task_of(each): number for number, each in enumerate(goals)}
    numbers = {task: number for number, task in enumerate(tasks)}
    for_sale = np.array([columns[each] for each in tasks])
    for robot, (place, ready, leads, finals) in bids.items():
        for column in (columns[each] for each in kept[robot]):
            ready += np.nan_to_num(leads[place, column] + finals[column], posinf=0)
            place = tender.places.index(goals[column].to)
        leads, finals = leads.take(for_sale, axis=1), finals[for_sale]
        closed = [numbers[task] for its, task in barred if its == robot and task in numbers]
        leads[:, closed] = finals[closed] = np.inf
        for head in (numbers[each] for each in queues[robot][:1] if each in numbers):
            leads[place, head] = max(0.0, leads[place, head] - _LOYALTY)
        yield Bid(place, ready, leads, finals)


def _hopeful(market: Market, is_sold: Flags, now: float) -> Market:
    """The lots that are left get more time, but cannot push out one that is sold."""
    hoped = market.closes + _HOPE * (market.closes - now)
    return market._replace(
        closes=np.where(is_sold[market.lots], market.closes, hoped),
        worths=market.worths * np.where(is_sold, len(market.lots), 1),
    )


def _singles(market: Market, tasks: list[Task]) -> dict[Task, int]:
    """The columns of those that are no part of a joint goal."""
    is_single = (np.diff(market.firsts) == 1)[market.lots]
    return {task: column for column, task in enumerate(tasks) if is_single[column]}


def _apart(lots: list[Lot]) -> set[Task]:
    """Those that share no place with a goal that has a deadline, and so hold none up there."""
    goals = [*chain(*lots)]
    timed = Counter(place for e in goals if e.closes < np.inf for place in {e.source, e.to})
    return {task_of(e) for e in goals if max(timed[e.source], timed[e.to]) <= (e.closes < np.inf)}


def _occupy_the_idle(market: Market, queues: list[list[Task]], singles: dict[Task, int]) -> None:
    """With a goal that waits its turn. A quicker robot that comes free may still take it over."""
    for robot in (number for number, own in enumerate(queues) if not own):
        leads = market.leads[robot, market.places[robot]]
        ends = market.ready[robot] + leads + market.finals[robot]
        is_in_time = np.isfinite(ends) & (ends <= market.closes)
        waiting = [(e, own) for own in queues for e in own[1:] if e in singles]
        if able := [each for each in waiting if is_in_time[singles[each[0]]]]:
            task, own = min(able, key=lambda each: ends[singles[each[0]]])
            own.remove(task)
            queues[robot].append(task)


def _as_before(market: Market, queues: list[list[Task]], singles: dict[Task, int]) -> Rota:
    """Without the joint goals, whose moments have to be found anew, and rounds that run late."""
    rounds = [[singles[each] for each in queue if each in singles] for queue in queues]
    rota = rota_of(market, rounds, np.zeros(0))
    rounds = [
        own if retime(market, rota, robot) and np.isfinite(rota.starts[robot]).all() else []
        for robot, own in enumerate(rounds)
    ]
    return rota_of(market, rounds, np.zeros(0))

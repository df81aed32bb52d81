"""Allocates requests that are all known in advance, by either method."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from rrl_ros.coordination.bidding import Bidder, Chart
from rrl_ros.coordination.market import Goal, Lot, Market, new_market
from rrl_ros.coordination.reasons import Reasons
from rrl_ros.coordination.rota import SLACK, Rota, before, is_sold, rota_of, rounds_of

Method = Callable[[Market, Rota], tuple[Rota, bool]]
"""Improves on a rota, and says whether it has proved that none serves more."""


class Award(NamedTuple):
    goal: Goal
    robot: str | None
    """None if the item is there already."""
    sets_out: float
    arrives: float
    start: float
    end: float
    """The last two are of the last action."""


@dataclass
class Schedule:
    awards: list[Award] = field(default_factory=list)
    refusals: list[tuple[Goal, str]] = field(default_factory=list)
    is_optimal: bool = False

    def described(self) -> dict[str, Any]:
        def named(goal: Goal) -> dict[str, str]:
            return {"id": goal.id, "item": goal.item, "from": goal.source, "to": goal.to}

        return {
            "allocated": [
                named(each.goal) | {"robot": each.robot, "start": each.start, "end": each.end}
                for each in self.awards
            ],
            "unallocated": [named(goal) | {"reason": reason} for goal, reason in self.refusals],
        }


class Scheduler:
    """Where an item is fetched from depends on which earlier requests for it are served. So they
    are allocated in waves, each with the next request for every item. A later wave may move what
    an earlier one has promised, but never drops it.
    """

    def __init__(
        self, chart: Chart, bidders: Mapping[str, Bidder], method: Method,
        starts: Mapping[str, tuple[str, float]] | None = None,
    ) -> None:  # fmt: skip
        """Where and when each robot starts: by default at once, from the place of its name."""
        self._starts = starts or {name: (name, 0.0) for name in bidders}
        self._chart, self._bidders, self._method = chart, bidders, method
        self._promised: list[Lot] = []
        self._rounds: list[list[int]] = [[] for _ in bidders]
        self._pins, self._awards = np.zeros(0), list[Award]()
        self._rest = Schedule(is_optimal=True)

    def allocate(self, lots: Sequence[Lot]) -> Schedule:
        """A goal's `source` is where its item is before any of them."""
        waves: list[list[Lot]] = []
        next_wave: dict[str, int] = {}
        for lot in sorted(lots, key=lambda each: each[0].opens):
            wave = max(next_wave.get(each.item, 0) for each in lot)
            next_wave |= {each.item: wave + 1 for each in lot}
            waves += [[] for _ in range(wave + 1 - len(waves))]
            waves[wave].append(lot)
        for each in waves:
            self._sell([*filter(None, map(self._as_things_stand, each))])
            for lot in each:
                self._keep_whole(lot)
        awards = sorted(self._awards + self._rest.awards, key=lambda each: each.start)
        return Schedule(awards, self._rest.refusals, self._rest.is_optimal and len(waves) < 2)

    def _as_things_stand(self, lot: Lot) -> Lot:
        goals, is_possible = [], True
        for goal in lot:
            awards = chain(self._awards, self._rest.awards)
            earlier = (each for each in awards if each.goal.item == goal.item)
            if last := max(earlier, key=lambda each: each.end, default=None):
                goal = goal._replace(source=last.goal.to, available=last.end)
                self._hold(goal.item)
            if goal.source != goal.to:
                goals.append(goal)
            elif (time := max(goal.opens, goal.available)) <= goal.closes:
                self._rest.awards.append(Award(goal, None, time, time, time, time))
            else:
                cause = f"too late by {time - goal.closes:.1f} s, after an earlier request for it"
                self._rest.refusals.append((goal, cause))
                is_possible = False
        return tuple(goals) if is_possible else ()

    def _keep_whole(self, lot: Lot) -> None:
        """With one part of a joint goal all are refused, even one whose item is there already."""
        rest, parts = self._rest, {each[:2] for each in lot}
        if refused := {goal[:2]: why for goal, why in rest.refusals if goal[:2] in parts}:
            rest.awards = [each for each in rest.awards if each.goal[:2] not in parts]
            rest.refusals += [(e, min(refused.values())) for e in lot if e[:2] not in refused]

    def _hold(self, item: str) -> None:
        """From now on, its deliveries may not end any later."""
        ends = {each.goal[:2]: each.end + SLACK for each in self._awards if each.goal.item == item}
        self._promised = [
            tuple(each._replace(closes=ends.get(each[:2], each.closes)) for each in lot)
            for lot in self._promised
        ]

    def _sell(self, wave: list[Lot]) -> None:
        if not wave:
            return
        lots = self._promised + wave
        goals = [*chain(*lots)]
        bids = [
            each.bid(self._chart, goals, *self._starts[name])
            for name, each in self._bidders.items()
        ]
        market = new_market(self._chart.places, lots, bids, len(self._promised))
        rota, self._rest.is_optimal = self._method(
            market, rota_of(market, self._rounds, self._pins)
        )
        why_not, kept = Reasons(market, rota), list[int]()
        for number, lot in enumerate(lots):
            if is_sold(market, rota, number):
                kept += range(*market.firsts[number : number + 2])
            else:
                self._rest.refusals += [(goal, why_not(number)) for goal in lot]
        self._awards = [*self._awards_in(market, rota, goals)]
        self._promised = [lot for number, lot in enumerate(lots) if is_sold(market, rota, number)]
        self._rounds = [np.searchsorted(kept, each).tolist() for each in rounds_of(rota)]
        self._pins = rota.pins[kept]

    def _awards_in(self, market: Market, rota: Rota, goals: list[Goal]) -> Iterator[Award]:
        for robot, (name, own) in enumerate(zip(self._bidders, rounds_of(rota), strict=True)):
            for slot, goal in enumerate(own):
                place, free = before(market, rota, robot, slot)
                start, lead = rota.starts[robot, slot], market.leads[robot, place, goal]
                sets_out = start - lead if goals[goal].available else free
                times = sets_out, sets_out + lead, start, start + market.finals[robot, goal]
                yield Award(goals[goal], name, *map(float, times))

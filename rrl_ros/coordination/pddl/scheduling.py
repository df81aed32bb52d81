"""Allocates requests that are all known in advance, as a user's PDDL would have them served."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain

from rrl_ros.coordination.bidding import Bidder, Chart
from rrl_ros.coordination.market import Goal, Lot
from rrl_ros.coordination.pddl.matching import match, require_requests
from rrl_ros.coordination.pddl.plans import Delivery, Feedback, Setting, no_plan
from rrl_ros.coordination.pddl.search import first_answer
from rrl_ros.coordination.rota import SLACK
from rrl_ros.coordination.schedule import Award, Method, Schedule, Scheduler


class PddlScheduler:
    """The plan says who brings what, and in which order. The robots' bids say how long it takes.
    What the plan leaves out is allocated after it, by the `method`.
    """

    def __init__(
        self, chart: Chart, bidders: Mapping[str, Bidder], method: Method, setting: Setting
    ) -> None:
        self._chart, self._bidders, self._method, self._setting = chart, bidders, method, setting
        self._schedule, self._ends = Schedule(), dict[int, float]()
        self._robots = {name: (name, 0.0) for name in bidders}
        self._items: dict[str, tuple[str, float]] = {}
        """Where each robot and each item that has moved is, and from when."""

    def allocate(self, lots: Sequence[Lot]) -> Schedule:
        lots, schedule = sorted(lots, key=lambda each: each[0].opens), self._schedule
        feedback = self._feedback([*chain(*lots)])
        answer = first_answer(self._setting, feedback)
        require_requests(answer, lots, self._setting)
        withheld = {each for each in answer.withheld if feedback.leaves_any(self._bidders, each)}
        numbers, rest = match(answer.deliveries or (), lots), []
        for lot, number in sorted(numbers.items(), key=lambda each: each[1]):
            self._refuse(lot, self._award(lot, answer.deliveries or (), number))
        for position, lot in enumerate(lots):
            later = {e.item for each in lots[position:] if each in numbers for e in each}
            if lot in numbers:
                continue
            if any(each.item in withheld for each in lot):
                self._refuse(lot, no_plan(answer.cause))
            elif any(each.item in later for each in lot):
                self._refuse(lot, "the plan skips it, and serves a later request for the item")
            else:
                rest.append(tuple(map(self._as_things_stand, lot)))
        others = Scheduler(self._chart, self._bidders, self._method, self._robots).allocate(rest)
        awards = sorted(schedule.awards + others.awards, key=lambda each: each.start)
        return Schedule(awards, schedule.refusals + others.refusals)

    def _feedback(self, goals: list[Goal]) -> Feedback:
        firsts = [*{each.item: each for each in reversed(goals)}.values()]
        barred = set()
        for robot, bidder in self._bidders.items():
            bid = bidder.bid(self._chart, firsts, robot)
            leads = zip(firsts, bid.leads[bid.place], strict=True)
            barred |= {(robot, goal.item) for goal, lead in leads if lead == math.inf}
        asked = frozenset((each.item, each.to) for each in goals)
        places = {each.item: each.source for each in goals}
        return Feedback(barred=frozenset(barred), asked=asked, places=places)

    def _refuse(self, lot: Lot, reason: str) -> None:
        self._schedule.refusals += [(goal, reason) for goal in lot if reason]

    def _as_things_stand(self, goal: Goal) -> Goal:
        source, available = self._items.get(goal.item, (goal.source, 0.0))
        return goal._replace(source=source, available=available)

    def _award(self, lot: Lot, deliveries: Sequence[Delivery], number: int) -> str:
        """As on a running fleet, robots set out once all that it needs is done. Or else why not."""
        delivery = deliveries[number]
        for missed in delivery.after.keys() - self._ends.keys():
            return f"it comes after {deliveries[missed]}, which is not allocated"
        waits = (self._ends[each] + seconds for each, seconds in delivery.after.items())
        released, robots = max([delivery.opens, *waits]), {e.item: e.robot for e in delivery.parts}
        soonest = [self._soonest(goal, robots[goal.item], released) for goal in lot]
        start = max(lot[0].opens, *(each.start for each in soonest))
        awards = [each._replace(start=start, end=start + each.end - each.start) for each in soonest]
        if start == math.inf:
            return "unreachable: the robot that the plan names has no way to both places"
        end = max(each.end for each in awards)
        if (delay := end - min(lot[0].closes, delivery.due)) > SLACK:
            return f"too late by {delay:.1f} s, in the plan's order"
        self._schedule.awards += awards
        self._ends[number] = end
        for goal in lot:
            self._robots[robots[goal.item]] = self._items[goal.item] = goal.to, end
        return ""

    def _soonest(self, goal: Goal, robot: str, released: float) -> Award:
        goal, (place, free) = self._as_things_stand(goal), self._robots[robot]
        bid = self._bidders[robot].bid(self._chart, [goal], place)
        sets_out = max(free, released, goal.available)
        arrives = sets_out + float(bid.leads[bid.place, 0])
        return Award(goal, robot, sets_out, arrives, arrives, arrives + float(bid.finals[0]))

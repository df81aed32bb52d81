"""The multi-agent module (Ng Algorithm 18): it offers the open goals, and says who has which."""

import math
from itertools import chain

from rrl_ros.coordination.clearing import Queues, clear, task_of
from rrl_ros.coordination.commons import Commons
from rrl_ros.coordination.market import IN_HAND, Bid, Goal, Lot, Tender, into_lots
from rrl_ros.coordination.ruling import Rule, Ruling
from rrl_ros.coordination.schedule import Method
from rrl_ros.robot.assignment import LEASE
from rrl_ros.robot.deciding.timetable import withdrawing
from rrl_ros.robot.perceiving.beliefs import Beliefs
from rrl_ros.robot.senses import Request, Requests, Task
from rrl_ros.robot.site import Site

_PERIOD, _BIDDING = 4.0, 3.0
"""Seconds between tenders while nothing happens, and for which bids are awaited."""
_ABSENT = LEASE + 5.0
"""A robot that has not bid for so long has let go of its goal, or cannot act on it."""


class Dispatcher:
    def __init__(
        self, site: Site, robots: list[str], method: Method, commons: Commons, patience: float
    ) -> None:
        """A goal that nobody takes for `patience` seconds is given up."""
        self._site, self._method, self.commons, self._patience = site, method, commons, patience
        self.queues: Queues = {robot: [] for robot in robots}
        self.beliefs: dict[str, Beliefs] = {}
        self.time, self._orders = 0.0, Requests()
        self.served: set[Request] = set()
        self.reasons: dict[Task, str] = {}
        """For each goal that nobody has now."""
        self._unsold_since: dict[Task, float] = {}
        self._failed: dict[tuple[str, Task], str] = {}
        self._answered_at: dict[str, float] = {}
        self._tender: Tender | None = None
        self._bids: dict[str, Bid] = {}
        self._offered: tuple[float, object] = -math.inf, None
        self.has_cleared = False
        self.last_round = Tender(0.0, [], []), dict[str, Bid]()
        self.rule: Rule = lambda *_: Ruling()
        self.ruling = Ruling()

    def hear(self, orders: Requests) -> None:
        self._orders = orders
        self.served &= {*orders.known}
        tasks = {each[:2] for each in orders.known} | {("", each) for each in orders.callers}
        self._failed = {key: why for key, why in self._failed.items() if key[1] in tasks}

    def believe(self, robot: str, beliefs: Beliefs) -> None:
        if robot not in self.beliefs and not self.has_cleared:  # it may have worked on without us
            self.queues[robot] = [each[:2] for each in beliefs.open_requests]
        self.beliefs[robot], self.time = beliefs, max(self.time, beliefs.time)
        self.commons.hear(robot, beliefs)
        self.served |= {*beliefs.served}

    def note_given_up(self, robot: str, reasons: dict[Task, str]) -> None:
        self._failed |= {(robot, task): f"{robot}: {why}" for task, why in reasons.items()}

    @property
    def requests(self) -> dict[Task, Request]:
        """The next in line for each item. A joint one waits until all its items are free."""
        waiting = [each for each in self._orders.known if each not in self.served]
        firsts = {each.item: each for each in reversed(waiting)}
        held_up = {each.id for each in waiting if each.together and firsts[each.item] != each}
        return {e[:2]: e for e in waiting if firsts[e.item] == e and e.id not in held_up}

    @property
    def tasks(self) -> set[Task]:
        return {*self.requests, *(("", each) for each in self._orders.callers)}

    def _lots(self) -> list[Lot]:
        calls: list[Lot] = [(Goal("", each, each, each),) for each in self._orders.callers]
        return calls + into_lots((self._goal(e), e.together) for e in self.requests.values())

    def _goal(self, request: Request) -> Goal:
        source, due = self.commons.places[request.item], request.due
        source = IN_HAND if source in self.queues else source
        closes = due + withdrawing(self._site, request.to)
        return Goal(request.id, request.item, source, request.to, closes=closes)

    def step(self) -> Tender | None:
        """Call after every piece of news. What it returns is to be sent to the robots."""
        if self._tender:
            present = {robot for robot in self.queues if not self._is_absent(robot)}
            if self._bids.keys() >= present or self.time > self._tender.time + _BIDDING:
                self._clear(self._tender)
                self._tender = None
            return None
        news = self.tasks, {*self.commons.people}, {*self._failed}
        is_due = news != self._offered[1] or self.time > self._offered[0] + _PERIOD
        if not (self.beliefs and is_due and self.time > self._offered[0]):
            return None
        lots = self._lots()
        ends = {place for goal in chain(*lots) for place in (goal.source, goal.to)} - {IN_HAND}
        self._tender, self._bids = Tender(self.time, sorted(ends), lots), {}
        self._offered = self.time, news
        return self._tender

    def take_bid(self, robot: str, bid: Bid) -> None:
        """It is ready as of the tender that it answers."""
        self._answered_at[robot] = self.time
        if self._tender and math.isclose(self._tender.time, bid.ready, abs_tol=1e-6):
            self._bids[robot] = bid

    def _is_absent(self, robot: str) -> bool:
        answered_at = self._answered_at.setdefault(robot, self.time)
        heard_at = self.beliefs[robot].time if robot in self.beliefs else answered_at
        return self.time - min(answered_at, heard_at) > _ABSENT

    def _clear(self, tender: Tender) -> None:
        goals = {task_of(each): each for each in chain(*tender.lots)}
        bids = {robot: bid for robot, bid in self._bids.items() if not self._is_absent(robot)}
        begun, barred, held = set[Task](), {*self._failed}, dict[Task, str]()
        for task, goal in goals.items():
            if goal.id and (holder := self.commons.places[goal.item]) in self.queues:
                held[task] = holder
                barred |= {(robot, task) for robot in self.queues if robot != holder}
            elif goal.source == IN_HAND:  # it has been put down since
                barred |= {(robot, task) for robot in self.queues}
        self.ruling = self.rule(tender, bids, barred, [*filter(self._is_absent, self.queues)])
        barred |= self.ruling.barred
        for robot, queue in self.queues.items():
            own = [task for task, holder in held.items() if holder == robot]
            own += [each for each in queue if each in goals and each not in held]
            own = [e for e in own if (robot, e) not in barred and not self._is_absent(robot)]
            queue[:] = own
            begun |= {e for e in own[:1] if e in held or self._is_at(robot, goals[e].source)}
        self.queues, reasons = clear(tender, bids, self.queues, begun, barred, self._method)
        reasons = {t: why for t, why in reasons.items() if t not in self.ruling.waiting}
        self.reasons = {task: self._explain(task, why, held) for task, why in reasons.items()}
        self._unsold_since = {task: self._unsold_since.get(task, self.time) for task in reasons}
        self.has_cleared, self.last_round = True, (tender, bids)

    def _is_at(self, robot: str, place: str) -> bool:
        return robot in self.beliefs and self.beliefs[robot].hold("robot_at", robot, place)

    def _explain(self, task: Task, reason: str, held: dict[Task, str]) -> str:
        if task in held and self._is_absent(held[task]):
            return f"it is with {held[task]}, which does not answer"
        if task in self.ruling.reasons:
            return self.ruling.reasons[task]
        failures = [why for (_, failed), why in self._failed.items() if failed == task]
        silent = [f"{robot} has not bid" for robot in self.queues if robot not in self._bids]
        if silent and reason.startswith(("no skill", "unreachable")):
            reason = "too few robots that can do it have bid"
        is_misleading = failures and not reason.startswith("too late")  # they have the skills
        return "; ".join([*(dict.fromkeys(failures) if is_misleading else [reason]), *silent])

    def give_up(self, task: Task, reason: str) -> None:
        self._failed |= {(robot, task): reason for robot in self.queues}

    @property
    def given_up(self) -> dict[Task, str]:
        """With one part of a joint goal, all are."""
        found = {
            task: self.reasons[task]
            for task, since in self._unsold_since.items()
            if self.time - since > self._patience
        }
        for each in self._orders.known:
            if each.due < self.time and each not in self.served:
                passed = f"its deadline of {each.within:g} s has passed"
                found[each[:2]] = self.reasons.get(each[:2], passed)
        joint = {e.id: found[e[:2]] for e in self._orders.known if e.together and e[:2] in found}
        return {e[:2]: joint[e.id] for e in self._orders.known if e.id in joint} | found

"""Turns a service robot's beliefs into a problem for its mind, and knows when to give up."""

import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rrl_ros.domains.service_robot import job
from rrl_ros.kernels import Floats
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.search.settings import Search
from rrl_ros.rddl.names import NOTHING
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.deciding.agenda import agenda, relevant
from rrl_ros.robot.deciding.decisions import Decision
from rrl_ros.robot.deciding.mind import AGAINST_DEADLINES, Mind, Objects
from rrl_ros.robot.deciding.setbacks import NOBODYS_FAULT, Setbacks
from rrl_ros.robot.deciding.timetable import Mileage, first_guesses, withdrawing
from rrl_ros.robot.failures import ErrorCode, Outcome
from rrl_ros.robot.perceiving.beliefs import Beliefs
from rrl_ros.robot.senses import Request, Task
from rrl_ros.robot.site import Site

_DECISIONS_WITHOUT_PROGRESS = 60
_STEPS_TO_SEARCH_A_PLACE = 3
_STEPS_PER_ITEM = 10
_SECONDS_BEFORE_ANOTHER_TRY = 600.0
"""For a caller who was given up and still calls."""
_PLANNED = "it is next in the fleet's plan"
_NEEDS = {
    "need_assistance": "talk_to_person",
    "object_at": "pick_up",
    "object_with": "take",
    "goal_object_at": "put_down",
    "goal_object_with": "give",
}
"""The skill without which the subject of a fact cannot be served."""


def _tasks(beliefs: Beliefs) -> set[Task]:
    callers = {("", fact.objects[0]) for fact in beliefs.facts if fact.name == "need_assistance"}
    return callers | {(each.id, each.item) for each in beliefs.open_requests}


def _next_in_line(beliefs: Beliefs) -> dict[str, Request]:
    return {each.item: each for each in reversed(beliefs.open_requests)}


def _current(tasks: Iterable[Task], beliefs: Beliefs) -> set[Task]:
    """Of the requests for one item, only the next in line."""
    firsts = {(each.id, each.item) for each in _next_in_line(beliefs).values()}
    return {task for task in tasks if not task[0] or task in firsts}


class Executive:
    def __init__(
        self, site: Site, policy: Policy, seed: int = 0, search: Search | None = None,
        memory: Path | None = None, *, deadline_search: Search | None = AGAINST_DEADLINES,
        in_fleet: bool = False,
    ) -> None:  # fmt: skip
        """With no `deadline_search`, it is blind to deadlines. So it is `in_fleet`, where they are
        the auction's to keep, and there it leaves alone what its own goal does not concern.
        """
        self._site, self._in_fleet = site, in_fleet
        deadline_search = None if in_fleet else deadline_search
        self._briefing = briefing = site.briefing
        self._people, self._heeds_deadlines = briefing.people, bool(deadline_search)
        problem = self._problem()
        self.mind = Mind(
            problem, policy, seed, search, memory,
            deadline_search=deadline_search, guesses=first_guesses(site), is_guessing=False,
        )  # fmt: skip
        self._mileage = Mileage(site)
        self._mileage.follow(self.mind.actions, problem.objects["waypoint"])
        places = len(problem.objects["waypoint"])
        self._setbacks = Setbacks(_DECISIONS_WITHOUT_PROGRESS + _STEPS_TO_SEARCH_A_PLACE * places)
        self._beliefs, self._facts = Beliefs(), frozenset[Ground]()
        self._work: set[Task] = set()
        self._relevant: set[str] = set()
        self._given_up_at: dict[Task, float] = {}
        self.plan: list[tuple[str, ...]] = []
        """Skills with their arguments. It follows them until one does not apply (Algorithm 17)."""
        self.given_up: dict[Task, str] = {}
        """The reason, for each task that is still open and that it no longer tries to serve."""

    def _problem(self) -> Problem:
        briefing, items = self._briefing, self._briefing.items
        problem = job(briefing.robot, list(briefing.tables), self._people, items)
        # A robot's duty has no end, so a search always looks as far as every item could need.
        horizon = _STEPS_PER_ITEM * max(2, len(items))
        return Problem(problem.domain, replace(problem.instance, horizon=horizon))

    def decide(self, beliefs: Beliefs) -> Decision:
        self._beliefs, began = beliefs, time.perf_counter()
        self._meet_people()
        self._take_stock()
        metres = self._mileage(beliefs)
        if self.plan and self._work and (planned := self._follow_the_plan(metres)):
            return planned._replace(seconds=time.perf_counter() - began)
        while True:
            self._set_agenda()
            timed = self._timed_requests()
            deadlines: dict[Objects, float] = {
                (each.item, each.to): each.due + withdrawing(self._site, each.to) for each in timed
            }
            choice = self.mind.choose(
                self._facts, beliefs.time, self._is_allowed, deadlines, metres
            )
            if not choice.hopeless:
                return Decision(
                    choice.action, choice.value, choice.reason, time.perf_counter() - began
                )
            for each in timed:
                if (each.item, each.to) in choice.hopeless:
                    self._give_up({(each.id, each.item)}, _too_late(each, beliefs.time))

    def _follow_the_plan(self, metres: Floats) -> Decision | None:
        if self.plan[0] == ("localise",) and self._beliefs.hold("localised", self._briefing.robot):
            del self.plan[0]  # it did that while the plan was on its way
        step = self.plan.pop(0)

        def is_planned(action: Ground) -> bool:
            return (action.name, *Decision(action).arguments) == step and self._is_allowed(action)

        self._set_agenda()
        choice = self.mind.choose(self._facts, self._beliefs.time, is_planned, metres=metres)
        if choice.action == NOTHING:
            self.plan.clear()
            return None
        return Decision(choice.action, choice.value, _PLANNED)

    def is_outdated(self, decision: Decision, beliefs: Beliefs) -> bool:
        """Whether to cut a drive short: a request has gone, or a deadline has come or passed."""
        if decision.skill not in ("move", "find_person") or beliefs.time <= self._beliefs.time:
            return False
        before = [e for e in self._beliefs.open_requests if (e.id, e.item) in self._work]
        new = (each for each in beliefs.open_requests if each not in self._beliefs.open_requests)
        is_urgent = any(e.within for e in new) or any(e.due < beliefs.time for e in before)
        is_gone = not self._work <= _tasks(beliefs)
        return is_gone or (is_urgent and self._heeds_deadlines)

    def report(self, decision: Decision, outcome: Outcome, beliefs: Beliefs) -> None:
        worked = None if outcome.code in NOBODYS_FAULT else outcome.code == ErrorCode.NONE
        if not worked and decision.reason == _PLANNED and outcome.code != ErrorCode.CANCELLED:
            self.plan.clear()
        has_waited = self._beliefs.berth and decision.skill in ("give", "put_down")  # for partners
        self.mind.note(beliefs.facts, beliefs.time, None if has_waited else worked)
        if reason := self._setbacks.note(decision, outcome, self._beliefs.facts, beliefs.facts):
            self._give_up(self._needing(decision.arguments[:1], beliefs), reason)

    def _meet_people(self) -> None:
        """Someone who turns up becomes an object, with a waypoint. One who is gone is none."""
        told = self._briefing.people
        people = (*told, *sorted(self._beliefs.known_people() - {*told}))
        if people != self._people:
            self._people = people
            self.mind.adopt(problem := self._problem())
            self._mileage.follow(self.mind.actions, problem.objects["waypoint"])

    def _take_stock(self) -> None:
        beliefs, tasks = self._beliefs, _tasks(self._beliefs)
        for task, since in [*self._given_up_at.items()]:
            is_due = not task[0] and beliefs.time - since > _SECONDS_BEFORE_ANOTHER_TRY
            if task not in tasks or is_due:
                del self.given_up[task], self._given_up_at[task]
        work = tasks - self.given_up.keys()
        if work != self._work or not work:
            self._setbacks.progress(is_new_work=bool(work - self._work))
        self._work = work
        for name, objects in sorted(beliefs.facts):
            if name in _NEEDS and _NEEDS[name] not in self._briefing.skills:
                reason = f"{self._briefing.robot} cannot {_NEEDS[name]}"
                self._give_up(self._about({objects[0]}, beliefs), reason)
        for item, reason in beliefs.lost:
            self._give_up(self._about({item}, beliefs), reason)
        for each in beliefs.open_requests if self._heeds_deadlines else ():
            if each.due <= beliefs.time:
                self._give_up({(each.id, each.item)}, _too_late(each, beliefs.time))
        if reason := self._setbacks.despair:
            self._give_up(self._work, reason)

    def _timed_requests(self) -> list[Request]:
        requests = _next_in_line(self._beliefs).values()
        return [each for each in requests if each.within and (each.id, each.item) in self._work]

    def _set_agenda(self) -> None:
        dropped = {task[1] for task in _current(self.given_up, self._beliefs)}
        self._facts = agenda(self._beliefs, self._briefing, dropped, self._setbacks.can_leave)
        self._relevant = relevant(self._facts)

    def _is_allowed(self, action: Ground) -> bool:
        if action == NOTHING:  # waiting serves nobody who is already waiting
            return not self._work
        decision = Decision(action)
        if self._in_fleet and not self._relevant.issuperset(decision.arguments):
            return False
        place = decision.arguments[0] if decision.skill == "move" else ""
        is_known = place not in self._people or Ground("person_at", (place, place)) in self._facts
        is_possible = decision.skill in self._briefing.skills and is_known
        return is_possible and self._setbacks.allows(decision, self._beliefs.facts)

    def _about(self, names: set[str], beliefs: Beliefs) -> set[Task]:
        return {task for task in _current(self._work, beliefs) if task[1] in names}

    def _needing(self, names: tuple[str, ...], beliefs: Beliefs) -> set[Task]:
        """The open work that cannot be done without this item, table or person."""
        items = {each.item for each in _next_in_line(beliefs).values() if each.to in names}
        for fact in beliefs.facts:
            if fact.name in ("object_at", "object_with") and fact.objects[1] in names:
                items.add(fact.objects[0])
        return self._about({*names, *items}, beliefs)

    def _give_up(self, tasks: set[Task], reason: str) -> None:
        for task in sorted(tasks & self._work):
            self.given_up[task], self._given_up_at[task] = reason, self._beliefs.time
        self._work = self._work - tasks


def _too_late(request: Request, now: float) -> str:
    if request.due <= now:
        return f"its deadline of {request.within:g} s has passed"
    return f"it cannot be delivered in the {request.due - now:.0f} s that are left"

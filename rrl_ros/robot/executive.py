"""Asks the policy what to do next, and knows when to stop trying."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rrl_ros.domains.service_robot import job
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.search.settings import Search
from rrl_ros.rddl.names import NOTHING
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.failures import ErrorCode, Outcome
from rrl_ros.robot.perception import Beliefs
from rrl_ros.robot.site import Briefing

ATTEMPTS = 3
"""How often an action is tried in one and the same state, or may fail in a row."""
_DECISIONS_WITHOUT_PROGRESS = 60
_STEPS_PER_ITEM = 10
_NOBODYS_FAULT = (ErrorCode.NOT_LOCALISED, ErrorCode.SERVER_LOST, ErrorCode.CANCELLED)

_NEEDS = {
    "need_assistance": "talk_to_person",
    "object_at": "pick_up",
    "object_with": "take",
    "goal_object_at": "put_down",
    "goal_object_with": "give",
}
"""The skill without which the subject of a fact cannot be served."""
_PHRASES = {
    "wait": "wait",
    "localise": "work out where it is",
    "move": "move to {0}",
    "find_person": "look for {0}",
    "talk_to_person": "ask {0} what they want",
    "pick_up": "pick up {0}",
    "put_down": "put down {0}",
    "take": "take {0} from {1}",
    "give": "give {0} to {1}",
}


class Decision(NamedTuple):
    action: Ground
    value: float = 0.0
    reason: str = ""

    @property
    def skill(self) -> str:
        return "wait" if self.action == NOTHING else self.action.name

    @property
    def arguments(self) -> tuple[str, ...]:
        """Without the robot, and without where a move starts."""
        return self.action.objects[2 if self.skill == "move" else 1 :]

    def __str__(self) -> str:
        if self.skill == "move" and self.action.objects[0] == self.action.objects[2]:
            return "move to where it started"
        return _PHRASES[self.skill].format(*self.arguments)


class Executive:
    def __init__(
        self, briefing: Briefing, policy: Policy, seed: int = 0, search: Search | None = None
    ) -> None:
        problem = job(briefing.robot, list(briefing.tables), briefing.people, briefing.items)
        # A robot's duty has no end, so a search always looks as far as every item could need.
        horizon = _STEPS_PER_ITEM * max(2, len(briefing.items))
        problem = Problem(problem.domain, replace(problem.instance, horizon=horizon))
        self._agent, self._briefing = policy.agent_for(problem, seed, search), briefing
        variables = self._agent.simulator.names.variables
        self._variables = {variable: place for place, variable in enumerate(variables)}
        self._facts = frozenset[Ground]()
        self._tried: Counter[tuple[frozenset[Ground], Ground]] = Counter()
        self._failed: Counter[tuple[str, ...]] = Counter()
        self._work: set[str] = set()
        self._last_failure = ""
        self.given_up: dict[str, str] = {}
        """The reason, for each item and caller that it no longer tries to serve."""

    def reasons(self, beliefs: Beliefs) -> dict[tuple[str, str], str]:
        """`given_up`, by a request's id and item, or by no id and a caller."""
        ids = {each.item: each.id for each in reversed(beliefs.open_requests)}
        return {(ids.get(name, ""), name): reason for name, reason in self.given_up.items()}

    def decide(self, beliefs: Beliefs) -> Decision:
        self._track_progress(beliefs)
        self._facts = self._facts_to_act_on(beliefs)
        state = np.zeros(len(self._variables))
        state[[self._variables[fact] for fact in self._facts]] = 1
        self._agent.simulator.state = state
        chosen, value = self._agent.choose(self._is_allowed)
        action = self._agent.simulator.names.actions[chosen[0]] if chosen else NOTHING
        decision = Decision(action, value, str(self._agent.explain()))
        self._tried[self._facts, decision.action] += 1
        return decision

    def _facts_to_act_on(self, beliefs: Beliefs) -> frozenset[Ground]:
        """Work that was given up is left out, but an item in the hand must still go somewhere."""
        facts = {fact for fact in beliefs.facts if not self._is_given_up(fact)}
        tables = [each for each in self._briefing.tables if self._failed["move", each] < ATTEMPTS]
        for item in self.given_up:
            if tables and beliefs.hold("holding", self._briefing.robot, item):
                facts.add(Ground("goal_object_at", (item, tables[0])))
        return frozenset(facts)

    def _is_allowed(self, action: Ground) -> bool:
        if action == NOTHING:  # waiting serves nobody who is already waiting
            return not self._work
        decision = Decision(action)
        place = decision.arguments[0] if decision.skill == "move" else ""
        is_known = (
            place not in self._briefing.people or Ground("person_at", (place, place)) in self._facts
        )
        return (
            decision.skill in self._briefing.skills
            and is_known
            and self._tried[self._facts, action] < ATTEMPTS
            and self._failed[decision.skill, *decision.arguments] < ATTEMPTS
        )

    def report(self, decision: Decision, outcome: Outcome, beliefs: Beliefs) -> None:
        key = (decision.skill, *decision.arguments)
        if outcome.code == ErrorCode.NONE:
            del self._failed[key]
        elif outcome.code in _NOBODYS_FAULT:
            self._tried[self._facts, decision.action] -= 1
        else:
            self._failed[key] += 1
            self._last_failure = f"could not {decision}: {outcome.message}"
            if self._failed[key] >= ATTEMPTS:
                self._give_up(self._needing(decision.arguments[:1], beliefs), self._last_failure)

    def _needing(self, names: tuple[str, ...], beliefs: Beliefs) -> set[str]:
        """The open work that cannot be done without this item, table or person."""
        items = {each.item for each in beliefs.open_requests if each.to in names}
        for fact in beliefs.facts:
            if fact.name in ("object_at", "object_with") and fact.objects[1] in names:
                items.add(fact.objects[0])
        return self._work & {*names, *items}

    def _track_progress(self, beliefs: Beliefs) -> None:
        callers = {fact.objects[0] for fact in beliefs.facts if fact.name == "need_assistance"}
        work = (callers | {each.item for each in beliefs.open_requests}) - set(self.given_up)
        if work != self._work or not work:
            self._tried.clear()
        self._work = work
        for name, objects in sorted(beliefs.facts):
            if name in _NEEDS and _NEEDS[name] not in self._briefing.skills:
                reason = f"{self._briefing.robot} cannot {_NEEDS[name]}"
                self._give_up(self._work & {objects[0]}, reason)
        if self._tried.total() > _DECISIONS_WITHOUT_PROGRESS:
            self._give_up(self._work, self._last_failure or "the policy made no progress")

    def _give_up(self, names: set[str], reason: str) -> None:
        self.given_up |= dict.fromkeys(sorted(names), reason)
        self._work = self._work - names

    def _is_given_up(self, fact: Ground) -> bool:
        is_work = fact.name.startswith("goal_object_") or fact.name == "need_assistance"
        return is_work and fact.objects[0] in self.given_up

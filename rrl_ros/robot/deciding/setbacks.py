"""Counts what goes wrong, so that the robot knows when to stop trying."""

from collections import Counter

from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.deciding.decisions import Decision
from rrl_ros.robot.failures import ErrorCode, Outcome

ATTEMPTS = 3
"""How often an action is tried in one and the same state, or may fail in a row."""
NOBODYS_FAULT = (
    ErrorCode.NOT_LOCALISED, ErrorCode.SERVER_LOST, ErrorCode.CANCELLED, ErrorCode.SENSORS_SILENT,
)  # fmt: skip
_MORE_ATTEMPTS = {ErrorCode.GRASP_FAILED: 5}
_OUTAGES = 6
"""How often in a row the sensors or the action servers may be down."""
_WHEREABOUTS = ("object_at", "object_with", "person_at", "holding")

Facts = frozenset[Ground]


class Setbacks:
    def __init__(self, patience: int) -> None:
        """`patience` is the most decisions that may go by with no progress."""
        self._patience = patience
        self._done: Counter[tuple[Facts, Ground]] = Counter()
        self._failed: Counter[tuple[str, ...]] = Counter()
        self._spent: set[tuple[str, ...]] = set()
        self._need_bearings: set[str] = set()
        """The skills that have failed for want of them."""
        self._decisions = self._outages = 0
        self._last_failure = ""

    def progress(self, *, is_new_work: bool) -> None:
        """New work gets new attempts: what was in the way may have gone."""
        self._done.clear()
        self._decisions, self._last_failure = 0, ""
        if is_new_work:
            self._outages = 0
            self._failed.clear()
            self._spent.clear()

    def _key(self, decision: Decision, facts: Facts) -> tuple[str, ...]:
        """What fails at one table may work at another."""
        here = (fact.objects[1] for fact in facts if fact.name == "robot_at")
        is_local = decision.skill in ("pick_up", "put_down")
        return decision.skill, *decision.arguments, *(here if is_local else ())

    def allows(self, decision: Decision, facts: Facts) -> bool:
        if decision.skill in self._need_bearings and all(f.name != "localised" for f in facts):
            return False
        is_spent = self._spent and self._key(decision, facts) in self._spent
        return self._done[facts, decision.action] < ATTEMPTS and not is_spent

    def can_leave(self, item: str, place: str) -> bool:
        keys = ("move", place), ("put_down", item, place), ("give", item, place)
        return self._spent.isdisjoint(keys)

    def note(self, decision: Decision, outcome: Outcome, before: Facts, after: Facts) -> str:
        """Why the action is not to be tried again, if so."""
        key, self._decisions = self._key(decision, before), self._decisions + 1
        is_down = outcome.code in (ErrorCode.SERVER_LOST, ErrorCode.SENSORS_SILENT)
        self._outages = self._outages + 1 if is_down else 0
        if outcome.code == ErrorCode.NONE:
            self._done[before, decision.action] += 1
            del self._failed[key]
            return ""
        if outcome.code in NOBODYS_FAULT:  # to do again what that has undone is no loop
            self._done.clear()
        if outcome.code == ErrorCode.NOT_LOCALISED and decision.skill != "localise":
            self._need_bearings.add(decision.skill)
        if outcome.code != ErrorCode.CANCELLED:
            self._last_failure = f"could not {decision}: {outcome.message}"
        news = (fact for fact in before ^ after if fact.name in _WHEREABOUTS)
        is_moved = any({*fact.objects} & {*decision.arguments} for fact in news)
        if outcome.code in NOBODYS_FAULT or (is_moved and outcome.code == ErrorCode.NOT_FOUND):
            return ""
        self._failed[key] += 1
        if self._failed[key] < _MORE_ATTEMPTS.get(outcome.code, ATTEMPTS):
            return ""
        self._spent.add(key)
        return self._last_failure

    @property
    def despair(self) -> str:
        """Why all the present work is to be given up, if so."""
        is_helpless = self._outages >= _OUTAGES or ("localise",) in self._spent
        if is_helpless or self._decisions > self._patience:
            return self._last_failure or "the policy made no progress"
        return ""

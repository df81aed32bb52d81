"""Asks the policy what to do next in a job, and knows when to stop."""

from collections import Counter
from pathlib import Path
from typing import Any

from rrl_ros.errors import InputError, Location
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.search.settings import Search
from rrl_ros.rddl.names import NOTHING
from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.deciding.mind import Choice, Mind
from rrl_ros.robot_jobs.job import Job
from rrl_ros.robot_jobs.progress import Progress

STOPPED = "it was stopped"


class JobOver(Exception):
    """With the cause, unless it came to its proper end."""


class Foreman:
    def __init__(
        self, job: Job, policy: Policy, seed: int = 0, search: Search | None = None,
        memory: Path | None = None, *, stay: bool = False,
    ) -> None:  # fmt: skip
        if seen := {*job.spec.hide} - {*policy.vocabulary.hidden}:
            cause = f"the policy was trained to see '{min(seen)}', which this job hides"
            raise InputError(cause, Location(job.file))
        self._job, self._stay = job, stay
        self._mind = Mind(job.problem, policy, seed, search, memory, deadline_search=None)
        self._mind.load_kernels()
        self._progress = Progress(job.problem, policy.vocabulary)
        self._in_vain: Counter[Ground] = Counter()
        """How often each action has been taken since the facts last changed."""
        self._facts = frozenset[Ground]()
        self._action, self._decisions, self._last_failure = NOTHING, 0, ""
        self._taken = self._failed = 0

    def decide(self, facts: frozenset[Ground], now: float) -> Choice:
        """Raises JobOver. To do nothing is to wait for the facts to change."""
        if facts != self._facts:
            self._in_vain.clear()
        self._facts, standing = facts, self._progress.standing(facts)
        attempts, horizon = self._job.spec.attempts, self._job.problem.instance.horizon
        if not self._stay:
            if standing.is_dead_end:
                raise JobOver("it is in a dead end, from which no goal can be reached")
            if standing.is_over:
                raise JobOver("the domain's termination holds" if standing.unmet else "")
            if self._decisions >= horizon:
                cause = f"the instance's horizon of {horizon} decisions has passed"
                raise JobOver(self._with_failure(cause) if standing.unmet else "")
        choice = self._mind.choose(facts, now, allowed=lambda each: self._in_vain[each] < attempts)
        self._action = choice.action
        if self._in_vain[choice.action] >= attempts:  # so nothing else is left
            if not self._stay:
                raise JobOver(self._with_failure("nothing that it does changes the facts"))
            self._in_vain.clear()
        self._in_vain[choice.action] += 1
        self._decisions += 1
        return choice

    def report(self, facts: frozenset[Ground], now: float, failure: str) -> None:
        """How the last choice turned out."""
        self._taken += self._action != NOTHING
        if failure:
            self._failed += 1
            self._last_failure = f"{self._action} failed: {failure}"
        self._mind.note(facts, now, not failure)

    def _with_failure(self, cause: str) -> str:
        return f"{cause}; {self._last_failure}" if self._last_failure else cause

    def finish(self, facts: frozenset[Ground], cause: str) -> dict[str, Any]:
        self._mind.save()
        standing = self._progress.standing(facts)
        if cause == STOPPED and self._stay and not standing.unmet:
            cause = ""
        return {
            "done": not cause and not standing.unmet,
            "cause": cause,
            "goals": standing.goals,
            "unmet": standing.unmet,
            "actions": self._taken,
            "failed_actions": self._failed,
            "facts": sorted(map(str, facts)),
        }

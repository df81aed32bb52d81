"""What holds now, from the topics of a job and the results of its actions."""

from typing import Any

from rrl_ros.rddl.syntax import Ground, Kind
from rrl_ros.robot_jobs.job import Job


class Facts:
    """Those that no topic gives start as the instance says."""

    def __init__(self, job: Job) -> None:
        self._job, problem = job, job.problem
        initial = {
            Ground(fluent.name, objects): fluent.default
            for fluent in problem.domain.of_kind(Kind.STATE)
            for objects in problem.groundings(fluent)
        } | {Ground(e.fluent, e.objects): e.value for e in problem.instance.initial_state}
        sensed = {fact for feed in job.feeds.values() for own, _ in feed.readers for fact in own}
        self._true = {fact for fact, value in initial.items() if value} - sensed
        self._opposites = {
            fact: {*other.groundings({k: [v] for k, v in (pattern.match(fact) or {}).items()})}
            for pattern, other in job.opposites
            for fact in pattern.groundings()
        }
        self._true -= self._opposites.keys()

    @property
    def now(self) -> frozenset[Ground]:
        implied = (fact for fact, bars in self._opposites.items() if self._true.isdisjoint(bars))
        return frozenset((*self._true, *implied))

    def hear(self, topic: str, message: Any) -> None:
        for own, read in self._job.feeds[topic].readers:
            self._true = (self._true - own) | read(message, self._true)

    def remember(self, action: Ground, result: Any, before: frozenset[Ground]) -> None:
        """After it has succeeded. `before` is what held when it was chosen."""
        deleted, added = self._job.order_for(action).after(action, result, before)
        self._true = (self._true - deleted) | added

"""A robot's bid, from the rollouts of its policy and the durations that it has learned."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rrl_ros.coordination.market import IN_HAND, Bid, Goal
from rrl_ros.coordination.repertoire import Repertoire, Role, Sort
from rrl_ros.kernels import Floats
from rrl_ros.learning.timed.durations import Durations, Forecast, Guess
from rrl_ros.learning.timed.framing import DEVIATIONS
from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.site import SKILLS


class Chart(NamedTuple):
    places: list[str]
    tables: Collection[str]
    metres: Floats
    """From each place to each. Infinite where there is no way."""
    strangers: Collection[str] = ()

    def sort_of(self, place: str) -> Sort:
        if place == IN_HAND or place in self.tables:
            return Sort.GRIPPER if place == IN_HAND else Sort.TABLE
        return Sort.STRANGER if place in self.strangers else Sort.PERSON


class Bidder:
    def __init__(
        self, repertoire: Repertoire, guesses: Mapping[str, Guess], durations: Durations
    ) -> None:
        self._repertoire = repertoire
        self._forecast = Forecast(durations, [Ground(name, ()) for name in SKILLS], guesses)

    def _predicted(self, metres: float) -> dict[str, float]:
        means, deviations = self._forecast(metres)
        return dict(zip(SKILLS, means + DEVIATIONS * deviations, strict=True))

    def bid(self, chart: Chart, goals: Sequence[Goal], place: str, ready: float = 0.0) -> Bid:
        """`place` and `ready` are where and when its present action will leave the robot."""
        near, far = self._predicted(1.0), self._predicted(2.0)
        moving = near["move"] + (chart.metres - 1) * (far["move"] - near["move"])
        numbers = {name: number for number, name in enumerate(chart.places)}
        ends = np.array([(numbers[e.source], numbers[e.to]) for e in goals], int).reshape(-1, 2)
        sorts, groups = {name: chart.sort_of(name) for name in numbers}, defaultdict(list)
        for column, goal in enumerate(goals):
            groups[sorts[goal.source] if goal.id else Sort.NO_ITEM, sorts[goal.to]].append(column)
        leads, finals = np.full((len(numbers), len(goals)), np.inf), np.full(len(goals), np.inf)
        for kind, own in groups.items():
            places = np.arange(len(numbers))[:, None], *ends[own].T
            for start, plan in zip(Role, self._repertoire.plans(*kind), strict=True):
                if plan:
                    lead = sum(
                        moving[places[path[0]], places[path[1]]] if path else near[skill]
                        for skill, path in plan[:-1]
                    )
                    is_there = places[Role.START] == places[start]
                    leads[:, own] = np.where(is_there, lead, leads[:, own])
                    finals[own] = near[plan[-1].skill]
        return Bid(numbers[place], ready, leads, finals)

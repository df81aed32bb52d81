"""A robot's bid, from the rollouts of its policy and the durations that it has learned."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rrl_ros.coordination.market import IN_HAND, Bid, Goal
from rrl_ros.coordination.repertoire import Repertoire, Sort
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

    def seconds(self, skill: str) -> float:
        return self._predicted(1.0)[skill]

    def bid(self, chart: Chart, goals: Sequence[Goal], place: str, ready: float = 0.0) -> Bid:
        near, far = self._predicted(1.0), self._predicted(2.0)
        pace = max(far["move"] - near["move"], 1e-9)  # even at no cost, no way is no way
        moving = near["move"] + (chart.metres - 1) * pace
        numbers = {name: number for number, name in enumerate(chart.places)}
        sources = np.array([numbers[each.source] for each in goals], int)
        destinations = np.array([numbers[each.to] for each in goals], int)
        sorts = np.array([*map(chart.sort_of, chart.places)])
        fetched_from = np.where([bool(each.id) for each in goals], sorts[sources], Sort.NO_ITEM)
        kinds = fetched_from * len(Sort) + sorts[destinations]
        leads, finals = np.full((len(numbers), len(goals)), np.inf), np.full(len(goals), np.inf)
        for kind in np.unique(kinds).tolist():
            own = np.flatnonzero(kinds == kind)
            plans = self._repertoire.plans(*map(Sort, divmod(kind, len(Sort))))
            ends = sources[own], destinations[own]
            for start, plan in zip((np.arange(len(numbers))[:, None], *ends), plans, strict=True):
                if plan:
                    at = start, *ends
                    leads[start, own] = sum(
                        moving[at[path[0]], at[path[1]]] if path else near[skill]
                        for skill, path in plan[:-1]
                    )
                    finals[own] = near[plan[-1].skill]
        return Bid(numbers[place], ready, leads, finals)

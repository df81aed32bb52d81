"""Explores a black box: goes back to a situation that has seldom been met, then tries what has
been tried least (after Ecoffet et al. 2021).
"""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from rrl_ros.kernels import Floats, Ints
from rrl_ros.model_learning.environment import LONGEST_EPISODE, Behaviour, BlackBox
from rrl_ros.model_learning.history import Step
from rrl_ros.model_learning.situations import Situations

_SLOTS = 1 << 16
_TOGETHER = 0.4
"""The share of steps with several actions, where an instance allows that."""
_IN_VAIN = 8
"""A try that changes nothing counts as this many more."""
_AFRESH = 0.15
"""The share of episodes that do not go back anywhere."""
_BEYOND = 15
_EVENLY = 0.25
"""The share of steps that go to the kind of action that has had the fewest."""
_DETOURS = 3
"""The steps for which a route may be blocked before it is given up."""


@dataclass
class Visits:
    """Shared by the explorers of several instances."""

    actions: Floats = field(default_factory=lambda: np.zeros(_SLOTS))
    kinds: Counter[int] = field(default_factory=Counter)
    aims: Counter[int] = field(default_factory=Counter)


class Explorer:
    def __init__(self, box: BlackBox, visits: Visits, random: np.random.Generator) -> None:
        self._box, self._visits, self._random = box, visits, random
        self._situations = Situations(box.history)
        self.screen: Callable[[Floats, Ints], Ints] = lambda state, legal: legal
        """Leaves those of the legal actions that it may try."""
        self._routes: tuple[dict[int, list[Ints]], ...] = ({}, {})
        """The shortest known way to each situation of an object, and to each kind of outcome."""
        self._last = np.empty(0), 0
        self._route, self._detours = deque[Ints](), 0

    def play(self, beyond: int = LONGEST_EPISODE) -> list[Step]:
        """`beyond` is the most steps to take once it has gone back."""
        self._route.clear()
        if self._random.random() > _AFRESH and (routes := self._routes[self._random.integers(2)]):
            aim = [*routes][self._drawn(np.array([self._visits.aims[each] for each in routes]))]
            self._visits.aims[aim] += 1
            self._route, self._detours = deque(routes[aim]), 0
        return self.follow(self._behave, len(self._route) + beyond)

    def follow(self, behaviour: Behaviour, longest: int = LONGEST_EPISODE) -> list[Step]:
        """An episode that another leads, and whose routes it notes."""
        steps = self._box.play(lambda now, legal: behaviour(now, self.screen(now, legal)), longest)
        self._note(steps)
        return steps

    def _behave(self, state: Floats, legal: Ints) -> Ints | None:
        if self._route and self._detours < _DETOURS:
            if {*legal.tolist()}.issuperset(self._route[0].tolist()):
                return self._route.popleft()
            self._detours += 1
        return self.least_tried(state, legal)

    def least_tried(self, state: Floats, legal: Ints) -> Ints | None:
        if (
            self._box.history.problem.instance.concurrency != 1
            and self._random.random() < _TOGETHER
        ):
            return None
        if np.array_equal(state, self._last[0]):
            self._visits.actions[self._last[1]] += _IN_VAIN
        if self._random.random() < _EVENLY:
            kinds = self._situations.kinds[legal]
            legal = legal[kinds == min(kinds.tolist(), key=self._visits.kinds.__getitem__)]
        slots = self._situations.of_actions(state, legal) % _SLOTS
        place = self._drawn(self._visits.actions[slots])
        self._visits.actions[slots[place]] += 1
        self._visits.kinds[self._situations.kinds[legal[place]]] += 1
        self._last = state, slots[place]
        return legal[place : place + 1]

    def _drawn(self, visits: Floats) -> int:
        odds = ((1.0 + visits) ** -2).cumsum()
        return int(odds.searchsorted(self._random.random() * odds[-1]))

    def _note(self, steps: list[Step]) -> None:
        """Of a whole episode. A route leaves out the steps that led in a circle."""
        route, met = list[Ints](), set[int]()
        passed = [each.state.tobytes() for each in steps[:1]]
        for step in steps:
            if (key := step.next_state.tobytes()) in passed:
                del route[passed.index(key) :], passed[passed.index(key) + 1 :]
                continue
            route.append(step.actions)
            passed.append(key)
            reached = (
                self._situations.of_objects(step.next_state),
                [self._situations.of_outcome(step)],
            )
            for routes, aims in zip(self._routes, reached, strict=True):
                met.update(aims)
                routes |= {
                    e: [*route] for e in aims if e not in routes or len(route) < len(routes[e])
                }
        self._visits.aims.update(met)


def explore(boxes: Sequence[BlackBox], steps: int, random: np.random.Generator) -> None:
    """In short episodes, until their histories are that long."""
    visits = Visits()
    explorers = [Explorer(each, visits, random) for each in boxes]
    while steps > 0 and (taken := sum(len(each.play(_BEYOND)) for each in explorers)):
        steps -= taken

"""Searches for the way to meet the most deadlines (Ng §5.4.3)."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from rrl_ros.kernels import Floats, Ints, Longs
from rrl_ros.learning.episodes import Player
from rrl_ros.learning.search.searcher import Searcher, Verdict
from rrl_ros.learning.search.settings import Search
from rrl_ros.learning.timed.clock import BEST, DOUBT, DUES, ELAPSED, WITHIN, Clock
from rrl_ros.learning.timed.durations import Durations, Forecast
from rrl_ros.learning.timed.framing import DEVIATIONS
from rrl_ros.learning.timed.hopes import goal_setters, hopeful
from rrl_ros.rddl.engine import NOOP
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Domain

_VISITS = 2
"""A plan that keeps coming back to the same facts rests on a hope that has proved false."""
_THOROUGH = 20
"""The rollouts for each action on offer after which a goal that none has met is hopeless."""
_STALE = 0.1
"""The share of the time left by which a search that is kept may be ahead of the clock."""


class Timekeeper(Searcher):
    """While a deadline is pending, a rollout earns only by the deadlines that it meets. At other
    times, and between equals, the policy decides.
    """

    _is_racing = True

    def __init__(
        self, player: Player, new_player: Callable[..., Player], settings: Search, seed: int = 0,
        model: Domain | None = None, *, forecast: Forecast | None = None,
        is_guessing: bool = True,
    ) -> None:  # fmt: skip
        """Unless it `is_guessing`, what the problem says of hidden facts is the agent's own."""
        self._is_guessing, self._visits = is_guessing, Counter[bytes]()
        self._visited = b"", 0.0
        self._expected: Floats | None = None
        actions = player.task.simulator.names.actions
        self.forecast = forecast or Forecast(Durations(), actions)
        self.metres: Floats | float = 0.0
        """By action, the length of its path."""
        self.hopeless: Longs = np.zeros(0, np.int64)
        """The goals that the last decision found no way to meet."""
        asking = goal_setters(player.task.problem.domain, player.task.vocabulary).actions
        self._asking = [place for place, each in enumerate(actions) if each.name in asking]
        super().__init__(player, new_player, settings, seed, model)

    def _new_planner(self, new_player: Callable[..., Player], problem: Problem) -> Player:
        task = self._player.task
        problem = hopeful(problem, task.vocabulary) if self._is_guessing else problem
        planner = new_player(problem, timing=task.timing, racing=True)
        planner.task.world.clock.terms[:, WITHIN] = 0  # it cannot foresee a deadline
        return planner

    def _first_state(self) -> Floats:
        """To take the pace in: one in which every goal that is set has ample time."""
        state, goals = super()._first_state().copy(), len(self.sandbox.world.clock.goals)
        state[len(state) - goals :] = 1e9
        return state

    def reset(self) -> None:
        super().reset()
        self._expected = None

    def _observe(self, before: Floats, taken: Ints, reward: float, steps: int) -> None:
        world = self._player.task.world
        if steps == 1 and len(taken) == 1:
            time = world.clock.time
            seconds = time[ELAPSED] - before[ELAPSED - len(time)]
            self.forecast.durations.note(self.forecast.actions[taken[0]], seconds)

    def decide(self, steps_left: int, barred: Sequence[int] = ()) -> Verdict:
        """What would bring new goals is put off until the pending ones are settled (Example 34)."""
        world, clock = self._player.task.world, self.sandbox.world.clock
        time, self.hopeless = world.clock.time, self.hopeless[:0]
        pending, usual = np.flatnonzero(time[DUES:] > 0), self._usual(barred)
        if not len(pending) or self._is_going_in_circles(world.clock):
            return Verdict(usual)
        clock.terms[:, BEST] = 0
        verdict = super().decide(steps_left, [*barred, *self._asking])
        if self._budget.rollouts >= _THOROUGH * len(self._player.appraise()[0]):
            self.hopeless = pending[clock.terms[pending, BEST] == 0]
        self._expect(verdict.actions)
        if not verdict.reason and np.isin(usual, self._asking).any():
            return verdict._replace(reason="what may bring new goals waits for a deadline")
        return verdict

    def _is_going_in_circles(self, clock: Clock) -> bool:
        """Visits count for as long as the same deadlines are pending."""
        dues, (last_dues, last_time) = clock.time[DUES:].tobytes(), self._visited
        if dues != last_dues or clock.time[ELAPSED] <= last_time:
            self._visits.clear()
        self._visited = dues, clock.time[ELAPSED]
        self._visits[facts := clock.facts.tobytes()] += 1
        return self._visits[facts] > _VISITS

    def _origin(self) -> Floats:
        """The last search is kept if no deadline is new and the step took no longer than was
        predicted. The time is then the predicted one, under which the search knows the state.
        The thesis states the comparison the other way round, against its own explanation.
        """
        state, clock = super()._origin(), self.sandbox.world.clock
        time, expected = state[-DUES - len(clock.goals) :], self._expected
        pending = time[DUES:] > 0
        if expected is not None and (time[DUES:] == expected[DUES:])[pending].all():
            ahead = expected[ELAPSED] - time[ELAPSED]
            if 0 <= ahead <= min(expected[DOUBT], _STALE * (time[DUES:][pending].min() - time[0])):
                time[:DUES] = expected[:DUES]
                self._start = time.copy()
                return state
        self.reset()
        means, deviations = self.forecast(self.metres)
        margins = DEVIATIONS * deviations
        clock.durations[:] = np.column_stack(
            (means + margins, margins + np.minimum(margins, means), np.zeros_like(means))
        )
        self._start = time.copy()
        return state

    def _expect(self, actions: Ints) -> None:
        durations = self.sandbox.world.clock.durations[actions if len(actions) else [NOOP]]
        self._expected = self._start
        self._expected[:DUES] += durations[durations[:, 0].argmax(), :DUES]

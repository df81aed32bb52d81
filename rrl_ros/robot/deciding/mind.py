"""Decides for a robot in any domain, against deadlines, and learns from what comes of it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rrl_ros.errors import message_of
from rrl_ros.kernels import Floats
from rrl_ros.learning.agent import Agent
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.search.searcher import Searcher
from rrl_ros.learning.search.settings import Search, bounded
from rrl_ros.learning.timed.clock import ACHIEVED, DUES, ELAPSED, GIVEN
from rrl_ros.learning.timed.durations import Durations, Forecast, Guess
from rrl_ros.learning.timed.framing import goal_objects
from rrl_ros.learning.timed.hopes import hopeful
from rrl_ros.learning.timed.practice import Practice
from rrl_ros.learning.timed.settings import Timing
from rrl_ros.learning.timed.timekeeper import Timekeeper
from rrl_ros.rddl.names import NOTHING
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.deciding.notebook import Notebook

AGAINST_DEADLINES = Search(seconds=0.25)
_STEPS_BETWEEN_SAVES = 16

Objects = tuple[str, ...]
"""Those of a goal, which name it."""


def searches(seconds: float | None) -> tuple[Search | None, Search | None]:
    """A mind's two, for a user's `--search-time`."""
    return bounded(seconds), AGAINST_DEADLINES if seconds is None else bounded(seconds)


class Choice(NamedTuple):
    action: Ground
    value: float = 0.0
    reason: str = ""
    hopeless: tuple[Objects, ...] = ()
    """The goals whose deadline can no longer be met."""


class _Step(NamedTuple):
    facts: Collection[Ground]
    action: int
    began: float
    metres: float


class Mind:
    def __init__(
        self, problem: Problem, policy: Policy, seed: int = 0, search: Search | None = None,
        memory: Path | None = None, *, deadline_search: Search | None = AGAINST_DEADLINES,
        guesses: Mapping[str, Guess] | None = None, is_guessing: bool = True,
    ) -> None:  # fmt: skip
        """`search` is for when no deadline is pending. What `problem` says of hidden facts is
        ignored if it `is_guessing`; otherwise it must be the robot's own account of them.
        """
        self._notebook = Notebook(memory, policy) if memory else None
        # A copy has weights of its own to change.
        self._policy = replace(self._notebook.policy() if self._notebook else policy)
        self.durations = self._notebook.durations() if self._notebook else Durations()
        self._seed, self._search, self._deadline_search = seed, search, deadline_search
        self._guesses, self._practice = guesses or {}, Practice(self._policy.encodings)
        self._is_guessing = is_guessing and bool(policy.vocabulary.hidden_in(problem.domain))
        self._epoch, self._steps, self._has_warned = 0.0, 0, False
        self.adopt(problem)

    def adopt(self, problem: Problem) -> None:
        """Call when objects have come or gone. Nothing of an earlier search is kept."""
        policy, self._problem = self._policy, problem
        policy.vocabulary.check_fits(problem)
        model = hopeful(problem, policy.vocabulary) if self._is_guessing else problem
        self._player = player = policy.player(model, timing=Timing())
        search = self._search
        searcher = Searcher(player, policy.player, search, self._seed) if search else None
        self._agent = Agent(player, policy.encodings, self._seed, searcher)
        self._practice.begin(player, is_judge=not self._is_guessing)
        self.actions = player.task.simulator.names.actions
        self._places = {
            each: place for place, each in enumerate(player.task.simulator.names.variables)
        }
        self._goals: dict[Objects, list[int]] = {}
        for goal, objects in enumerate(goal_objects(problem, player.task.goals)):
            self._goals.setdefault(objects, []).append(goal)
        self._step: _Step | None = None
        if vars(self).pop("_racer", None):
            self.expect_deadlines()

    @cached_property
    def _racer(self) -> tuple[Timekeeper, Agent] | None:
        if not self._deadline_search:
            return None
        keeper = Timekeeper(
            self._player, self._policy.player, self._deadline_search, self._seed,
            forecast=Forecast(self.durations, self.actions, self._guesses),
            is_guessing=self._is_guessing,
        )  # fmt: skip
        return keeper, Agent(self._player, self._policy.encodings, self._seed, keeper)

    def expect_deadlines(self) -> bool:
        """Gets the search ready, which would otherwise use up the time of the first deadline."""
        return bool(self._racer)

    def load_kernels(self) -> None:
        """Those that would otherwise be compiled in the middle of the work."""
        self._player.play(0, np.random.default_rng(0))

    def choose(
        self, facts: Collection[Ground], now: float,
        allowed: Callable[[Ground], bool] | None = None,
        deadlines: Mapping[Objects, float] | None = None, metres: Floats | float = 0.0,
    ) -> Choice:  # fmt: skip
        """`deadlines` are on the clock of `now`. `metres` is the length of each action's path."""
        due = dict(deadlines or {}) if self._deadline_search else {}
        hopeless = [objects for objects, time in due.items() if time <= now]
        agent, pending = self._agent, self._set_state(facts, now, due)
        if racer := pending and self._racer:
            (keeper, agent), keeper.metres = racer, metres
        chosen, value = agent.choose(allowed)
        if racer:
            hopeless += [pending[goal] for goal in keeper.hopeless.tolist()]
        reason = str(agent.explain())
        self._practice.choose(chosen[0] if chosen else None)
        if not chosen:
            self._step = None
            return Choice(NOTHING, value, reason, tuple(hopeless))
        length = float(np.broadcast_to(metres, len(self.actions))[chosen[0]])
        self._step = _Step(facts, chosen[0], now, length)
        return Choice(self.actions[chosen[0]], value, reason, tuple(hopeless))

    def _set_state(
        self, facts: Collection[Ground], now: float, due: Mapping[Objects, float]
    ) -> dict[int, Objects]:
        """Returns the pending goals, by number."""
        simulator, clock = self._player.task.simulator, self._player.task.world.clock
        state = np.zeros(len(self._places))
        state[[self._places[fact] for fact in facts]] = 1
        simulator.state, values = state, simulator.engine.circuit.values
        pending = {
            goal: objects
            for objects, time in due.items()
            for goal in self._goals.get(objects, ())
            if time > now and values[clock.goals[goal, GIVEN]] > values[clock.goals[goal, ACHIEVED]]
        }
        if pending:
            # States are told apart in single precision, so times must be small numbers.
            self._epoch = self._epoch if 0 <= now - self._epoch < 1e4 else now
            time = state[len(clock.facts) :]
            time[ELAPSED] = now - self._epoch
            time[DUES:][[*pending]] = [due[each] - self._epoch for each in pending.values()]
            simulator.state = state
        return pending

    def note(self, facts: Collection[Ground], now: float, worked: bool | None) -> None:
        """What came of the last choice. None says that it was cut short, and shows nothing."""
        step, self._step = self._step, None
        if step is None or worked is None:
            return
        action = self.actions[step.action]
        if worked:
            self.durations.note(action, now - step.began, step.metres)
        else:
            self.durations.note_failure(action)
        self._set_state(step.facts, now, {})
        reward = self._player.task.simulator.step([step.action] * worked)
        self._practice.pay(reward)
        known = [each for each in facts if each in self._places]
        self._write(lambda book: book.log(self._problem, step.facts, action, known, reward))
        self._steps += 1
        if self._steps % _STEPS_BETWEEN_SAVES == 0:
            self.save()

    @property
    def doing(self) -> tuple[Ground, float] | None:
        """The action that is under way, and when it was chosen."""
        return self._step and (self.actions[self._step.action], self._step.began)

    @property
    def lessons(self) -> int:
        """How often its way of acting has changed."""
        return self._practice.improvements

    @property
    def policy(self) -> Policy:
        """With what it has learned."""
        learned = tuple(each.snapshot() for each in self._policy.encodings)
        return replace(self._policy, approximations=learned)

    def save(self) -> None:
        self._practice.keep_values()
        self._write(lambda book: book.save(self.policy, self.durations))

    def _write(self, writing: Callable[[Notebook], None]) -> None:
        """A full disk must not stop the robot."""
        try:
            if self._notebook:
                writing(self._notebook)
        except OSError as error:
            if not self._has_warned:
                print(f"cannot save what was learned: {message_of(error)}", flush=True)
            self._has_warned = True

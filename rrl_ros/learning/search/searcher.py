"""Plans each decision of a player, in a simulator of its own."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rrl_ros.errors import InputError
from rrl_ros.kernels import Floats, Ints, random_stream
from rrl_ros.learning.episodes import Outcomes, Player
from rrl_ros.learning.observation import is_open
from rrl_ros.learning.search.budget import Budget
from rrl_ros.learning.search.checked import CheckedSearch
from rrl_ros.learning.search.imagination import Witness, in_model
from rrl_ros.learning.search.sandbox import Sandbox, blinded
from rrl_ros.learning.search.settings import Search
from rrl_ros.learning.search.uct import TreeSearch
from rrl_ros.model_learning.likelihood import new_model
from rrl_ros.rddl.engine import NOOP
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Domain

_TRIES = 4
_FARTHEST = 200
"""In steps. Beyond that, a decision's time would buy too few rollouts to tell anything."""


class Verdict(NamedTuple):
    actions: Ints
    reason: str = ""
    """Why, if that is not what the policy would have chosen."""


class Searcher:
    _is_racing = False

    def __init__(
        self,
        player: Player,
        new_player: Callable[..., Player],
        settings: Search,
        seed: int = 0,
        model: Domain | None = None,
    ) -> None:
        """It reads the state and the options of `player`, and plans with a new one in `model`, or
        else in the same problem.
        """
        self._player, task = player, player.task
        problem = in_model(model, task.problem) if model else task.problem
        instance = replace(problem.instance, horizon=min(problem.instance.horizon, _FARTHEST))
        problem = Problem(problem.domain, instance)
        self.planner = planner = self._new_planner(new_player, problem)
        has_policy = bool(planner.ranking) or any(e.weights.any() for e in planner.estimators)
        if planner.ranking and settings.uct and settings.uct.reads_values:
            raise InputError("UCT's variants A, C and D need Q-values, and a rule list has none")
        simulator, random = planner.task.simulator, np.random.default_rng([seed, 5])
        simulator.seed(int(random.integers(1 << 62)))
        planner.options.stream[:] = random_stream(int(random.integers(1 << 62)))
        barred, revealing = np.zeros((2, simulator.action_count), np.bool_)
        self.sandbox = Sandbox(
            planner.task.world, planner.options, barred, revealing,
            new_model(len(simulator.state)), settings.known_after,
            has_policy and (settings.uct is None or settings.uct.informed),
            settings.dead_end_costs and not self._is_racing, self._is_racing,
        )  # fmt: skip
        self._witness = Witness(task, planner.task, self.sandbox) if model else None
        # Past a hidden fact nothing can be checked, and only a policy could know better.
        checks = has_policy or not task.vocabulary.hidden
        self.method = (
            TreeSearch(self.sandbox, planner.estimators, settings.uct)
            if settings.uct
            else CheckedSearch(self.sandbox, planner.estimators, random, checks=checks)
        )
        self._budget = Budget(settings, self._pace())

    def _new_planner(self, new_player: Callable[..., Player], problem: Problem) -> Player:
        task = self._player.task
        return new_player(blinded(problem, task.vocabulary.hidden), timing=task.timing)

    def _first_state(self) -> Floats:
        return self.sandbox.world.engine.initial_state

    def _pace(self) -> float:
        """The seconds that a step takes. The first try also loads the kernels."""
        engine, (actions, _, is_set) = self.sandbox.world.engine, self._player.appraise()
        self._player.choose(len(actions), is_set)
        paces, state = [], self._first_state()
        for _ in range(_TRIES):
            self.reset()
            own = self.method.list_moves(state, engine.horizon).start
            began = time.perf_counter()
            steps = self.method.try_out(state, own, engine.horizon)
            paces.append((time.perf_counter() - began) / steps)
        self.reset()
        return min(paces)

    def reset(self) -> None:
        """Call at the start of each episode."""
        self.method.forget()

    def play(self, random: np.random.Generator) -> Outcomes:
        """Guide the player through one episode."""
        player, simulator = self._player, self._player.task.simulator
        decisions: list[tuple[Floats, int, int]] = []
        rewards: list[float] = []

        def note(steps_left: int, reward: float) -> None:
            rewards.append(reward)
            if decisions:
                before, size, left_then = decisions.pop()
                self._observe(
                    before, player.options.chosen[1, :size], reward, left_then - steps_left
                )

        def guide(steps_left: int, _: Ints, reward: float) -> Floats:
            note(steps_left, reward)
            luck, values = player.options.stream.copy(), np.full(simulator.action_count, -1.0)
            chosen, reason = self.decide(steps_left)
            decisions.append((simulator.state, len(chosen), steps_left))
            if reason or self._is_racing:
                values[NOOP], values[chosen] = 0.0, 1.0
            else:  # the player chooses again, and breaks its ties as it would with no search
                actions, own, _is_set = player.appraise()
                values[actions], player.options.stream[:] = own, luck
            return values

        self.reset()
        player.guide = guide
        outcomes = player.play(1, random)
        player.guide = None
        note(simulator.engine.horizon - outcomes.steps[0], outcomes.returns[0] - sum(rewards))
        return outcomes

    def _observe(self, before: Floats, taken: Ints, reward: float, steps: int) -> None:
        if self._witness:
            self._witness.note(before, taken, self._player.task.simulator.state, reward, steps)

    def _usual(self, barred: Sequence[int]) -> Ints:
        """The policy's own choice."""
        actions, values, is_set = self._player.appraise()
        values[np.isin(actions, barred)] = -np.inf
        return actions[self._player.choose(len(actions), is_set)]

    def _origin(self) -> Floats:
        return self._player.task.simulator.state

    def decide(self, steps_left: int, barred: Sequence[int] = ()) -> Verdict:
        """`barred` actions are not taken, now or in any rollout."""
        self._budget.begin()
        steps_left = min(steps_left, self.sandbox.world.engine.horizon)
        if set(barred) != set(np.flatnonzero(self.sandbox.barred)):
            self.sandbox.barred[:] = np.isin(range(len(self.sandbox.barred)), barred)
            self.reset()
        usual, (actions, _, is_set) = self._usual(barred), self._player.appraise()
        offered = set(actions[~self.sandbox.barred[actions]].tolist())
        self.planner.task.simulator.state = origin = self._origin()
        if len(offered) < 2 or not is_open(self.sandbox.world):
            return Verdict(usual)
        moves, listed = self.method.moves, self.method.list_moves(origin, steps_left)
        sets = {move: moves.actions[moves.starts[move] : moves.starts[move + 1]] for move in listed}
        # A model may be wrong about what is legal, and it cannot judge a choice that it lacks.
        usable = [move for move in listed if offered.issuperset(sets[move].tolist())]
        same = (move for move in usable if sets[move].tolist() == usual.tolist())
        own = next(same, listed.start if is_set else -1)  # a set may have an equal that is listed
        if own not in usable or len(usable) < 2:
            return Verdict(usual)
        rivals = np.array([move for move in usable if move != own])
        move, lead = self.method.run(origin, own, rivals, steps_left, self._budget)
        if move == own:
            return Verdict(usual)
        chosen, passed = self._label(sets[move]), self._label(sets[own])
        evidence = f"in {self._budget.rollouts} rollouts, {chosen} led {passed} by {lead:.3g}"
        return Verdict(sets[move].copy(), f"search overrode the rules: {evidence}")

    def _label(self, actions: Ints) -> str:
        names = self._player.task.simulator.names
        return " with ".join(map(names.label, actions.tolist() or [NOOP]))

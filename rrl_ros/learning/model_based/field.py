"""Real episodes in one instance. Whatever the agent foresees there comes from a model."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints
from rrl_ros.learning.agent import Agent
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.search.settings import Search
from rrl_ros.model_learning.environment import BlackBox
from rrl_ros.model_learning.exploration import Explorer, Visits
from rrl_ros.model_learning.history import Step
from rrl_ros.model_learning.predictions import most_promising
from rrl_ros.rddl.engine import NOOP
from rrl_ros.rddl.names import NOTHING
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.simulator import Simulator


class Episode(NamedTuple):
    instance: int
    steps: list[Step]
    is_greedy: bool

    @property
    def earned(self) -> float:
        return sum(each.reward for each in self.steps)


class Field:
    def __init__(
        self,
        number: int,
        problem: Problem,
        hidden: Collection[str],
        visits: Visits,
        random: np.random.Generator,
    ) -> None:
        self._box, self._random = BlackBox(problem, hidden, random), random
        self._explorer, self.history = Explorer(self._box, visits, random), self._box.history
        self.model: Simulator | None = None
        self._agent: Agent | None = None
        self._number, self._turn = number, 0

    def adopt(
        self, policy: Policy, model: Problem, seed: int, *, plays: bool = True,
        search: Search | None = None,
    ) -> None:  # fmt: skip
        self._heed(policy)
        self._agent = policy.agent_for(model, seed, search) if plays else None

    def _heed(self, policy: Policy) -> None:
        """Exploring keeps out of its dead-end situations too, unless every action is in one."""
        unadvised = replace(policy, vocabulary=replace(policy.vocabulary, advice=()))
        lookout = unadvised.player(self.history.problem)

        def screen(state: Floats, legal: Ints) -> Ints:
            if not (caution := lookout.task.caution):
                return legal
            lookout.task.simulator.state = state
            lookout.appraise()
            dangers = caution.dangers[legal]
            return legal[dangers <= min(dangers[legal != NOOP], default=0)]

        self._explorer.screen = screen

    def play(self) -> Episode:
        """The ways to play take turns, as they become possible."""
        ways: list[Callable[[], list[Step]]] = [self._explorer.play]
        ways += [self._curiously] * bool(self.model)
        ways += [self._greedily, self._straying] * 2 * bool(self._agent)
        self._turn += 1
        way = ways[self._turn % len(ways)]
        return Episode(self._number, way(), way == self._greedily)

    def _curiously(self) -> list[Step]:
        """Makes as many facts true for the first time in the episode as it can."""
        met = np.zeros(len(self.history.names.variables), np.bool_)

        def behave(state: Floats, legal: Ints) -> Ints | None:
            assert self.model
            met[state != 0] = True
            return self._explorer.least_tried(state, most_promising(self.model, state, legal, met))

        return self._explorer.follow(behave)

    def _straying(self) -> list[Step]:
        """The policy takes it where exploring alone would not, and a few steps are explored."""
        return self._greedily(self._random.uniform(0.05, 0.4))

    def _greedily(self, straying: float = 0.0) -> list[Step]:
        agent = self._agent
        assert agent
        agent.reset()
        tried = defaultdict[bytes, list[int]](list)
        steps_left = iter(range(self.history.problem.instance.horizon, 0, -1))

        def behave(state: Floats, legal: Ints) -> Ints | None:
            agent.simulator.state, names = state, self.history.names.actions
            # Until there is a model, nothing tells the policy which actions are of no use.
            spent = () if self.model else tried[state.tobytes()]
            offered = {NOTHING, *(names[each] for each in legal.tolist() if each not in spent)}
            chosen, _ = agent.choose(offered.__contains__, next(steps_left))
            tried[state.tobytes()] += chosen
            if self._random.random() < straying:
                return self._explorer.least_tried(state, legal)
            return np.array(chosen, np.int32)

        return self._explorer.follow(behave)

"""A problem as a black box: it shows its state and what may be done, and never why."""

from collections.abc import Callable, Collection

import numpy as np

from rrl_ros.kernels import Floats, Ints
from rrl_ros.model_learning.history import History, Step
from rrl_ros.rddl.engine import NOOP, Counter
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.simulator import Simulator

LONGEST_EPISODE = 1000
Behaviour = Callable[[Floats, Ints], Ints | None]
"""Given the state and the actions that may be taken alone. None leaves the choice to chance."""


class BlackBox:
    def __init__(
        self, problem: Problem, hidden: Collection[str], random: np.random.Generator
    ) -> None:
        self.history = History.blank(problem.domain, problem.instance, hidden)
        self._world = Simulator(problem, hidden=hidden)
        self._world.seed(int(random.integers(1 << 62)))

    def play(self, behaviour: Behaviour, longest: int = LONGEST_EPISODE) -> list[Step]:
        """One episode, which joins the history."""
        world, steps = self._world, list[Step]()
        world.reset()
        state = world.state
        while not world.terminal and len(steps) < min(world.engine.horizon, longest):
            legal, refusals = world.legal_actions(visible=True), world.count(Counter.ILLEGAL)
            actions = behaviour(state, legal) if len(legal) else None
            actions = world.random_action() if actions is None else actions[actions != NOOP]
            reward, refused = world.step(actions.tolist()), world.count(Counter.ILLEGAL) > refusals
            listed = legal if len(legal) else None
            steps.append(
                Step(state, actions, reward, state := world.state, listed, refused, world.terminal)
            )
        self.history.steps += steps
        return steps

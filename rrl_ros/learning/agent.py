"""A policy at work on one problem, a decision at a time."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rrl_ros.kernels import random_stream
from rrl_ros.learning.episodes import Player
from rrl_ros.learning.q_function import greedy
from rrl_ros.rddl.names import NOTHING
from rrl_ros.rddl.syntax import Ground


class Agent:
    def __init__(self, player: Player, seed: int = 0) -> None:
        self._player, self._stream = player, random_stream(seed)
        self.simulator = player.task.simulator

    def reset(self) -> None:
        """Call at the start of each episode."""
        self.simulator.reset()

    def sample_action(self, state: Mapping[str, Any]) -> dict[str, bool]:
        self.simulator.state = self.simulator.names.read(state)
        action, _ = self.choose()
        return {} if action == NOTHING else {action.key: True}

    def choose(self, allowed: Callable[[Ground], bool] | None = None) -> tuple[Ground, float]:
        """The best action in the simulator's state and its Q-value; with none, doing nothing."""
        actions, values = self._player.appraise()
        names = self.simulator.names.actions
        if allowed:
            kept = np.array([allowed(names[action]) for action in actions])
            actions, values = actions[kept], values[kept]
        if not len(actions):
            return NOTHING, 0.0
        best = greedy(values, len(values), self._stream)
        return names[actions[best]], float(values[best])

"""A policy at work on one problem, a decision at a time."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from rrl_ros.kernels import random_stream
from rrl_ros.learning.approximation import Encoding
from rrl_ros.learning.episodes import Player
from rrl_ros.learning.explaining.reasons import ActionName, Appraisal, Explanation
from rrl_ros.rddl.engine import NOOP
from rrl_ros.rddl.syntax import Ground, Value


class Agent:
    def __init__(self, player: Player, encodings: Sequence[Encoding], seed: int = 0) -> None:
        self._player, self._encodings = player, encodings
        self.simulator = player.task.simulator
        player.options.stream[:] = random_stream(seed)
        self._last: tuple[int, list[int]] | None = None

    def reset(self) -> None:
        """Call at the start of each episode."""
        self.simulator.reset()
        self._last = None

    def sample_action(self, state: Mapping[str, Any]) -> dict[str, Value]:
        self.simulator.state = self.simulator.names.read(state)
        return self.simulator.names.describe_action(self.choose()[0])

    def choose(self, allowed: Callable[[Ground], bool] | None = None) -> tuple[list[int], float]:
        """The best actions in the simulator's state, and the Q-value of the first.

        The list is empty if it is best to do nothing.
        """
        player, names = self._player, self.simulator.names.actions
        actions, values, is_set = player.appraise()
        if allowed:
            values[[not allowed(names[action]) for action in actions]] = -np.inf
        is_open = not player.task.resting and values.max() > -np.inf
        chosen = player.choose(len(actions), is_set).tolist() if is_open else []
        self._last = len(actions), chosen
        taken = [action for action in actions[chosen].tolist() if action != NOOP]
        return taken, float(values[chosen[0]]) if chosen else 0.0

    def explain(self, why_not: ActionName | None = None) -> Explanation:
        """Why it made its last choice, rather than the next best or the one named."""
        if self._last is None:
            self.choose()
        assert self._last
        return Appraisal(self._player, self._encodings, *self._last).explain(why_not)

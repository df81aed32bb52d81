"""A policy at work on one problem, a decision at a time."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from rrl_ros.kernels import random_stream
from rrl_ros.learning.approximation import Encoding
from rrl_ros.learning.episodes import Player
from rrl_ros.learning.explaining.citations import Citation
from rrl_ros.learning.explaining.reasons import ActionName, Appraisal, Explanation
from rrl_ros.learning.rule_lists.ranking import UNPROPOSED
from rrl_ros.learning.search.searcher import Searcher
from rrl_ros.rddl.engine import NOOP
from rrl_ros.rddl.syntax import Ground, Value


class Agent:
    def __init__(
        self,
        player: Player,
        encodings: Sequence[Encoding],
        seed: int = 0,
        searcher: Searcher | None = None,
    ) -> None:
        self._player, self._encodings, self._searcher = player, encodings, searcher
        self.simulator = player.task.simulator
        player.options.stream[:] = random_stream(seed)
        self._last: tuple[int, list[int], str] | None = None
        self._steps = 0

    def reset(self) -> None:
        """Call at the start of each episode."""
        self.simulator.reset()
        self._last, self._steps = None, 0
        if self._searcher:
            self._searcher.reset()

    def sample_action(self, state: Mapping[str, Any]) -> dict[str, Value]:
        """A search counts each call as a step. Past the horizon, it looks a whole one ahead."""
        self.simulator.state = self.simulator.names.read(state)
        chosen, _ = self.choose(steps_left=max(0, self.simulator.engine.horizon - self._steps))
        self._steps += 1
        return self.simulator.names.describe_action(chosen)

    def choose(
        self, allowed: Callable[[Ground], bool] | None = None, steps_left: int = 0
    ) -> tuple[list[int], float]:
        """The best actions in the simulator's state, and the Q-value of the first.

        The list is empty if it is best to do nothing. With no `steps_left`, a search looks a whole
        horizon ahead.
        """
        player, names = self._player, self.simulator.names.actions
        actions, values, is_set = player.appraise()
        if allowed:
            values[[not allowed(names[action]) for action in actions]] = -np.inf
        # Left to itself, a rule list does nothing that it does not propose.
        floor = UNPROPOSED if player.rule_list and not self._searcher else -np.inf
        is_open, reason = not player.task.resting and values.max() > floor, ""
        if self._searcher and is_open:
            steps_left = steps_left or self.simulator.engine.horizon
            found, reason = self._searcher.decide(steps_left, actions[values == -np.inf].tolist())
            chosen = np.searchsorted(actions, found).tolist()
        else:
            chosen = player.choose(len(actions), is_set).tolist() if is_open else []
        self._last = len(actions), chosen, reason
        taken = [action for action in actions[chosen].tolist() if action != NOOP]
        return taken, float(values[chosen[0]]) if chosen else 0.0

    def explain(self, why_not: ActionName | None = None) -> Explanation:
        """Why it made its last choice, rather than the next best or the one named."""
        if self._last is None:
            self.choose()
        assert self._last
        kind = Citation if self._player.rule_list else Appraisal
        return kind(self._player, self._encodings, *self._last).explain(why_not)

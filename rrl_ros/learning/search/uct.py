"""Grows a tree for as long as the budget lasts, and reads the choice off its root."""

from functools import partial

import numpy as np

from rrl_ros.kernels import Floats, Longs
from rrl_ros.learning.q_function import Estimator
from rrl_ros.learning.search.budget import Budget
from rrl_ros.learning.search.sandbox import Sandbox
from rrl_ros.learning.search.settings import Uct
from rrl_ros.learning.search.tree import Blend, clear, grow, is_crowded, new_tree, plant
from rrl_ros.rddl.engine import set_state


class TreeSearch:
    def __init__(self, sandbox: Sandbox, estimators: tuple[Estimator, ...], settings: Uct) -> None:
        self._sandbox, self._estimators, self._settings = sandbox, estimators, settings
        horizon = sandbox.world.engine.horizon
        self.tree = new_tree(sandbox)
        self.moves = self.tree.moves
        length = horizon if settings.rollout_length is None else settings.rollout_length
        self._blend = Blend(settings.exploration, length, settings.leaf_mix)

    def forget(self) -> None:
        clear(self.tree)

    def list_moves(self, origin: Floats, steps_left: int) -> range:
        """Those of a state, the policy's first."""
        if not self._settings.reuse or is_crowded(self.tree):
            clear(self.tree)
        self.tree.spread[:] = self.tree.widest[:] = 0
        set_state(self._sandbox.world.engine, origin)
        return range(
            *self.tree.spans[plant(self._sandbox, self._estimators, self.tree, steps_left)]
        )

    def run(
        self, origin: Floats, own: int, rivals: Longs, steps_left: int, budget: Budget
    ) -> tuple[int, float]:
        """The best move by Equation 4.1, and its lead over the policy's own."""
        budget.spend("trials", 1.0, 1, steps_left, partial(self._grow, origin, steps_left))
        moves, mix = np.append(own, rivals), self._settings.root_mix
        visits, priors = self.tree.visits[moves], self.moves.priors[moves]
        values = mix * priors + (1 - mix) * self.tree.totals[moves] / np.maximum(visits, 1)
        if not visits.any():
            return own, 0.0
        best = int(np.argmax(np.where(visits, values, -np.inf)))
        return int(moves[best]), float(values[best] - values[0])

    def try_out(self, origin: Floats, own: int, steps_left: int) -> int:
        """Run every kernel, and count the steps."""
        return self._grow(origin, steps_left, 1)

    def _grow(self, origin: Floats, steps_left: int, trials: int) -> int:
        return grow(
            self._sandbox, self._estimators, self.tree, self._blend, origin, steps_left, trials
        )

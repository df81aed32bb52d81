"""The default search. It leaves the policy's choice only on the evidence of paired rollouts.

Where states recur, a graph finds plans of many steps, and its plan is tried against the policy.
Elsewhere, or if the plan proves no better, single moves are raced.
"""

import numpy as np

from rrl_ros.kernels import Floats, Longs
from rrl_ros.learning.choice import TIE
from rrl_ros.learning.q_function import Estimator
from rrl_ros.learning.search.budget import Budget
from rrl_ros.learning.search.graph import NODES, clear, is_full, new_graph, planned
from rrl_ros.learning.search.pairs import PLAN, Pairs, estimates
from rrl_ros.learning.search.race import Race
from rrl_ros.learning.search.sandbox import Sandbox
from rrl_ros.learning.search.trials import grow, plant
from rrl_ros.rddl.engine import set_state

_GROWTH_SHARE = 0.55
_LEAST_SHARE = 0.05
_WANING = 0.6
_DEEP = 3.5
"""Trials must stay in the graph for this many steps, on average, for it to be worth its time."""
_CHECKS_SHARE = {False: 0.4, True: 0.7}
_CAUTION = {False: 1.0, True: 0.0}
"""In standard errors. Both are by whether the last decision followed the plan."""
_FEWEST_DRAWS = 4


class CheckedSearch:
    def __init__(
        self,
        sandbox: Sandbox,
        estimators: tuple[Estimator, ...],
        random: np.random.Generator,
        *,
        checks: bool,
    ) -> None:
        """Without `checks`, the graph alone decides."""
        self._checks = checks
        self._sandbox, self._estimators, self.graph = sandbox, estimators, new_graph(sandbox)
        self.moves = self.graph.moves
        self.pairs = Pairs(sandbox, estimators, self.graph, random)
        self._race = Race(self.pairs, self.moves.priors, sandbox.world.engine.horizon)
        self.forget()

    def forget(self) -> None:
        clear(self.graph)
        self._share, self._is_following = _GROWTH_SHARE, False
        self._reach = self._sandbox.world.engine.horizon

    def list_moves(self, origin: Floats, steps_left: int) -> range:
        """Those of a state, the policy's first."""
        if steps_left > self._reach or is_full(self.graph, self._sandbox):
            self.forget()
        self._reach = steps_left
        node = plant(self._sandbox, self._estimators, self.graph, origin, steps_left)
        return range(*self.graph.spans[node])

    def try_out(self, origin: Floats, own: int, steps_left: int) -> int:
        """Run every kernel, and count the steps."""
        steps = grow(self._sandbox, self._estimators, self.graph, origin, steps_left, 1)
        planned(self.graph, self._sandbox.world.engine, steps_left)
        return steps + self.pairs.play(origin, np.array([own]), np.zeros((1, 0, steps_left)))

    def run(
        self, origin: Floats, own: int, rivals: Longs, steps_left: int, budget: Budget
    ) -> tuple[int, float]:
        """The best move, and its lead over the policy's own."""
        if not self._checks:
            self._grow(origin, steps_left, budget, 1.0)
            move, values = self._planned(origin, own, rivals, steps_left), self.graph.move_values
            return move, float(values[move, steps_left] - values[own, steps_left])
        if self._share >= _LEAST_SHARE and self._grow(origin, steps_left, budget, self._share):
            move = self._planned(origin, own, rivals, steps_left)
            lead = self._check(origin, own, steps_left, budget)
            self._is_following = lead is not None
            if lead is not None:
                return move, lead
        return self._race.run(origin, own, rivals, steps_left, budget)

    def _planned(self, origin: Floats, own: int, rivals: Longs, steps_left: int) -> int:
        set_state(self._sandbox.world.engine, origin)
        move = planned(self.graph, self._sandbox.world.engine, steps_left)
        return move if move in rivals else own

    def _grow(self, origin: Floats, steps_left: int, budget: Budget, share: float) -> bool:
        """Whether the trials went deep, or else mostly met states that were known."""
        graph, nodes = self.graph, self.graph.sizes[NODES]
        graph.depths[0] = 0
        budget.spend(
            "trials", share, 1, steps_left,
            lambda count: grow(self._sandbox, self._estimators, graph, origin, steps_left, count),
        )  # fmt: skip
        trials = budget.rollouts
        is_deep = graph.depths[0] > _DEEP * trials or graph.sizes[NODES] - nodes < trials / 2
        self._share = _GROWTH_SHARE if is_deep else _WANING * self._share
        return bool(is_deep)

    def _check(self, origin: Floats, own: int, steps_left: int, budget: Budget) -> float | None:
        """The plan's lead over the policy, if it has one."""
        share = _CHECKS_SHARE[self._is_following]
        totals = self.pairs.sample(origin, np.array([own, PLAN]), steps_left, budget, share)
        if len(totals) < _FEWEST_DRAWS:
            return None
        (lead,), (error,) = estimates(totals.sum(axis=2))
        return float(lead) if lead > _CAUTION[self._is_following] * error + TIE else None

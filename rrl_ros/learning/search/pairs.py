"""Rollouts that share their luck, so that little but their first moves tells them apart."""

from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Longs, Words, kernel, scramble
from rrl_ros.learning.q_function import Estimator
from rrl_ros.learning.search.budget import Budget
from rrl_ros.learning.search.graph import Graph, planned
from rrl_ros.learning.search.moves import make
from rrl_ros.learning.search.rollouts import go_on
from rrl_ros.learning.search.sandbox import Sandbox, state_digest
from rrl_ros.rddl.engine import set_state

PLAN = -1
"""As a rival: the graph's best move in every state that has one."""


class Trail(NamedTuple):
    """By step, the states and the rewards of the rollout that others are compared with."""

    states: Words
    rewards: Floats


@kernel
def compare(
    sandbox: Sandbox, estimators: tuple[Estimator, ...], graph: Graph, origin: Floats,
    moves: Longs, luck: Words, trail: Trail, leads: Floats,
) -> int:  # fmt: skip
    """Roll out each move with the same luck, once for each entry of `luck`, and count the steps.

    `leads[luck, rival, step]` gets what each move after the first earned more than the first, or
    NaN if that cannot be known. Once two rollouts are in the same state, nothing more can differ.
    """
    engine, steps, length = sandbox.world.engine, 0, leads.shape[2]
    for draw in range(len(luck)):
        for place, first in enumerate(moves):
            set_state(engine, origin)
            reward = 0.0
            for time in range(length):
                state = np.uint64(0) if np.isnan(reward) else state_digest(engine)
                if place and time and first != PLAN and state and state == trail.states[time]:
                    break
                engine.stream[0] = scramble(luck[draw] + np.uint64(time))
                sandbox.options.stream[0] = ~engine.stream[0]
                if state:
                    move = -1 if time else first
                    if first == PLAN:
                        move = planned(graph, engine, length - time)
                    reward = (
                        go_on(sandbox, estimators) if move < 0 else make(sandbox, graph.moves, move)
                    )
                    steps += 1
                if place:
                    leads[draw, place - 1, time] = reward - trail.rewards[time]
                else:
                    trail.states[time], trail.rewards[time] = state, reward
    return steps


class Pairs:
    def __init__(
        self,
        sandbox: Sandbox,
        estimators: tuple[Estimator, ...],
        graph: Graph,
        random: np.random.Generator,
    ) -> None:
        self._fixtures, self._random = (sandbox, estimators, graph), random
        horizon = sandbox.world.engine.horizon
        self._trail = Trail(np.zeros(horizon, np.uint64), np.zeros(horizon))

    def play(self, origin: Floats, moves: Longs, leads: Floats) -> int:
        luck = self._random.integers(1 << 64, size=len(leads), dtype=np.uint64)
        return compare(*self._fixtures, origin, moves, luck, self._trail, leads)

    def sample(
        self, origin: Floats, moves: Longs, length: int, budget: Budget, share: float
    ) -> Floats:
        """The `leads` of `compare`, for as many draws as that share of the budget buys."""
        parts = [np.zeros((0, len(moves) - 1, length))]

        def run(draws: int) -> int:
            parts.append(np.zeros((draws, len(moves) - 1, length)))
            return self.play(origin, moves, parts[-1])

        budget.spend("pairs", share, len(moves), length, run)
        return np.concatenate(parts)


def estimates(totals: Floats) -> tuple[Floats, Floats]:
    """Each rival's mean lead, and its standard error, which is widened where draws are few."""
    return totals.mean(axis=0), totals.std(axis=0, ddof=1) / np.sqrt(max(len(totals) - 2, 0.5))

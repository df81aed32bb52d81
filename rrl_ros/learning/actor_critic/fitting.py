"""The two least-squares fits of a round: the critic's, and the actor's natural gradient."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from rrl_ros.kernels import Floats, Longs, Singles
from rrl_ros.learning.actor_critic.batch import Batch
from rrl_ros.learning.actor_critic.experience import look_ahead

_RIDGE = 3.0
"""In decisions: the weight of a feature that is seen less often than this hardly moves."""
_DECAY = 1.0
"""In decisions too: how strongly the actor's weights are drawn to zero."""
_CRITICS_RIDGE = 10.0
_CRITICS_MEMORY = 0.7
_CRITICS_PASSES = 3
_LARGEST_SHARE = 0.5
_LONGEST_LEAP = 3.0
"""In temperatures."""


def factorised(gram: Singles | Floats, ridge: float = _RIDGE) -> tuple[Floats, bool]:
    """The ridge grows with the sums, to stay clear of their rounding."""
    ridge += 1e-6 * float(np.trace(gram))
    return cho_factor(gram.astype(float) + ridge * np.eye(len(gram)), check_finite=False)


class Critic:
    """Values states by the shared features and by the concepts' totals. Each has a second weight,
    for how its worth changes as the horizon draws near.
    """

    def __init__(self, first: Batch, gamma: float, trace_decay: float) -> None:
        self._gamma, self._trace_decay = gamma, trace_decay
        totals = first.column("totals")
        self._varied = _varied(totals)
        self._mean, self._spread = (
            totals[:, self._varied].mean(axis=0),
            totals[:, self._varied].std(axis=0),
        )
        size = 2 * (first.parts[0].shared.shape[1] + len(self._varied))
        self._gram, self._moment = np.zeros((size, size)), np.zeros(size)

    def appraise(self, batch: Batch) -> Floats:
        """Fits the returns, then the λ-returns that follow from that fit, and so on. Gives the
        values of the states, and notes the advantages in the batch.
        """
        rewards, discounts = batch.column("rewards"), batch.column("discounts")
        design, returns, advantages = self._design(batch), *np.empty((2, len(batch)))
        look_ahead(rewards, discounts, np.zeros(len(batch)), 1.0, returns)
        self._gram = _CRITICS_MEMORY * self._gram + design.T @ design
        factors = factorised(self._gram, _CRITICS_RIDGE)
        for _ in range(_CRITICS_PASSES):
            moment = _CRITICS_MEMORY * self._moment + design.T @ returns.astype(np.float32)
            values = (design @ cho_solve(factors, moment).astype(np.float32)).astype(float)
            look_ahead(rewards, discounts, values, self._trace_decay, advantages)
            batch.critic_errors, returns = returns - values, values + advantages
        self._moment, batch.advantages = moment, advantages
        return values

    def _design(self, batch: Batch) -> Singles:
        totals = (batch.column("totals")[:, self._varied] - self._mean) / np.maximum(
            self._spread, 0.5
        )
        features = np.hstack((batch.column("shared"), totals))
        nearness = (self._gamma ** batch.column("steps_left")).astype(np.float32)
        return np.hstack((features, features * nearness[:, None]))


def _varied(columns: Singles) -> Longs:
    """Those that are not constant, and no multiple of another."""
    spread = columns.std(axis=0)
    digests = np.sin(np.arange(len(columns))) @ (columns - columns.mean(axis=0)) / (spread + 1e-9)
    distinct = np.sort(np.unique(np.abs(digests).round(2), return_index=True)[1])
    return distinct[spread[distinct] > 1e-3]


def shared_weights(batch: Batch, values: Floats) -> Floats:
    """As near to the critic's values as the shared block alone can come."""
    shared = batch.column("shared")
    return cho_solve(factorised(shared.T @ shared), values @ shared)


class Limits(NamedTuple):
    temperature: float
    divergence: float
    """Between the policy before and after a step, in nats for each decision."""


def actor_step(batch: Batch, weights: Floats, limits: Limits) -> Floats:
    """The change in the weights: part of the way to those that best explain the advantages."""
    gradients = batch.column("gradients")[batch.is_open]
    errors = batch.advantages[batch.is_open].astype(np.float32) - gradients @ weights.astype(
        np.float32
    )
    step = cho_solve(factorised(gradients.T @ gradients), gradients.T @ errors - _DECAY * weights)
    moved = (gradients @ step.astype(np.float32)).astype(float)
    batch.actor_errors = np.zeros(len(batch))
    batch.actor_errors[batch.is_open] = errors - moved
    # The divergence sees only what happened often, so the step's length is limited too.
    reach = max(
        np.sqrt(moved @ moved / (2 * len(batch) * limits.divergence)),
        np.linalg.norm(step) / _LONGEST_LEAP,
    )
    return step * min(_LARGEST_SHARE, limits.temperature / (reach or 1.0))

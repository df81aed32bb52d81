"""Looks for the shortest policy that does as well, which is the likeliest to carry over.

The other features take over what they can of a dropped weight (Hassibi and Stork 1993), and a drop
stands only if the validation episodes turn out no worse.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Flags, Floats, Longs, Singles
from rrl_ros.learning.actor_critic.actor import Actor
from rrl_ros.learning.actor_critic.batch import Batch
from rrl_ros.learning.approximation import Rules
from rrl_ros.learning.choice import Habit
from rrl_ros.learning.observation import Task
from rrl_ros.learning.validation import Validation, is_level, shares_of
from rrl_ros.logic.literals import size_of

_TRIALS = 120
_EFFORT = 80
"""In validations. A search ends after this much, and none starts after half of it in all."""
_SEARCHES = 8
_SHORT = 20
"""So short a policy is quick to search for, and many others would pass the same validation."""
_PRICE_OF_DOUBLING = 0.004
"""As a share of a typical score."""
_GLIMPSE = 8


class _Found(NamedTuple):
    size: int
    blocks: list[Rules]
    scores: Floats


def shortest(
    sources: Sequence[list[Rules]], tasks: list[Task], habit: Habit, validation: Validation,
    random: np.random.Generator,
) -> list[Rules]:  # fmt: skip
    """Searches from each source in turn. `habit` explores, to show which features are alike.

    Each search fits itself to its episodes, so the results are compared on others.
    """
    found, effort = [], 0.0
    for number in range(_SEARCHES):
        actor = Actor(sources[number % len(sources)], tasks)
        shares = shares_of(0, validation.episodes // 2 + 1, len(tasks))
        gradients = Batch.play(actor.players, shares, habit, random).column("gradients")
        judge = _Judge(actor, replace(validation, seed=int(random.integers(1 << 62))))
        sizes = np.array([size_of(each) for each in actor.features])
        blurred = sizes + (random.random(len(sizes)) if number else 0)
        actor.weights = pruned(Surgeon.of(actor.weights, gradients), blurred, judge.is_no_worse)
        scores = replace(validation, episodes=2 * validation.episodes).scores(actor.players)
        found.append(_Found(int((sizes + 1) @ (actor.weights != 0)), actor.blocks(), scores))
        effort += judge.effort
        if effort >= _EFFORT / 2 and min(each.size for each in found) > _SHORT:
            break
    price = _PRICE_OF_DOUBLING * np.abs(found[0].scores).mean()
    blocks = max(found, key=lambda each: each.scores.mean() - price * np.log2(each.size + 1)).blocks
    return [{each: weight for each, weight in own.items() if weight or not each} for own in blocks]


class _Judge:
    def __init__(self, actor: Actor, validation: Validation) -> None:
        glimpse = replace(validation, episodes=validation.episodes // _GLIMPSE + 1)
        self._actor, self.effort = actor, 3.0
        self._tests = [(each, each.scores(actor.players)) for each in (glimpse, validation)]

    def is_no_worse(self, weights: Floats) -> bool:
        """Most bad drops show in a glimpse."""
        self._actor.weights = weights
        for (test, reference), share in zip(self._tests, (1 / _GLIMPSE, 1), strict=True):
            if self.effort >= _EFFORT:
                return False
            self.effort += share
            if not is_level(test.scores(self._actor.players), reference, doubt=share < 1):
                return False
        return True


class Surgeon:
    """Drops weights one at a time, and lets the others take over what they can."""

    def __init__(self, weights: Floats, inverse: Floats, kept: Flags) -> None:
        self.weights, self._inverse, self.kept = weights.copy(), inverse.copy(), kept.copy()

    @classmethod
    def of(cls, weights: Floats, gradients: Singles) -> "Surgeon":
        fisher = (gradients.T @ gradients).astype(float)
        ridge = 1e-4 * (np.trace(fisher) / len(fisher) + 1)
        inverse = np.linalg.inv(fisher + ridge * np.eye(len(fisher)))
        return cls(weights, inverse, np.ones(len(weights), np.bool_))

    def copy(self) -> "Surgeon":
        return Surgeon(self.weights, self._inverse, self.kept)

    def losses(self) -> Floats:
        """By how much each drop would change the advantages, in squares summed over decisions."""
        return np.where(
            self.kept, self.weights**2 / np.maximum(np.diag(self._inverse), 1e-12), np.inf
        )

    def drop(self, feature: int) -> None:
        column, self.kept[feature] = self._inverse[:, feature].copy(), False
        self.weights -= self.weights[feature] / column[feature] * column
        self.weights[~self.kept] = 0
        self._inverse -= np.outer(column, column / column[feature])


def pruned(
    surgeon: Surgeon, sizes: Floats | Longs, is_no_worse: Callable[[Floats], bool]
) -> Floats:
    """Tries to drop many at once, and fewer after a failure. The complex ones go first."""
    needed, stride = np.zeros(len(sizes), np.bool_), len(sizes) // 3
    for _ in range(_TRIALS):
        if not (stride := min(max(stride, 1), int((surgeon.kept & ~needed).sum()))):
            break
        trial = surgeon.copy()
        for _ in range(stride):
            last = int(np.argmin(np.where(needed, np.inf, trial.losses() / (sizes + 1.0) ** 8)))
            trial.drop(last)
        if is_no_worse(trial.weights):
            surgeon, stride = trial, stride + 1 + stride // 2
        else:
            needed[last], stride = stride == 1, stride // 3
    return surgeon.weights

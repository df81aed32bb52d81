"""Scores policies on episodes of their own, whose luck is the same for every policy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rrl_ros.kernels import Floats, Longs
from rrl_ros.learning.choice import Habit
from rrl_ros.learning.episodes import Outcomes, Player, joined

LONGEST_EPISODE = 1000
"""Training and validation cut an episode off here."""
_PROMPTNESS = 0.2
_TOLERANCE = 0.002
"""As a share of a typical score."""
_OFF_THE_PATH = (Habit(wandering=1.0), Habit(stumbling=0.3))


def shares_of(first: int, stop: int, tasks: int) -> Longs:
    """How many of these episodes fall to each task, if they take turns."""
    return np.diff([(each - np.arange(tasks) - 1) // tasks for each in (first, stop)], axis=0)[0]


@dataclass(frozen=True)
class Validation:
    episodes: int
    seed: int
    wanders: bool
    """Whether most episodes lead off the policy's own path, to states that other problems have."""

    def play(self, players: Sequence[Player]) -> list[Outcomes]:
        """First the episodes that are played as they are meant."""
        random = np.random.default_rng(self.seed)
        habits = (Habit(), *(_OFF_THE_PATH if self.wanders else ()))
        each = -(-self.episodes // len(players) // len(habits))
        return [
            joined(player.play(each, random, habit, horizon=LONGEST_EPISODE) for player in players)
            for habit in habits
        ]

    def scores(self, players: Sequence[Player]) -> Floats:
        return scores_of(self.play(players))


def is_level(scores: Floats, reference: Floats, doubt: float) -> bool:
    """`doubt` is the benefit of it, in standard errors."""
    gains = scores - reference
    margin = doubt * gains.std() / np.sqrt(len(gains)) + _TOLERANCE * np.abs(reference).mean()
    return bool(gains.mean() + margin >= 0)


def scores_of(parts: list[Outcomes]) -> Floats:
    """Of two equal returns the earlier is the better: it leaves room on a larger problem."""
    outcomes = joined(parts)
    return (1 - _PROMPTNESS) * outcomes.returns + _PROMPTNESS * outcomes.promptness

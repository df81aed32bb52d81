"""A round's decisions on all tasks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from rrl_ros.kernels import Flags, Floats, Ints, Longs, starts_of
from rrl_ros.learning.actor_critic.experience import Experience, new_experience
from rrl_ros.learning.choice import Habit
from rrl_ros.learning.episodes import Outcomes, Player, joined
from rrl_ros.learning.observation import Task
from rrl_ros.learning.validation import LONGEST_EPISODE

_CERTAIN = 0.01


@dataclass
class Batch:
    tasks: list[Task]
    parts: list[Experience]
    outcomes: Outcomes
    advantages: Floats = field(init=False)
    critic_errors: Floats = field(init=False)
    actor_errors: Floats = field(init=False)
    """What the fits have left unexplained."""

    @classmethod
    def play(
        cls, players: Sequence[Player], shares: Longs, habit: Habit, random: np.random.Generator
    ) -> "Batch":
        parts, outcomes = [], []
        for player, share in zip(players, shares.tolist(), strict=True):
            engine = player.task.world.engine
            capacity = share * min(engine.horizon, LONGEST_EPISODE)
            experience = new_experience(capacity, player.estimators[0], len(engine.change))
            outcomes.append(
                player.play(share, random, habit, horizon=LONGEST_EPISODE, experience=experience)
            )
            parts.append(experience.filled())
        return cls([player.task for player in players], parts, joined(outcomes))

    def column(self, name: str) -> np.ndarray:
        columns = [getattr(part, name) for part in self.parts]
        return np.concatenate(columns) if len(columns) > 1 else columns[0]

    @cached_property
    def starts(self) -> Ints:
        return starts_of([len(part.rewards) for part in self.parts])

    @cached_property
    def is_open(self) -> Flags:
        """Whether the decision could have gone another way."""
        return self.column("surprises") > _CERTAIN

    def __len__(self) -> int:
        return int(self.starts[-1])

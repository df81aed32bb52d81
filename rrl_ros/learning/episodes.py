"""Plays episodes, and comes back to Python only for a guide or to discover features."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from rrl_ros.kernels import Floats, Ints, Words
from rrl_ros.learning.actor_critic.experience import Experience
from rrl_ros.learning.choice import Habit, appraise, choose
from rrl_ros.learning.episode_loop import Guidance, Outcomes, play_episodes
from rrl_ros.learning.observation import Task
from rrl_ros.learning.q_function import Estimator, Manner, new_options
from rrl_ros.learning.q_learning.double_q import Learner
from rrl_ros.learning.q_learning.motivation import (
    Motivation,
)
from rrl_ros.learning.q_learning.mqte import Lookahead
from rrl_ros.learning.rule_lists.ranking import Ranking
from rrl_ros.learning.rule_lists.rules import RuleList

Guide = Callable[[int, Ints, float], Floats]
"""Called before each decision with the steps left, the actions of the last decision (none at the
start of an episode) and the reward since. Gives a value for every action, to choose by.
"""


def joined(parts: Iterable[Outcomes]) -> Outcomes:
    return Outcomes(*map(np.concatenate, zip(*parts, strict=True)))


def draw_seeds(random: np.random.Generator, episodes: int) -> Words:
    return random.integers(1 << 64, size=episodes, dtype=np.uint64)


@dataclass
class Player:
    """Plays one task with a Q-function, or with the `ranking` of a rule list."""

    task: Task
    estimators: tuple[Estimator, ...]
    manner: Manner
    lookahead: Lookahead | None = None
    guide: Guide | None = None
    ranking: Ranking | None = None
    rule_list: RuleList | None = None

    def __post_init__(self) -> None:
        takes_sets = self.manner.takes_sets and self.task.simulator.takes_sets
        manner = Manner(bool(takes_sets), self.manner.idles)
        self.options = new_options(self.task.world.sight, manner, self.task.caution, self.ranking)

    def appraise(self) -> tuple[Ints, Floats, bool]:
        """The actions that look legal in the simulator's state, their Q-values, and whether a set
        of them is to be chosen.
        """
        count, is_set = appraise(self.task.world, self.estimators, self.options)
        return self.options.actions[:count], self.options.values[:count], is_set

    def choose(self, count: int, is_set: bool) -> Ints:
        """The best of the options that were last appraised."""
        size = choose(self.task.world, 0.0, 0.0, self.options, count, is_set)
        return self.options.chosen[0, :size]

    def play(
        self,
        episodes: int,
        luck: np.random.Generator | Words,
        habit: Habit = Habit(),
        *,
        horizon: int | None = None,
        experience: Experience | None = None,
        learners: tuple[Learner, ...] | None = None,
        motivation: Motivation | None = None,
        discover: Callable[[], None] = lambda: None,
    ) -> Outcomes:
        """By default it acts greedily and learns nothing. `luck` is the seeds, or draws them."""
        seeds = luck if isinstance(luck, np.ndarray) else draw_seeds(luck, episodes)
        outcomes = Outcomes(seeds, *np.zeros((3, episodes)), *np.zeros((5, episodes), np.int64))
        world, episode = self.task.world, 0
        horizon = min(horizon or world.engine.horizon, world.engine.horizon)
        size = self.task.simulator.action_count if self.guide else 0
        guidance, told = Guidance(np.zeros(size), np.zeros(2, np.int64)), np.zeros(episodes)
        while episodes > (episode := play_episodes(
            world, self.estimators, self.options, habit, horizon, outcomes, episode, guidance,
            experience, learners, self.lookahead, motivation,
        )):  # fmt: skip
            steps_left, size = guidance.pending.tolist()
            if self.guide and steps_left:
                taken = self.options.chosen[1, : size if outcomes.decisions[episode] else 0].copy()
                reward = outcomes.returns[episode] - told[episode]
                guidance.values[:] = self.guide(steps_left, taken, reward)
                told[episode] = outcomes.returns[episode]
            else:
                discover()
        self.task.simulator.check_defined()
        return outcomes

"""Divides a training run into stages of rounds of episodes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Longs
from rrl_ros.learning.observation import Task
from rrl_ros.learning.validation import LONGEST_EPISODE, shares_of

_ROUNDS, _FEWEST_ROUNDS = 84, 35
_ROUNDS_IN_A_STAGE = 12
_ROUNDS_IN_A_VALIDATION = 3
_STEPS_IN_A_ROUND = 6000
_FEWEST_EPISODES_IN_A_ROUND = 4
_AFFORDABLE = 35
"""The cost of the dearest problem that gets the full number of steps."""
_PILOT_TASKS, _PILOT_STEPS = 10, 40


class Round(NamedTuple):
    first: int
    """The number of its first episode."""
    shares: Longs
    """Its episodes on each task."""
    done: float
    """From 0 in the first round to 1 in the last."""


def falling(ends: tuple[float, float], done: float) -> float:
    return ends[0] * (ends[1] / ends[0]) ** done


@dataclass(frozen=True)
class Schedule:
    episodes: int
    rounds: int
    tasks: int
    validation_episodes: int
    continual: bool = False
    """Whether each task has all its episodes before the next, rather than all taking turns."""

    @classmethod
    def of(cls, tasks: list[Task], episodes: int | None, continual: bool = False) -> "Schedule":
        """By default a fixed amount of work: counted, not timed, so that a seed repeats exactly."""
        horizon = np.mean([min(each.world.engine.horizon, LONGEST_EPISODE) for each in tasks])
        steps = _STEPS_IN_A_ROUND * thrift(tasks)
        size = max(_FEWEST_EPISODES_IN_A_ROUND, int(steps / horizon))
        share = (episodes := episodes or size * _ROUNDS) / (size * _ROUNDS)
        # A short run has fewer rounds and smaller ones; in a long one they grow only to double.
        rounds = _ROUNDS * (math.sqrt(share) if share < 1 else max(1, share / 2))
        rounds = min(max(int(rounds), _FEWEST_ROUNDS), episodes // _FEWEST_EPISODES_IN_A_ROUND)
        rounds = max(rounds, min(2, episodes))
        # Too few, and pruning would drop every rule that they happen not to need.
        validated = _ROUNDS_IN_A_VALIDATION * max(episodes // rounds, min(size, 30))
        return cls(episodes, rounds, len(tasks), validated, continual)

    def stages(self, first: int = 0) -> Iterator[list[Round]]:
        """From the round numbered `first`."""
        for start in range(first, self.rounds, _ROUNDS_IN_A_STAGE):
            yield [*map(self._round, range(start, min(start + _ROUNDS_IN_A_STAGE, self.rounds)))]

    def _round(self, number: int) -> Round:
        first, stop = (self.episodes * each // self.rounds for each in (number, number + 1))
        shares = shares_of(first, stop, self.tasks)
        if self.continual:
            shares = np.diff(self._turns.clip(first, stop)).astype(np.int64)
        return Round(first, shares, number / max(1, self.rounds - 1))

    @property
    def _turns(self) -> Longs:
        return self.episodes * np.arange(self.tasks + 1) // self.tasks

    def has_met_all(self, episodes: int) -> bool:
        """Until then, validation would look at a task that is yet to come."""
        return not self.continual or self.tasks == 1 or episodes > self._turns[-2]


def thrift(tasks: list[Task]) -> float:
    """The share of the usual work that fits in the usual time."""
    return min(1.0, _AFFORDABLE / float(np.mean([*map(_cost, tasks[:_PILOT_TASKS])])))


def _cost(task: Task) -> float:
    """About the seconds of a full run on one core, from the actions on offer and the facts that
    concepts must be computed from. The factors were fitted to the competitions' domains.
    """
    world, random, options, changes = task.simulator, np.random.default_rng(0), [], []
    world.reset()
    world.seed(0)
    for _ in range(_PILOT_STEPS):
        state, legal = world.state, world.legal_actions(visible=True)
        world.step(random.choice(legal, min(1, len(legal))))
        options.append(len(legal))
        changes.append(np.count_nonzero(world.state != state))
        if world.terminal:
            world.reset()
    facts = len(task.world.sight.fact_nodes) * np.clip(np.mean(changes), 1, 10)
    return float(8 + np.mean(options) / 2 + facts / 160 + len(world.engine.circuit.values) / 8000)

"""Trains a policy on a set of problems, and keeps the best that it meets on the way."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

import numpy as np
from threadpoolctl import threadpool_limits

from rrl_ros.learning.episodes import Outcomes, Player
from rrl_ros.learning.natural.actor_critic import ActorCritic
from rrl_ros.learning.observation import Task
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.schedule import Round, Schedule
from rrl_ros.learning.settings import Settings
from rrl_ros.learning.td.q_learning import QLearning, ground_atoms_of
from rrl_ros.learning.validation import Validation, scores_of
from rrl_ros.learning.vocabulary import Vocabulary, infer_vocabulary
from rrl_ros.rddl.problem import Problem

Progress = Callable[[int, int, float], None]
"""Told the episodes played so far, their number in all, and their latest mean return."""
_ROUNDS_BETWEEN_VALIDATIONS = 4
_EPISODES = {"td": 3000}


class Trainer(Protocol):
    wanders: bool
    memory: dict[str, np.ndarray]
    """All that a stage needs of those before it, beside the policy. It is restored in place."""

    @property
    def players(self) -> list[Player]: ...

    def policy(self) -> Policy: ...

    def stage(self, rounds: Sequence[Round], random: np.random.Generator) -> Iterator[Outcomes]: ...

    def finish(
        self, best: Policy, validation: Validation, random: np.random.Generator
    ) -> Policy: ...


class Point(NamedTuple):
    """Of the learning curve: one round."""

    episodes: int
    steps: int
    mean_return: float
    validation_return: float
    """NaN where there was no validation."""


@dataclass
class Trained:
    """A finished run, or one that stands between two stages."""

    policy: Policy
    """The best so far."""
    score: float = -np.inf
    curve: list[Point] = field(default_factory=list)
    latest: Policy | None = None
    memory: dict[str, np.ndarray] = field(default_factory=dict, compare=False)

    @property
    def episodes(self) -> int:
        return self.curve[-1].episodes if self.curve else 0

    @property
    def steps(self) -> int:
        return self.curve[-1].steps if self.curve else 0

    def note(self, outcomes: Outcomes, validation_return: float) -> None:
        played = self.episodes + len(outcomes.returns), self.steps + int(outcomes.steps.sum())
        self.curve.append(Point(*played, float(outcomes.returns.mean()), validation_return))


def train(
    problems: list[Problem],
    settings: Settings | None = None,
    *,
    hidden: Collection[str] = (),
    seed: int = 0,
    start: Policy | None = None,
    resume: Trained | None = None,
    inferred: Callable[[Vocabulary], None] = lambda vocabulary: None,
    progress: Progress = lambda played, episodes, mean_return: None,
    checkpoint: Callable[[Trained], None] = lambda run: None,
) -> Trained:
    """`checkpoint` is called between stages. What it is given can be passed as `resume`, with the
    same other arguments, and then the result is that of a run that was never stopped.
    """
    settings = settings or Settings()
    tasks = _tasks(problems, settings, hidden, start)
    inferred(tasks[0].vocabulary)
    latest = resume.latest if resume else None
    trainer: Trainer = (
        QLearning(tasks, settings.td, start, latest)
        if settings.learner == "td"
        else ActorCritic(tasks, settings.natural, start, latest)
    )
    schedule = Schedule.of(tasks, settings.episodes or _EPISODES.get(settings.learner))
    size = settings.validation_episodes
    size = schedule.validation_episodes if size is None else size
    validation = Validation(size, seed, trainer.wanders)
    run = replace(resume, curve=[*resume.curve]) if resume else Trained(trainer.policy())
    for name, saved in run.memory.items():
        trainer.memory[name][...] = saved
    # Its matrices are small, and the sums of several threads do not repeat exactly.
    with threadpool_limits(1):
        if start and not resume and validation.episodes:
            _validate(run, trainer, validation)
        for rounds in schedule.stages(len(run.curve)):
            for outcomes in trainer.stage(rounds, np.random.default_rng([seed, 1, len(run.curve)])):
                rounds_left = schedule.rounds - 1 - len(run.curve)
                is_due = validation.episodes and rounds_left % _ROUNDS_BETWEEN_VALIDATIONS == 0
                run.note(outcomes, _validate(run, trainer, validation) if is_due else np.nan)
                progress(run.episodes, schedule.episodes, run.curve[-1].mean_return)
            if not validation.episodes:
                run.policy = trainer.policy()
            checkpoint(replace(run, latest=trainer.policy(), memory=trainer.memory))
        if validation.episodes:
            run.policy = trainer.finish(run.policy, validation, np.random.default_rng([seed, 2]))
    return replace(run, latest=None, memory={})


def _tasks(
    problems: list[Problem], settings: Settings, hidden: Collection[str], start: Policy | None
) -> list[Task]:
    if start:
        start.vocabulary.check_domain(problems[0].domain)
        hidden = {*hidden, *(e for e in start.vocabulary.hidden if e in problems[0].domain.fluents)}
    vocabulary = infer_vocabulary(problems, hidden, settings.knowledge)
    if settings.learner == "td" and settings.td.approximation != "first_order":
        vocabulary = replace(vocabulary, atoms=ground_atoms_of(problems[0]))
    return [Task(each, vocabulary) for each in problems]


def _validate(run: Trained, trainer: Trainer, validation: Validation) -> float:
    parts = validation.play(trainer.players)
    if (score := float(scores_of(parts).mean())) >= run.score:
        run.policy, run.score = trainer.policy(), score
    return float(parts[0].returns.mean())

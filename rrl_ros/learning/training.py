"""Trains a policy on a set of problems, and keeps the best that it meets on the way."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

import numpy as np
from threadpoolctl import threadpool_limits

from rrl_ros.errors import InputError
from rrl_ros.learning.actor_critic.trainer import ActorCritic
from rrl_ros.learning.base_features import ground_atoms_of
from rrl_ros.learning.dead_ends.situations import Situation
from rrl_ros.learning.dead_ends.watch import Watch
from rrl_ros.learning.episodes import Outcomes, Player
from rrl_ros.learning.observation import Task
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.q_learning.trainer import QLearning
from rrl_ros.learning.schedule import Round, Schedule
from rrl_ros.learning.search.imagination import in_model
from rrl_ros.learning.search.sandbox import blinded
from rrl_ros.learning.settings import Settings
from rrl_ros.learning.timed.framing import predict
from rrl_ros.learning.validation import Validation, is_level, scores_of
from rrl_ros.learning.vocabulary import Vocabulary, infer_vocabulary
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Domain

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
    dead_ends: int = 0
    """The episodes so far that ended in one."""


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

    @property
    def dead_ends(self) -> int:
        return self.curve[-1].dead_ends if self.curve else 0

    def note(self, outcomes: Outcomes, validation_return: float) -> None:
        played = self.episodes + len(outcomes.returns), self.steps + int(outcomes.steps.sum())
        lost = self.dead_ends + int(outcomes.dead_ends.sum())
        self.curve.append(Point(*played, float(outcomes.returns.mean()), validation_return, lost))


def train(
    problems: list[Problem],
    settings: Settings | None = None,
    *,
    hidden: Collection[str] = (),
    seed: int = 0,
    start: Policy | None = None,
    model: Domain | None = None,
    resume: Trained | None = None,
    inferred: Callable[[Vocabulary], None] = lambda vocabulary: None,
    progress: Progress = lambda played, episodes, mean_return: None,
    checkpoint: Callable[[Trained], None] = lambda run: None,
) -> Trained:
    """`checkpoint` is called between stages. What it is given can be passed as `resume`, with the
    same other arguments, and then the result is that of a run that was never stopped.

    MBFS and Dyna go by `model`, or else by the problems' own domain.
    """
    settings = settings or Settings()
    tasks = _tasks(problems, settings, hidden, start)
    inferred(tasks[0].vocabulary)
    models = [in_model(model, each) if model else each for each in problems]
    imagined = [*map(_imagined, models, tasks)] if settings.td.dyna else []
    watch = Watch(tasks + imagined, settings.dead_ends, start)
    start = start if settings.carry == "all" else None
    latest = resume.latest if resume else None
    trainer: Trainer = (
        QLearning(tasks, settings.td, start, latest, models, imagined)
        if settings.learner == "td"
        else ActorCritic(tasks, settings.natural, start, latest)
    )
    memory = trainer.memory | watch.memory

    def policy() -> Policy:
        return replace(trainer.policy(), dead_ends=watch.situations)

    def validate() -> float:
        parts = validation.play(trainer.players)
        if (score := float(scores_of(parts).mean())) >= run.score:
            run.policy, run.score = policy(), score
        return float(parts[0].returns.mean())

    episodes = settings.episodes or _EPISODES.get(settings.learner)
    schedule = Schedule.of(tasks, episodes, settings.continual)
    size = settings.validation_episodes
    size = schedule.validation_episodes if size is None else size
    validation = Validation(size, seed, trainer.wanders)
    run = replace(resume, curve=[*resume.curve]) if resume else Trained(policy())
    for name, saved in run.memory.items():
        memory[name][...] = saved
    # Its matrices are small, and the sums of several threads do not repeat exactly.
    with threadpool_limits(1):
        watch.revise()
        if start and not resume and validation.episodes and schedule.has_met_all(0):
            validate()
        for rounds in schedule.stages(len(run.curve)):
            random = np.random.default_rng([seed, 1, len(run.curve)])
            for outcomes in watch.over(trainer.stage(rounds, random)):
                rounds_left = schedule.rounds - 1 - len(run.curve)
                is_due = validation.episodes and rounds_left % _ROUNDS_BETWEEN_VALIDATIONS == 0
                is_due = is_due and schedule.has_met_all(run.episodes + len(outcomes.returns))
                run.note(outcomes, validate() if is_due else np.nan)
                progress(run.episodes, schedule.episodes, run.curve[-1].mean_return)
            if run.score == -np.inf:
                run.policy = policy()
            checkpoint(replace(run, latest=policy(), memory=memory))
        if validation.episodes:
            watch.impose(situations := _best_situations(run.policy, watch, tasks, validation))
            finished = trainer.finish(run.policy, validation, np.random.default_rng([seed, 2]))
            run.policy = replace(finished, dead_ends=situations)
    return replace(run, latest=None, memory={})


def _tasks(
    problems: list[Problem], settings: Settings, hidden: Collection[str], start: Policy | None
) -> list[Task]:
    if start:
        start.vocabulary.check_domain(problems[0].domain)
        hidden = {*hidden, *start.vocabulary.hidden_in(problems[0].domain)}
    elif settings.carry != "all":
        raise InputError(f"`carry: {settings.carry}` needs a policy to start from: give --init")
    vocabulary = infer_vocabulary(problems, hidden, settings.knowledge)
    is_ground = settings.learner == "td" and settings.td.approximation != "first_order"
    if is_ground or (settings.dead_ends and not settings.dead_ends.first_order):
        vocabulary = replace(vocabulary, atoms=ground_atoms_of(problems[0]))
    return [Task(each, vocabulary, timing=settings.timing) for each in problems]


def _imagined(model: Problem, real: Task) -> Task:
    """Hidden facts have their defaults there, whatever the instance says. The advice is the real
    domain's: the model's may withhold an action that will be on offer, whose worth is then unknown.
    """
    vocabulary, shared = real.vocabulary, model.domain.fluents.keys()
    advice = vocabulary.advice_in(real.problem)
    advice = [each for each in advice if all(atom.name in shared for atom in each.atoms())]
    blind = blinded(model, vocabulary.hidden)
    domain = replace(blind.domain, fluents=model.domain.fluents)
    task = Task(Problem(domain, blind.instance), vocabulary, advice=advice, timing=real.timing)
    predict(task.world.clock)
    return task


def _best_situations(
    best: Policy, watch: Watch, tasks: list[Task], validation: Validation
) -> tuple[Situation, ...]:
    """The latest, unless the policy clearly does better with its own or with fewer."""
    if len(choices := watch.alternatives(best.dead_ends)) == 1:
        return choices[0]
    # A random walk goes further where more is forbidden, and leaves less to gain.
    validation = replace(validation, wanders=False)
    policies = (replace(best, dead_ends=each) for each in choices)
    scores = [
        validation.scores([each.player(task.problem, timing=task.timing) for task in tasks])
        for each in policies
    ]
    top = max(scores, key=np.mean)
    return next(each for each, own in zip(choices, scores, strict=True) if is_level(own, top, 1))

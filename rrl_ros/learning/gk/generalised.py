"""Ng Algorithm 11. Each round plays real episodes and learns the model again. Once the model stops
changing, Dyna trains a policy in it, and that policy's real episodes put it to the test.
"""

from collections.abc import Callable, Collection, Iterator
from functools import partial

import numpy as np

from rrl_ros.learning.episode_loop import progress_in
from rrl_ros.learning.gk.field import Episode, Field
from rrl_ros.learning.gk.imagination import Dyna, Imagination
from rrl_ros.learning.observation import Task
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.search.settings import bounded
from rrl_ros.learning.settings import DeadEnds, Settings
from rrl_ros.learning.training import Point, Progress, Trained, train
from rrl_ros.learning.vocabulary import infer_vocabulary
from rrl_ros.models.exploration import Visits
from rrl_ros.models.learner import learn_domain
from rrl_ros.models.selection import most_varied
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Domain

_MOST_EPISODES, _CALM = 1000, 2
"""By default it stops sooner, when this many rounds with the policy hold no surprise."""
_FIRST_ROUND, _GROWTH = 24, 0.4
_PATIENCE = 2
"""The rounds for which a changing model puts off training."""


def train_generalised(
    problems: list[Problem],
    settings: Settings | None = None,
    *,
    hidden: Collection[str] = (),
    seed: int = 0,
    start: Policy | None = None,
    known: Domain | None = None,
    dyna: Dyna | None = None,
    progress: Progress = lambda played, episodes, mean_return: None,
    adopted: Callable[[Policy, int], None] = lambda policy, episodes: None,
) -> tuple[Trained, Domain]:
    """The problems are black boxes, unless their model is `known`. Only real episodes are counted.

    `adopted` is told each new policy, and the episodes that it took.
    """
    settings, random = settings or Settings(), np.random.default_rng([seed, 4])
    hidden = {*hidden, *(start.vocabulary.hidden_in(problems[0].domain) if start else ())}
    dyna, budget = dyna or partial(train, hidden=hidden), settings.episodes or _MOST_EPISODES
    visits, search = Visits(), bounded(None, settings.gk.search_rollouts)
    fields = [Field(number, each, hidden, visits, random) for number, each in enumerate(problems)]
    if start:
        for field in fields:
            field.heed(start)
            if settings.carry == "all":
                field.agent = start.agent_for(field.history.problem, seed)
    played, stops, waited, calm = list[Episode](), list[int](), 0, 0
    model: Imagination | None = None
    best: tuple[Policy, Imagination] | None = None
    for stop in _round_ends(budget, len(fields)):
        fresh = [fields[each % len(fields)].play() for each in range(len(played), stop)]
        played, stops = played + fresh, [*stops, stop]
        progress(stop, budget, float(np.mean([each.earned for each in fresh])))
        previous, model = model, Imagination(known or _learned(fields, settings), problems)
        for field, simulator in zip(fields, model.simulators, strict=True):
            field.model = simulator
        is_stable = bool(known or (previous and not previous.is_outdone_by(model, fresh)))
        if best and not _is_outdated(*best, model, played):
            calm = calm + 1 if is_stable else 0
            if calm == _CALM and not settings.episodes:
                break
            continue
        waited += bool(known or _has_prospects(played))
        if stop == budget or waited > (0 if is_stable else _PATIENCE):
            run = dyna(model.problems, _for_dyna(settings), seed=seed + len(stops), start=start)
            policy = max([model.own(run.policy), *(best or ())[:1]], key=model.worth)
            best, waited, calm = (policy, model), 0, 0
            adopted(policy, stop)
            for field, problem in zip(fields, model.problems, strict=True):
                field.agent = policy.agent_for(problem, seed, search)
                field.heed(policy)
    assert best and model
    judge = infer_vocabulary(problems, hidden)  # for the curve alone, now that learning is over
    tasks = [Task(each, judge) for each in problems]
    return Trained(best[0], curve=[*_curve(played, stops, tasks)]), model.domain


def _for_dyna(settings: Settings) -> Settings:
    dead_ends = settings.dead_ends or (DeadEnds() if settings.gk.dead_ends else None)
    changes = {"episodes": settings.gk.imagined_episodes, "dead_ends": dead_ends}
    return settings.model_copy(update=changes)


def _round_ends(budget: int, fields: int) -> Iterator[int]:
    stop = 0
    while stop < budget:
        stop += max(min(_FIRST_ROUND, budget // 4 + 1), fields, int(_GROWTH * stop))
        yield (stop := budget if stop > 0.9 * budget else stop)


def _learned(fields: list[Field], settings: Settings) -> Domain:
    return learn_domain(most_varied([each.history for each in fields], settings.gk.transitions))


def _has_prospects(played: list[Episode]) -> bool:
    """Whether anything has been seen that beats doing nothing. Until then a policy would rest."""
    steps = [each for episode in played for each in episode.steps]
    idle = np.median([each.reward for each in steps if not len(each.actions)] or [-np.inf])
    return any(each.terminal or each.reward > idle for each in steps)


def _is_outdated(
    policy: Policy, basis: Imagination, model: Imagination, played: list[Episode]
) -> bool:
    """Whether the model that it was trained in differs from the latest in a way that matters."""
    return basis.domain != model.domain and (
        basis.is_outdone_by(model, played)
        or model.worth(policy).is_clearly_below(basis.worth(policy))
    )


def _curve(played: list[Episode], stops: list[int], tasks: list[Task]) -> Iterator[Point]:
    steps = lost = 0
    for first, stop in zip([0, *stops], stops, strict=False):
        for episode in (own := played[first:stop]):
            steps += len(episode.steps)
            for last in episode.steps[-1:]:
                tasks[episode.instance].simulator.state = last.next_state
                lost += int(progress_in(tasks[episode.instance].world)[1])
        greedy = np.mean([each.earned for each in own if each.is_greedy] or [np.nan])
        yield Point(stop, steps, float(np.mean([e.earned for e in own])), float(greedy), lost)

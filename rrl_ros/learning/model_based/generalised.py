"""Ng Algorithm 11. Each round plays real episodes and learns the model again. Once the model stops
changing, Dyna trains a policy in it, and that policy's real episodes put it to the test.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from rrl_ros.learning.episode_loop import progress_in
from rrl_ros.learning.inference.goals import infer_goals
from rrl_ros.learning.model_based.field import Episode, Field
from rrl_ros.learning.model_based.imagination import Dyna, Imagination
from rrl_ros.learning.observation import Task
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.search.settings import bounded
from rrl_ros.learning.settings import DeadEnds, Settings
from rrl_ros.learning.training import Point, Trained, train
from rrl_ros.learning.vocabulary import infer_vocabulary
from rrl_ros.model_learning.exploration import Visits
from rrl_ros.model_learning.learner import learn_domain
from rrl_ros.model_learning.selection import most_varied
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Domain

_MOST_EPISODES, _CALM = 1000, 2
"""By default it stops sooner, when this many rounds with the policy hold no surprise."""
_FIRST_ROUND, _GROWTH = 24, 0.4
_PATIENCE = 2
"""The rounds for which a changing model puts off training."""
_ENOUGH_TO_REPLACE = 2 * _FIRST_ROUND
"""A model from fewer episodes is no reason to give up the policy that a run started from."""
_OFTEN = 0.05


@dataclass
class Generalised:
    """The problems are black boxes, unless their model is `known`."""

    problems: list[Problem]
    settings: Settings
    hidden: Collection[str] = ()
    seed: int = 0
    start: Policy | None = None
    known: Domain | None = None
    dyna: Dyna | None = None
    say: Callable[[str], None] = lambda text: None

    def __post_init__(self) -> None:
        start, domain = self.start, self.problems[0].domain
        self.hidden = {*self.hidden, *(start.vocabulary.hidden_in(domain) if start else ())}
        self.model = Imagination(self.known, self.problems) if self.known else None
        self.policies: list[tuple[Policy, int]] = []
        """Each that was adopted, with the real episodes that it took."""
        visits, random = Visits(), np.random.default_rng([self.seed, 4])
        self._fields = [Field(*e, self.hidden, visits, random) for e in enumerate(self.problems)]
        self._given = start if self.settings.carry == "all" else None
        if start:
            for field in self._fields:
                field.adopt(start, field.history.problem, self.seed, plays=bool(self._given))
        self._played: list[Episode] = []
        self._basis: Imagination | None = None

    def train(self) -> Trained:
        """Only real episodes are counted."""
        budget, stops, waited, calm = self.settings.episodes or _MOST_EPISODES, [0], 0, 0
        for stop in _round_ends(budget, len(self._fields)):
            is_stable, stops = self._play_round(stop), [*stops, stop]
            if self._basis and not self._is_outdated(self._basis):
                calm = calm + 1 if is_stable else 0
                if calm == _CALM and not self.settings.episodes:
                    break
                continue
            is_promising = bool(self.known) or _has_prospects(self._played)
            is_informed = bool(self.known) or (is_promising and stop >= _ENOUGH_TO_REPLACE)
            waited += is_promising
            is_due = stop == budget or waited > (0 if is_stable else _PATIENCE)
            if is_due and (is_informed or not self._given):
                self._train_in_model(self.seed + len(stops))
                waited = calm = 0
        self._warn()
        policy = self.policies[-1][0] if self.policies else self._given
        assert policy
        return Trained(policy, curve=[*self._curve(stops)])

    def _play_round(self, stop: int) -> bool:
        """Says whether the model that it had before was about as good as the new one."""
        fields, previous = self._fields, self.model
        fresh = [fields[each % len(fields)].play() for each in range(len(self._played), stop)]
        self._played += fresh
        self.say(f"{stop:,} real episodes; return {np.mean([e.earned for e in fresh]):.1f}")
        if not (self.known and self.model):
            histories = most_varied([each.history for each in fields], self.settings.gk.transitions)
            self.model = Imagination(learn_domain(histories), self.problems)
        for field, simulator in zip(fields, self.model.simulators, strict=True):
            field.model = simulator
        return bool(self.known or (previous and not previous.is_outdone_by(self.model, fresh)))

    def _is_outdated(self, basis: Imagination) -> bool:
        """Whether the policy's model differs from the latest in a way that matters."""
        assert self.model
        policy = self.policies[-1][0]
        return basis.domain != self.model.domain and (
            basis.is_outdone_by(self.model, self._played)
            or self.model.worth(policy).is_clearly_below(basis.worth(policy))
        )

    def _train_in_model(self, seed: int) -> None:
        model, own = self.model, self.settings.gk
        assert model
        dead_ends = self.settings.dead_ends or (DeadEnds() if own.dead_ends else None)
        timing, given_goals = self.settings.timing, self.settings.knowledge.goals
        if timing and not (given_goals or infer_goals(model.problems)[0]):  # not in this model yet
            timing = timing.model_copy(update={"deadlines": ()})
        changes = {"episodes": own.imagined_episodes, "dead_ends": dead_ends, "timing": timing}
        dyna = self.dyna or partial(train, hidden=self.hidden)
        run = dyna(
            model.problems, self.settings.model_copy(update=changes), seed=seed, start=self.start
        )
        policy = max([model.own(run.policy), *(e for e, _ in self.policies[-1:])], key=model.worth)
        self.policies.append((policy, len(self._played)))
        self._basis = model
        for field, problem in zip(self._fields, model.problems, strict=True):
            field.adopt(policy, problem, self.seed, search=bounded(None, own.search_rollouts))

    def _warn(self) -> None:
        assert self.model
        steps = sum(len(each.steps) for each in self._played)
        if (wrong := self.model.mistakes(self._played)) > _OFTEN * steps:
            self.say(f"The model is wrong about {wrong / steps:.0%} of the real steps.")
        if not self.policies:
            self.say(
                "The real episodes showed too little to improve on the given policy. It stays."
            )
        elif not (self.known or _has_prospects(self._played)):
            self.say("No real step earned more than doing nothing. Try more episodes, or lq.")

    def _curve(self, stops: list[int]) -> Iterator[Point]:
        """Now that learning is over, the real domain says which episodes were lost."""
        judge, steps, lost = infer_vocabulary(self.problems, self.hidden), 0, 0
        tasks = [Task(each, judge) for each in self.problems]
        for first, stop in pairwise(stops):
            for episode in (own := self._played[first:stop]):
                steps += len(episode.steps)
                for last in episode.steps[-1:]:
                    tasks[episode.instance].simulator.state = last.next_state
                    lost += int(progress_in(tasks[episode.instance].world)[1])
            greedy = np.mean([each.earned for each in own if each.is_greedy] or [np.nan])
            yield Point(stop, steps, float(np.mean([e.earned for e in own])), float(greedy), lost)


def _round_ends(budget: int, fields: int) -> Iterator[int]:
    stop = 0
    while stop < budget:
        stop += max(min(_FIRST_ROUND, budget // 4 + 1), fields, int(_GROWTH * stop))
        yield (stop := budget if stop > 0.9 * budget else stop)


def _has_prospects(played: list[Episode]) -> bool:
    """Whether anything has been seen that beats doing nothing. Until then a policy would rest."""
    steps = [each for episode in played for each in episode.steps]
    idle = np.median([each.reward for each in steps if not len(each.actions)] or [-np.inf])
    return any(each.terminal or each.reward > idle for each in steps)

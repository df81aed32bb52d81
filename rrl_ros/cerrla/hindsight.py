"""Finds promising rules by the decisions within episodes, where the thesis has only their sums.

A list plays, now and then at random. Each decision is credited with how much better things then
went than expected. A rule is promising if the decisions that it would have made have the credit.
"""

from collections.abc import Iterator

import numpy as np

from rrl_ros.cerrla.arena import Moment, Scene
from rrl_ros.cerrla.conditions import as_rule
from rrl_ros.cerrla.hints import Hint, Survey, grow
from rrl_ros.cerrla.observer import Observer
from rrl_ros.cerrla.races import Drafts
from rrl_ros.kernels import Floats, Longs
from rrl_ros.learning.episodes import draw_seeds

_GAMMA, _TRACE_DECAY = 0.9, 0.7
_CRITIC_FEATURES = 48
"""For each action."""
_RIDGE = 3.0
_LEAST_PROMISE, _ALTERNATIVES = 1.5, 2
_MOST_CELLS = 100_000_000
"""Options times conditions, at a byte each."""


class Record:
    """By decision."""

    def __init__(
        self, observer: Observer, drafts: Drafts, epsilon: float, random: np.random.Generator
    ) -> None:
        self._epsilon, self._options = epsilon, 0
        self._observer, self._rules, self._random = observer, [*map(as_rule, drafts)], random
        self._drafts, self.moments = drafts, list[Moment]()
        self._chances: list[Floats] = []
        self._taken: list[int] = []
        self._rewards: list[float] = []
        self._times: list[int] = []

    def play(self) -> None:
        """One more episode."""
        first, seeds = len(self.moments), draw_seeds(self._random, 1)
        total = self._observer.arena.play(self._rules, seeds, self._choose).returns[0]
        if rewards := [each.reward for each in self.moments[first:]]:
            self._rewards += [*rewards[1:], total - sum(rewards)]
            self._times += range(len(rewards))

    def _choose(self, moment: Moment) -> int:
        favoured = moment.favoured
        chances = favoured * ((1 - self._epsilon) / favoured.sum()) + self._epsilon / len(favoured)
        self.moments.append(moment)
        self._options += len(favoured)
        self._chances.append(chances)
        self._taken.append(int(chances.cumsum()[:-1].searchsorted(self._random.random())))
        return self._taken[-1]

    @property
    def is_full(self) -> bool:
        widest = max(len(each.conditions) for each in self._observer.actions.values())
        return self._options * widest > _MOST_CELLS

    def hints(self) -> Iterator[list[Hint]]:
        """Groups of alternatives, the best first. No two groups are about the same decision."""
        decisions = np.repeat(np.arange(len(self.moments)), [len(e.options) for e in self.moments])
        places, surveys = np.array([e.rule for e in self.moments])[decisions], [*self._surveys()]
        leads = self._leads(self._credit(surveys, decisions), decisions)
        while True:
            grown = (each for own in surveys for each in grow(own, leads, places, self._drafts))
            found = [each for each in grown if each[0].promise > _LEAST_PROMISE]
            if not found:
                return
            found.sort(key=lambda each: -each[0].promise)
            best, options = found[0]
            alternatives = [each for each, _ in found if each.draft.action == best.draft.action]
            yield alternatives[:_ALTERNATIVES]
            leads[np.isin(decisions, decisions[options[places[options] >= best.place]]), 0] = 0

    def _leads(self, credit: Floats, decisions: Longs) -> Floats:
        """For each option, an unbiased guess at its lead over what the rules favour, and the
        variance of that.
        """
        favoured = np.concatenate([each.favoured for each in self.moments])
        chances, taken = np.concatenate(self._chances), np.zeros(len(favoured))
        taken[np.searchsorted(decisions, range(len(credit))) + self._taken] = 1
        obeyed = np.bincount(decisions, favoured * taken)[decisions]
        obedience = np.bincount(decisions, favoured * chances)[decisions]
        leads = credit[decisions] * (taken / chances - obeyed / obedience)
        expected = credit.var() * np.abs(1 / chances - favoured / obedience)
        return np.column_stack((leads, (leads**2 + expected) / 2))

    def _surveys(self) -> Iterator[Survey]:
        arena, blocks = self._observer.arena, np.concatenate([e.blocks for e in self.moments])
        for block, name in enumerate(arena.vocabulary.blocks):
            if (known := self._observer.actions.get(name)) and block in blocks:
                conditions = [frozenset(), *known.conditions, *known.beside(self._drafts)]
                scenes = (Scene(e.state, e.options[e.blocks == block]) for e in self.moments)
                holds = arena.survey(name, conditions, [e for e in scenes if len(e.bindings)])
                yield Survey(known, conditions, np.flatnonzero(blocks == block), holds.T.copy())

    def _credit(self, surveys: list[Survey], decisions: Longs) -> Floats:
        """Generalised advantages, under a critic that is linear in what holds for some option."""
        times, rewards = np.array(self._times), np.array(self._rewards)
        goes_on = np.append(times[1:] > 0, False)
        # Where all reward comes at the end, it says nothing of when it was earned.
        gamma, decay = (_GAMMA, _TRACE_DECAY) if rewards[goes_on].any() else (1.0, 1.0)
        columns = [np.ones(len(times)), times / (1 + times.max()), (times / (1 + times.max())) ** 4]
        for _, _, options, holds in surveys:
            own, starts = np.unique(decisions[options], return_index=True)
            columns.append(np.zeros((len(times), min(_CRITIC_FEATURES, holds.shape[1]))))
            columns[-1][own] = np.logical_or.reduceat(holds[:, :_CRITIC_FEATURES], starts)
        features = np.column_stack(columns)
        gram = features.T @ features + _RIDGE * np.eye(features.shape[1])
        values = features @ np.linalg.solve(gram, features.T @ _ahead(rewards, gamma * goes_on))
        surprises = rewards + gamma * goes_on * np.roll(values, -1) - values
        return _ahead(surprises, gamma * decay * goes_on)


def _ahead(terms: Floats, discounts: Floats) -> Floats:
    sums, total = np.zeros(len(terms)), 0.0
    for step in reversed(range(len(terms))):
        sums[step] = total = terms[step] + discounts[step] * total
    return sums

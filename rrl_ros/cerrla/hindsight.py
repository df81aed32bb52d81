"""Finds promising rules by the decisions within episodes, where the thesis has only their sums.

A list plays, now and then at random. Each decision is credited with how much better things then
went than expected. A rule is promising if the decisions that it would have made have the credit.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rrl_ros.cerrla.arena import Moment, Scene
from rrl_ros.cerrla.conditions import Draft, as_rule, cost_of
from rrl_ros.cerrla.observations import Observations
from rrl_ros.cerrla.observer import Observer
from rrl_ros.cerrla.races import Drafts
from rrl_ros.kernels import Flags, Floats, Longs, kernel
from rrl_ros.learning.episodes import draw_seeds

_GAMMA, _TRACE_DECAY = 0.9, 0.7
_CRITIC_FEATURES = 48
"""For each action."""
_RIDGE = 3.0
_BEAM, _DEPTH, _ALTERNATIVES = 4, 3, 2
_PRICE = 0.45
"""What a literal costs, in standard errors. In a chain more, as there are more to get lucky."""
_LEAST_PROMISE = 1.5


class Hint(NamedTuple):
    promise: float
    """In standard errors."""
    place: int
    draft: Draft


class Record:
    """By decision."""

    def __init__(
        self, observer: Observer, drafts: Drafts, epsilon: float, random: np.random.Generator
    ) -> None:
        self._epsilon = epsilon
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
        self._chances.append(chances)
        self._taken.append(int(chances.cumsum()[:-1].searchsorted(self._random.random())))
        return self._taken[-1]

    def hints(self) -> Iterator[list[Hint]]:
        """Groups of alternatives, the best first. No two groups are about the same decision."""
        decisions = np.repeat(np.arange(len(self.moments)), [len(e.options) for e in self.moments])
        surveys = [*self._surveys(np.concatenate([each.blocks for each in self.moments]))]
        weights = self._leads(
            self._credit([(decisions[rows], holds) for _, rows, holds in surveys]), decisions
        )
        places = np.array([each.rule for each in self.moments])[decisions]
        while True:
            found = [
                (hint, rows[own])
                for known, rows, holds in surveys
                for hint, own in _grow(known, holds, weights[rows], places[rows], self._drafts)
                if hint.promise > _LEAST_PROMISE
            ]
            if not found:
                return
            found.sort(key=lambda each: -each[0].promise)
            best, rows = found[0]
            yield [each for each, _ in found if each.draft.action == best.draft.action][
                :_ALTERNATIVES
            ]
            weights[np.isin(decisions, decisions[rows[places[rows] >= best.place]]), 0] = 0

    def _leads(self, credit: Floats, decisions: Longs) -> Floats:
        """For each option, an unbiased guess at its lead over what the rules favour, and the
        variance of that.
        """
        chances, favoured = (
            np.concatenate(self._chances),
            np.concatenate([e.favoured for e in self.moments]),
        )
        taken = np.zeros(len(chances))
        taken[np.searchsorted(decisions, range(len(credit))) + self._taken] = 1
        obeyed, obedience = (
            np.bincount(decisions, favoured * e)[decisions] for e in (taken, chances)
        )
        leads = credit[decisions] * (taken / chances - obeyed / obedience)
        expected = credit.var() * np.abs(1 / chances - favoured / obedience)
        return np.column_stack((leads, (leads**2 + expected) / 2))

    def _surveys(self, blocks: Longs) -> Iterator[tuple[Observations, Longs, Flags]]:
        """For each action: its options in all decisions, and by those, which conditions hold."""
        arena = self._observer.arena
        for block, name in enumerate(arena.vocabulary.blocks):
            if (known := self._observer.actions.get(name)) and block in blocks:
                scenes = (Scene(e.state, e.options[e.blocks == block]) for e in self.moments)
                holds = arena.survey(
                    name,
                    [frozenset(), *known.conditions, *known.beside(self._drafts)],
                    [e for e in scenes if len(e.bindings)],
                )
                yield known, np.flatnonzero(blocks == block), np.ascontiguousarray(holds.T)

    def _credit(self, surveys: list[tuple[Longs, Flags]]) -> Floats:
        """Generalised advantages, under a critic that is linear in what holds for some option."""
        times, rewards = np.array(self._times), np.array(self._rewards)
        goes_on = np.append(times[1:] > 0, False)
        # Where all reward comes at the end, it says nothing of when it was earned.
        gamma, decay = (_GAMMA, _TRACE_DECAY) if rewards[goes_on].any() else (1.0, 1.0)
        columns = [np.ones(len(times)), times / (1 + times.max()), (times / (1 + times.max())) ** 4]
        for decisions, holds in surveys:
            own, starts = np.unique(decisions, return_index=True)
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


def _grow(
    known: Observations, holds: Flags, weights: Floats, places: Longs, drafts: Drafts
) -> Iterator[tuple[Hint, Longs]]:
    """A beam search from the bare action and from its rules. Each hint comes with its rows."""
    conditions = [frozenset(), *known.conditions, *known.beside(drafts)]
    columns = {each: column for column, each in enumerate(conditions)}
    costs = np.array([cost_of(each)[0] ** 1.5 for each in conditions])
    roots = dict.fromkeys([Draft(known.action), *(e for e in drafts if e.action == known.action)])
    beam = [
        (e, np.flatnonzero(holds[:, [columns[c] for c in e.conditions]].all(axis=1))) for e in roots
    ]
    met = set()
    for _ in range(_DEPTH):
        found = []
        for draft, rows in beam:
            _add_up(
                holds, weights, places, rows, sums := np.zeros((len(drafts) + 1, 2, len(costs)))
            )
            # A rule has a say where none before it holds. Of equal places it takes the last.
            lead, variance = sums[::-1].cumsum(axis=0).swapaxes(0, 1)
            promises = lead / np.sqrt(variance + 1e-12) - _PRICE * (
                sum(cost_of(e)[0] ** 1.5 for e in draft.conditions) + costs
            )
            best, where = promises.max(axis=0), len(drafts) - promises.argmax(axis=0)
            for column in np.argsort(-best)[: 2 * _BEAM].tolist():
                child = known.simplified(draft.conditions | {conditions[column]} - {frozenset()})
                if child and best[column] >= best[0]:
                    found.append(
                        (Hint(best[column], where[column], child), rows[holds[rows, column]])
                    )
        beam = []
        for hint, rows in sorted(found, key=lambda each: -each[0].promise):
            if len(beam) < _BEAM and (meaning := known.meaning(hint.draft)) not in met:
                met.add(meaning)
                beam.append((hint.draft, rows))
                yield hint, rows


@kernel
def _add_up(holds: Flags, weights: Floats, places: Longs, rows: Longs, sums: Floats) -> None:
    """By the rule that decided, the weights of the rows in which each condition holds."""
    for row in rows:
        for kind in range(2):
            own, weight = sums[places[row], kind], weights[row, kind]
            for column in range(len(own)):
                own[column] += weight * holds[row, column]

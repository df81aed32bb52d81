"""Picks the steps that a model has most to learn from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Longs
from rrl_ros.model_learning.history import History
from rrl_ros.model_learning.situations import Situations
from rrl_ros.rddl.engine import NOOP


class _Traits(NamedTuple):
    history: int
    step: int
    fluent: int
    situation: int
    outcome: int


def most_varied(histories: Sequence[History], each_action: int) -> list[History]:
    """At most that many for each action, and for doing nothing.

    Half are spread over the action's situations, with more for those that can have a rare outcome,
    and half are where some object is in a rare one. A step's own outcome plays no part in that,
    or it would bias the chances.
    """
    traits, objects = list[_Traits](), list[set[int]]()
    for number, history in enumerate(histories):
        situations, fluents = Situations(history), ["noop", *history.problem.domain.fluents]
        for place, step in enumerate(history.steps):
            action = step.actions[place % len(step.actions)] if len(step.actions) else NOOP
            (situation,) = situations.of_actions(step.state, np.array([action], np.int32))
            fluent = fluents.index(history.names.actions[action].name)
            traits.append(_Traits(number, place, fluent, situation, situations.of_outcome(step)))
            objects.append({*situations.of_objects(step.state)})
    met, luck = Counter(e for own in objects for e in own), np.random.default_rng(0)
    commonness = np.array([min(map(met.__getitem__, each)) for each in objects])
    order = np.argsort(luck.exponential(size=len(traits)) * commonness)
    numbers, places, fluents, situations, outcomes = np.reshape(traits, (-1, 5))[order].T
    by_turns = np.argsort(_ranks(situations) / _interest(situations, outcomes), kind="stable")
    turns = _ranks(fluents)
    turns[by_turns] = np.minimum(turns[by_turns], _ranks(fluents[by_turns]))
    order = np.argsort(turns, kind="stable")
    kept = order[_ranks(fluents[order]) < each_action]
    kept = kept[np.argsort(fluents[kept], kind="stable")]  # so that an action's steps share words
    return [
        replace(each, steps=[each.steps[place] for place in places[kept[numbers[kept] == number]]])
        for number, each in enumerate(histories)
    ]


def _interest(situations: Longs, outcomes: Longs) -> np.ndarray:
    """Each kind of outcome is shared out among the situations that have had it."""
    pairs = dict.fromkeys(zip(situations.tolist(), outcomes.tolist(), strict=True))
    holders, shares = Counter(outcome for _, outcome in pairs), dict[int, float]()
    for situation, outcome in pairs:
        shares[situation] = shares.get(situation, 0) + 1 / holders[outcome]
    return np.sqrt([shares[each] for each in situations.tolist()])


def _ranks(keys: Longs) -> Longs:
    """How many equal ones come before each."""
    order, ranks = np.argsort(keys, kind="stable"), np.zeros(len(keys), np.int64)
    ranks[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return ranks

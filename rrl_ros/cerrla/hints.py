"""Searches one action's rules for those whose options lead over what a list now favours."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rrl_ros.cerrla.conditions import Condition, Draft, cost_of
from rrl_ros.cerrla.observations import Observations
from rrl_ros.cerrla.races import Drafts
from rrl_ros.kernels import Flags, Floats, Longs, kernel

_BEAM, _DEPTH = 4, 3
_PRICE = 0.45
"""What a literal costs, in standard errors."""


class Hint(NamedTuple):
    promise: float
    """In standard errors, less its price."""
    place: int
    draft: Draft


class Survey(NamedTuple):
    """One action's options in many decisions."""

    known: Observations
    conditions: list[Condition]
    """The first is empty."""
    options: Longs
    holds: Flags
    """By option and condition."""


def _price(condition: Condition) -> float:
    """A chain's literals cost more, as there are more chains to get lucky."""
    return _PRICE * cost_of(condition)[0] ** 1.5


def grow(
    survey: Survey, leads: Floats, places: Longs, drafts: Drafts
) -> Iterator[tuple[Hint, Longs]]:
    """A beam search from the bare action and from its rules. Each hint comes with its options.

    By option, `leads` has a lead and its variance, and `places` the rule that decided there.
    """
    known, conditions, options, holds = survey
    leads, places, prices = leads[options], places[options], np.array([*map(_price, conditions)])

    def rows_of(draft: Draft) -> Longs:
        return np.flatnonzero(holds[:, [*map(conditions.index, draft.conditions)]].all(axis=1))

    def children(draft: Draft, rows: Longs) -> Iterator[tuple[Hint, Longs]]:
        sums = np.zeros((len(drafts) + 1, 2, len(conditions)))
        _add_up(holds, leads, places, rows, sums)
        # A rule has a say where none before it holds. Of equal places it takes the last.
        lead, variance = sums[::-1].cumsum(axis=0).swapaxes(0, 1)
        price = sum(sorted(map(_price, draft.conditions))) + prices
        promises = lead / np.sqrt(variance + 1e-12) - price
        best, where = promises.max(axis=0), len(drafts) - promises.argmax(axis=0)
        for column in np.argsort(-best)[: 2 * _BEAM].tolist():
            child = known.simplified(draft.conditions | {conditions[column]} - {conditions[0]})
            if child and best[column] >= best[0]:
                yield Hint(best[column], where[column], child), rows[holds[rows, column]]

    roots = dict.fromkeys([Draft(known.action), *(e for e in drafts if e.action == known.action)])
    beam, met = [(each, rows_of(each)) for each in roots], set()
    for _ in range(_DEPTH):
        found, beam = [each for parent in beam for each in children(*parent)], []
        for hint, rows in sorted(found, key=lambda each: -each[0].promise):
            if len(beam) < _BEAM and (meaning := known.meaning(hint.draft)) not in met:
                met.add(meaning)
                beam.append((hint.draft, rows))
                yield hint, options[rows]


@kernel
def _add_up(holds: Flags, leads: Floats, places: Longs, rows: Longs, sums: Floats) -> None:
    """By the rule that decided, the leads of the rows in which each condition holds."""
    for row in rows:
        for kind in range(2):
            own, weight = sums[places[row], kind], leads[row, kind]
            for column in range(len(own)):
                own[column] += weight * holds[row, column]

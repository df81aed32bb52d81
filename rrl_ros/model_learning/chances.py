"""How likely an outcome is: a number, or a non-fluent, which carries over to other instances."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Words
from rrl_ros.model_learning.conjunctions import placings
from rrl_ros.model_learning.evidence import Evidence, Types, ones_in
from rrl_ros.model_learning.facts import visible
from rrl_ros.model_learning.pool import spread
from rrl_ros.model_learning.relations import Wording, applied, open_atom
from rrl_ros.rddl.syntax import Constant, Expr, Kind, operation

_TINY = 1e-12
_CHOICE = 1.0
"""In nats: the price of naming a non-fluent, and again of each change to it."""


class Chance(NamedTuple):
    expr: Expr
    score: float
    """The log-likelihood, less the price of the expression."""


NO_CHANCE, CERTAINTY = Constant(0), Constant(1)


def log_likelihood(hits: Any, tries: Any, chance: Any = None) -> Any:
    """By default at the chance that makes it greatest."""
    chance = np.clip(hits / np.maximum(tries, 1) if chance is None else chance, _TINY, 1 - _TINY)
    return hits * np.log(chance) + (tries - hits) * np.log1p(-chance)


def numbers_about(
    parameters: Types, evidence: Evidence, *kinds: Kind, per_word: int
) -> Iterator[tuple[Expr, Floats]]:
    """The numeric fluents of these arguments, with their values by binding and step."""
    axes, wording = evidence.axes(parameters), Wording(parameters, evidence)
    for fluent in visible(evidence, *kinds):
        own = evidence.axes(fluent.parameters)
        for places in placings(own, axes) if fluent.range in ("int", "real") else ():
            amounts = evidence.amounts(fluent.parameters, evidence.values(fluent), per_word)
            whole = spread(amounts[None], places, len(axes))[0]
            whole = np.broadcast_to(whole, (*evidence.shape(axes), whole.shape[-1]))
            expr = applied(open_atom(fluent, evidence), (wording.names[each] for each in places))
            yield expr, evidence.flat(axes, whole)


class Chances:
    def __init__(self, parameters: Types, evidence: Evidence) -> None:
        wording = Wording(parameters, evidence)
        self._given = [
            (expr, values)
            for expr, values in numbers_about(parameters, evidence, Kind.NON_FLUENT, per_word=1)
            if 0 <= values.min() <= values.max() <= 1 and not wording.unbound(expr)
        ]

    def best(self, rows: Words, happened: Words) -> Chance:
        cells = rows != 0
        tries = ones_in(rows[cells]).astype(float)
        hits = ones_in(rows[cells] & happened[cells]).astype(float)
        if hits.sum() in (0, tries.sum()):
            return Chance(CERTAINTY if hits.sum() else NO_CHANCE, 0.0)
        share = hits.sum() / tries.sum()
        fitting = np.log(tries.sum()) / 2 + _CHOICE
        rounded = Constant(float(f"{share:.2g}") if share < 0.5 else 1 - float(f"{1 - share:.2g}"))
        found = [Chance(rounded, log_likelihood(hits.sum(), tries.sum()) - fitting)]
        for expr, values in self._given:
            for form, chances, changes in (
                (expr, values[cells], 0),
                (operation("+", CERTAINTY, operation("-", expr)), 1 - values[cells], 1),
                (operation("/", expr, Constant(2)), values[cells] / 2, 2),
            ):
                score = log_likelihood(hits, tries, chances).sum() - _CHOICE * (1 + changes)
                found.append(Chance(form, score))
        return max(found, key=lambda each: each.score)

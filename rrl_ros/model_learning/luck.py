"""Finds the chance events that always go together, as leaving one place does with reaching the
next, and gives them one draw. Drawn apart, they would put a robot in two places.
"""

from collections.abc import Iterable
from itertools import count as numbers
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Words
from rrl_ros.model_learning.chances import log_likelihood
from rrl_ros.model_learning.conjunctions import PRICE
from rrl_ros.model_learning.effects import Cause
from rrl_ros.model_learning.evidence import count
from rrl_ros.rddl.formulas import opposite, variables_in
from rrl_ros.rddl.syntax import Atom, Expr, Operation


class _Tosses(NamedTuple):
    """By step."""

    heads: Words
    tails: Words
    several: Words

    @classmethod
    def of(cls, cause: Cause) -> "_Tosses":
        earlier = np.bitwise_or.accumulate(cause.rows)[:-1]
        rows = cause.rows & cause.happened, cause.rows & ~cause.happened, cause.rows[1:] & earlier
        return cls(*map(np.bitwise_or.reduce, rows))


def share_draws(causes: Iterable[Cause], taken: Iterable[str]) -> dict[str, Expr]:
    """The intermediate fluents that are needed. The causes are changed to read them."""
    left = [(each, _Tosses.of(each)) for each in causes if isinstance(each.draw, Operation)]
    left = [(each, own) for each, own in left if not (own.heads & own.tails).any()]
    left.sort(key=lambda each: bool(variables_in(each[0].draw)))
    names = (f"luck{each if each > 1 else ''}" for each in numbers(1))
    names, draws = (each for each in names if each not in taken), {}
    while left and not variables_in(left[0][0].draw):
        (first, own), *others = left
        ties = [_tie(own, theirs) for _, theirs in others]
        left = [each for each, tie in zip(others, ties, strict=True) if not tie]
        if any(ties) or _is_no_accident(own.heads & own.several, own.tails & own.several):
            name = next(names)
            draws[name], first.draw = first.draw, Atom(name)
            for (cause, _), tie in zip(others, ties, strict=True):
                cause.draw = (cause.draw, first.draw, opposite(first.draw))[tie]
    return draws


def _tie(first: _Tosses, second: _Tosses) -> int:
    """1 if they always fell alike, -1 if never, and else 0."""
    alike = first.heads & second.heads, first.tails & second.tails
    unlike = first.heads & second.tails, first.tails & second.heads
    if np.any(alike) and np.any(unlike):
        return 0
    return _is_no_accident(*alike) - _is_no_accident(*unlike)


def _is_no_accident(heads: Words, tails: Words) -> bool:
    return bool(-log_likelihood(count(heads), count(heads | tails)) > 2 * PRICE)

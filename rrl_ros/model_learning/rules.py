"""Learns an ordered list of rules for when something happens. The first that applies decides.

The score is that of Ng Eq. 2.4: the log-likelihood of the steps, less a price for each literal.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Words
from rrl_ros.model_learning.chances import NO_CHANCE, Chances, log_likelihood
from rrl_ros.model_learning.conjunctions import Conjunction, Table
from rrl_ros.model_learning.evidence import count
from rrl_ros.rddl.syntax import Expr

_DEEPEST = 12
_AGAIN = 0.25
"""The price of a rule, and of a literal that the rule before it has paid for."""
_NOISE = 3
"""What no rule explains is left out if it happened less often than this, and rarely."""
_RARELY = 0.01


class Rule(NamedTuple):
    conjunction: Conjunction
    chance: Expr
    rows: Words
    """Those that it decides."""


def learn_rules(
    table: Table, rows: Words, happened: Words, chances: Chances
) -> tuple[float, list[Rule]]:
    """With their score. Where none applies, it does not happen."""
    happened = happened & rows
    cover = cache(lambda conjunction: table.covered(conjunction, rows))

    def fitted(conjunctions: list[Conjunction]) -> tuple[float, list[Rule]]:
        score, rules, left, last = 0.0, [], rows, set[int]()
        for each in conjunctions:
            own = cover(each) & left
            chance, left = chances.best(own, happened), left & ~own
            score += chance.score - table.price({*each} - last) - _AGAIN * (1 + len(each))
            last = {*each}
            rules.append(Rule(each, chance.expr, own))
        return score, rules

    def revised(conjunctions: list[Conjunction]) -> Iterator[list[Conjunction]]:
        """Each rule is searched for again, now that the others take their share."""
        for place in range(len(conjunctions) - 1):
            before, after = conjunctions[:place], conjunctions[place + 1 :]
            others = fitted([*before, *after])[1]
            left = np.bitwise_or.reduce([each.rows for each in others[place:]])
            for own in (left, others[-1].rows):
                yield from ([*before, e, *after] for e in _splits(table, own, happened))

    score, rules = fitted(_partition(table, rows, happened, 0))
    for changes in (_simplifications, revised, _simplifications):
        while True:
            offered = map(fitted, changes([each.conjunction for each in rules]))
            best = max(offered, key=lambda each: each[0], default=(score, rules))
            if best[0] <= score + 1e-9:
                break
            score, rules = best
    hits = count(rules[-1].rows & happened)
    if hits < min(_NOISE, _RARELY * count(rules[-1].rows)):
        rules.pop()
    while rules and rules[-1].chance == NO_CHANCE:
        rules.pop()
    return score, rules


def _splits(table: Table, rows: Words, happened: Words) -> list[Conjunction]:
    """Those that are worth their price and pick out rows where it is likelier, the best first."""
    hits, tries = count(rows & happened), count(rows)

    def gains(covered: Words) -> Floats:
        own_hits, own = table.counts(covered & happened), table.counts(covered)
        split = log_likelihood(own_hits, own) + log_likelihood(hits - own_hits, tries - own)
        return np.where(own_hits * tries > hits * own, split - log_likelihood(hits, tries), -np.inf)

    return table.search(rows, gains) if 0 < hits < tries else []


def _partition(table: Table, rows: Words, happened: Words, depth: int) -> list[Conjunction]:
    """Splits the rows, then each part again. The last part is the rest."""
    if depth == _DEEPEST or not (splits := _splits(table, rows, happened)):
        return [()]
    best = splits[0]
    inside = table.covered(best, rows)
    within = _partition(table, inside, happened, depth + 1)
    rest = _partition(table, rows & ~inside, happened, depth + 1)
    return [*(best + each for each in within), *rest]


def _simplifications(rules: list[Conjunction]) -> Iterator[list[Conjunction]]:
    for dropped in dict.fromkeys(each for rule in rules for each in rule):
        if (dropped,) not in rules:
            yield [tuple(each for each in rule if each != dropped) for rule in rules]
    for place, rule in enumerate(rules[:-1]):
        before, after = rules[:place], rules[place + 1 :]
        yield [*before, *after]
        for dropped in rule if len(rule) > 1 else ():
            yield [*before, tuple(each for each in rule if each != dropped), *after]

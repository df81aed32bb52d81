"""The literals on offer about some variables, and a beam search over their conjunctions."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import permutations

import numpy as np

from rrl_ros.kernels import Floats, Longs, Words, starts_of
from rrl_ros.model_learning.evidence import Types
from rrl_ros.model_learning.pool import Pool
from rrl_ros.model_learning.relations import Part, Reads
from rrl_ros.model_learning.tallies import count_rows, runs_of, total_steps

Conjunction = tuple[int, ...]
"""Literal 2n is the nth of a table's relations, and 2n + 1 its negation."""
PRICE = 3.5
"""Of a literal, in nats: the penalty of Ng Eq. 2.4, for a sum over the steps, not their mean."""
PLAIN = 1.6
"""No test of one fluent is larger than this, and every join is."""
_NEGATION, _INACTION = 0.1, PRICE
"""Added for a negation, and for that of an action: things happen because of what is done."""
_LONGEST = 7
_BEAM, _SHORTLIST = 3, 4


def placings(types: Types, scope: Types) -> Iterator[tuple[int, ...]]:
    for places in permutations(range(len(scope)), len(types)):
        if all(scope[place] == type_ for place, type_ in zip(places, types, strict=True)):
            yield places


class Tables:
    """Tables over one pool, which share its bits."""

    def __init__(self, pool: Pool) -> None:
        self.evidence, self.relations = pool.evidence, pool.relations
        truths = [np.zeros(0, np.uint64), *(each.truth.ravel() for each in pool.relations)]
        self.bits, self.starts = np.concatenate(truths), starts_of([*map(len, truths[1:])])
        self._table = cache(lambda *key: Table(self, *key))

    def about(self, parameters: Types, reads: Reads, largest: float = np.inf) -> "Table":
        return self._table(self.evidence.axes(parameters), reads, largest)


class Table:
    """A row is one binding of the variables, at one step."""

    def __init__(self, source: Tables, axes: Types, reads: Reads, largest: float) -> None:
        evidence, self.axes, self._bits = source.evidence, axes, source.bits
        self.everything = evidence.flat(axes, evidence.present(axes))
        bindings = np.indices(evidence.shape(axes)).reshape(len(axes), len(self.everything))

        @cache
        def offsets(types: Types) -> list[tuple[tuple[int, ...], Longs]]:
            strides = np.cumprod([evidence.words, *evidence.shape(types)[::-1]])[-2::-1]
            return [(each, strides @ bindings[[*each]]) for each in placings(types, axes)]

        self._parts: list[Part] = []
        starts = []
        for relation, start in zip(source.relations, source.starts, strict=False):
            is_offered = relation.reads in reads and relation.size <= largest
            for places, own in offsets(relation.types) if is_offered else ():
                self._parts.append(Part(relation, places))
                starts.append(start + own)
        self._starts = np.array(starts, np.int32).reshape(-1, len(self.everything))
        self.prices = PRICE * np.repeat([each.relation.size for each in self._parts], 2)
        acts = np.array([Reads.ACTION in each.relation.reads for each in self._parts])
        self.prices[1::2] += _NEGATION + _INACTION * acts

    def parts(self, conjunction: Iterable[int]) -> list[Part]:
        return [self._parts[each // 2]._replace(negated=bool(each % 2)) for each in conjunction]

    def price(self, conjunction: Iterable[int]) -> float:
        return float(sum(self.prices[each] for each in conjunction))

    def covered(self, conjunction: Conjunction, rows: Words) -> Words:
        for literal in conjunction:
            truth = self._bits[self._starts[literal // 2, :, None] + np.arange(rows.shape[1])]
            rows = rows & (~truth if literal % 2 else truth)
        return rows

    def counts(self, rows: Words) -> Floats:
        """For each literal, on how many of the rows it holds."""
        found = np.zeros(len(self.prices))
        count_rows(self._bits, self._starts, rows, runs_of(rows), found)
        return found

    def totals(self, rows: Words, sums: Floats) -> Floats:
        """For each literal, the steps at which it holds on one of the rows, and their total."""
        found, some = np.zeros((2, len(self.prices))), np.zeros((2, rows.shape[1]), np.uint64)
        total_steps(self._bits, self._starts, rows, runs_of(rows), sums, some, found)
        return found

    def search(self, rows: Words, gains: Callable[[Words], Floats]) -> list[Conjunction]:
        """The few that gain most beyond their prices, the best first. `gains` says, for each
        literal, what it would gain to cover those of some rows on which it holds.
        """
        known = cache(lambda each: gains(self.covered(each, rows)) - self.price(each))
        # A join that fits nearly as well would keep the plain literals out of a single beam.
        plain = np.where(self.prices < PLAIN * PRICE, self.prices, np.inf)
        found = dict(self._beam(known, plain) + self._beam(known, self.prices))
        return sorted((each for each in found if found[each] > 0), key=lambda each: -found[each])

    def _beam(
        self, gains: Callable[[Conjunction], Floats], prices: Floats
    ) -> list[tuple[Conjunction, float]]:
        found: dict[Conjunction, float] = {}
        beam: list[Conjunction] = [()] * bool(len(self.prices))
        for _ in range(_LONGEST):
            longer: dict[Conjunction, float] = {}
            for each in beam:
                scores = gains(each) - prices
                for literal in np.argsort(-scores, kind="stable")[:_BEAM].tolist():
                    if scores[literal] > found.get(each, -np.inf):
                        longer[tuple(sorted((*each, literal)))] = float(scores[literal])
            found |= longer
            beam = sorted(longer, key=lambda each: -longer[each])[:_BEAM]
        return sorted(found.items(), key=lambda each: -each[1])[:_SHORTLIST]

"""Finds the concepts that differ on a sample of states, simplest first (after Bonet, Francès and
Geffner 2019).
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Singles, kernel, scramble
from rrl_ros.learning.actor_critic.evidence import Sample
from rrl_ros.learning.actor_critic.grammar import Grammar
from rrl_ros.logic.concept_table import FAR, ConceptTable, Program, refresh
from rrl_ros.logic.concepts import Concept, Op, Sort, complexity, with_operands
from rrl_ros.rddl.engine import Engine, set_state

_LEVELS = 4
_TRIED = 2000
_KEPT = 200
"""The most concepts to try, and to keep of one sort, at each step."""
_NUMBERS_KEPT = 40
_WITNESSES = 16
_THRESHOLDS = 4


class _Traits(NamedTuple):
    """By concept."""

    digests: Floats
    """Of its values, and of their opposites."""
    witnesses: Singles
    """Its least value, its greatest, and some drawn at random."""


def find_concepts(
    grammar: Grammar, samples: list[Sample], used: Collection[Concept], random: np.random.Generator
) -> list[Concept]:
    """What is `used` already counts as simple, so that chains grow where they have helped."""
    sieve, levels, truths = _Sieve(grammar, samples, random), list[list[Concept]](), []
    proven = [each for each in with_operands(used) if each.op != Op.NOT and complexity(each) > 1]
    for level in range(_LEVELS):
        if level == 0:
            found = sieve.distinct(grammar.simplest())
            found += sieve.distinct(grammar.comparisons([each for each in found if each.is_number]))
        else:
            found = sieve.distinct(grammar.chains(levels[-1]), proven if level == 1 else ())
        found += sieve.distinct(grammar.routes(levels[0]) if level == 2 else ())
        tests = sieve.tests(found, levels[0] if level == 1 else ())
        found += sieve.distinct(
            grammar.conjunctions(levels[0], levels[-1]) if 0 < level < 3 else ()
        )
        parts = [*(each for each in found if not each.is_number), *filter(_is_a_part, tests)]
        levels.append(sorted(parts, key=lambda _: random.random()))
        things = [each for each in (*found, *tests) if each.sort]
        summaries = sieve.distinct(one for each in things for one in grammar.summaries(each))
        truths += [*found, *tests, *summaries, *sieve.tests(summaries, ())]
    # A feature is a conjunction itself, so one is needed only within a chain.
    return [each for each in truths if not each.is_number and each.op != Op.AND]


class _Sieve:
    def __init__(
        self, grammar: Grammar, samples: list[Sample], random: np.random.Generator
    ) -> None:
        self._grammar, self._samples, self._random = grammar, samples, random
        self._seen: set[tuple[Sort, bool, float]] = set()
        self._thresholds: dict[Concept, list[float]] = {}

    def tests(self, concepts: list[Concept], simplest: Sequence[Concept]) -> list[Concept]:
        return self.distinct(
            test
            for number in concepts
            if number.is_number
            for test in self._grammar.tests(number, self._thresholds[number], simplest)
        )

    def distinct(
        self, offered: Iterable[Concept], favoured: Sequence[Concept] = ()
    ) -> list[Concept]:
        """Those that vary, and are like nothing found before. Among too many, luck decides."""
        if not (concepts := [*offered]):
            return []
        ranks = self._random.permutation(len(concepts))
        tried = [each for each, rank in zip(concepts, ranks, strict=True) if rank < _TRIED]
        concepts = [*sorted(tried, key=complexity), *favoured]
        program = Program(concepts)
        traits, kept = _traits(program, self._samples), dict[tuple[Sort, bool], list[Concept]]()
        digests = traits.digests.tolist()
        for concept in concepts:
            place = program.places[concept]
            own, opposite = digests[place]
            key = (
                concept.sort,
                concept.is_number,
                own if concept.is_number else min(own, opposite),
            )
            least, most = traits.witnesses[place, :2]
            # A distance that is never more than one step says no more than a chain.
            if key not in self._seen and most > (1 if concept.op == Op.DISTANCE else least):
                self._seen.add(key)
                kept.setdefault(key[:2], []).append(concept)
                if concept.is_number:
                    self._thresholds[concept] = _thresholds(traits.witnesses[place].tolist())
        proven = set(favoured)
        return [
            each
            for (_, is_number), group in kept.items()
            for each in sorted(
                group, key=lambda e: (e not in proven) * (complexity(e) + self._random.random())
            )[: _NUMBERS_KEPT if is_number else _KEPT]
        ]


def _is_a_part(test: Concept) -> bool:
    number = test.operands[0]
    is_fluent = not number.operands and number.link[0].arity == len(number.sort)
    return test.op in (Op.REACHES, Op.CLOSER, Op.EXACTLY) or (is_fluent and test.op == Op.AT_LEAST)


def _thresholds(witnesses: list[float]) -> list[float]:
    """Between the values that were seen, and short to write."""
    values = sorted({each for each in witnesses if each < FAR})
    cuts = [
        high if high % 1 == low % 1 == 0 else float(f"{(low + high) / 2:.2g}")
        for low, high in pairwise(values)
    ]
    return cuts[:3] + cuts[3 :: max(1, -(-(len(cuts) - 3) // (_THRESHOLDS - 1)))]


def _traits(program: Program, samples: list[Sample]) -> _Traits:
    size = len(program.concepts)
    traits = _Traits(np.zeros((size, 2)), np.zeros((size, 2 + _WITNESSES), np.float32))
    traits.witnesses[:, 0], traits.witnesses[:, 1] = np.inf, -np.inf
    first, total = 0, sum(len(each.states) for each in samples)
    for task, states in samples:
        table = program.table(task.size, task.edges)
        _examine(task.world.engine, table, states, first, total, traits, np.zeros((size, 2)))
        first += len(states)
    return traits


@kernel
def _examine(
    engine: Engine, table: ConceptTable, states: Singles, first: int, total: int, traits: _Traits,
    latest: Floats,
) -> None:  # fmt: skip
    for row in range(len(states)):
        set_state(engine, states[row])
        refresh(table, engine.circuit.values)
        salt, witness = _salt(first + row), 2 + (first + row) * _WITNESSES // total
        for concept in range(len(latest)):
            values = table.values[table.starts[concept] : table.starts[concept + 1]]
            if table.changed[concept]:
                latest[concept, 0] = latest[concept, 1] = 0.0
                for thing, value in enumerate(values):
                    latest[concept, 0] += _salt(-1 - thing) * value
                    latest[concept, 1] += _salt(-1 - thing) * (1 - value)
                    traits.witnesses[concept, 0] = min(traits.witnesses[concept, 0], value)
                    traits.witnesses[concept, 1] = max(
                        traits.witnesses[concept, 1], value if value < FAR else -np.inf
                    )
            traits.digests[concept, 0] += salt * latest[concept, 0]
            traits.digests[concept, 1] += salt * latest[concept, 1]
            if len(values) and (first + row + 1) * _WITNESSES // total + 2 > witness:
                traits.witnesses[concept, witness] = values[int(salt) % len(values)]


@kernel
def _salt(number: int) -> float:
    """Small and whole, so that sums of its products are exact."""
    return float(scramble(np.uint64(number) + np.uint64(1 << 40)) >> np.uint64(46)) + 1

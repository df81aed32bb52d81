"""Picks the features that best explain the errors that are left.

As in iFDD+, a candidate is a feature and one more literal, and its relevance is the sum of the
errors where it holds over the root of their number (Ng Eq. 3.1). Here it is taken over a batch, for
the difference between the action taken and a rival, and the literal may be of any concept on offer.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, Singles, kernel, starts_of
from rrl_ros.learning.actor_critic.evidence import ABSENT, Evidence, Truths
from rrl_ros.learning.base_features import literals_for
from rrl_ros.learning.features import lookup_of
from rrl_ros.learning.observation import Task, World
from rrl_ros.learning.q_function import holds
from rrl_ros.logic.concept_table import ConceptTable, Program, refresh
from rrl_ros.logic.concepts import Concept
from rrl_ros.logic.literals import Conjunction, Literal, size_of
from rrl_ros.rddl.engine import set_state

_LONGEST = 4
_SHORTLIST = 40
_LEAST_MERIT = 2.0
_PRICE = 0.25
_DISCOUNT = 0.85
"""Merit is relevance in standard errors. These two lower it for each unit of complexity."""


class _Candidate(NamedTuple):
    block: int
    feature: Conjunction
    last: Literal
    column: Singles


class Selector:
    def __init__(
        self, concepts: list[Concept], tasks: list[Task], known: list[list[Conjunction]],
        evidence: Evidence, scale: float,
    ) -> None:  # fmt: skip
        """An effect well below `scale` is not worth a feature, however sure it is."""
        vocabulary, self._known, self._evidence = tasks[0].vocabulary, known, evidence
        self._literals = [
            literals_for(each, concepts, vocabulary) for each in vocabulary.blocks.values()
        ]
        self._truths = _truths_of(self._literals, Program(concepts), tasks, evidence)
        # Halfway between an error's own square and the mean, so that no one stroke of luck decides.
        squares = evidence.errors**2
        self._noise = (squares + squares.sum() / max(1, len(squares))) / 2 + (scale) ** 2

    def promising(self) -> list[Concept]:
        """The concepts that deserve a closer look, on more evidence."""
        found = dict.fromkeys(each.last.predicate for each in self._candidates(_LEAST_MERIT / 2))
        return [each for each in found if isinstance(each, Concept)]

    def best(self, most: int) -> Iterator[tuple[int, Conjunction]]:
        """Each pick is taken out of the errors and of the other candidates, so none repeats it."""
        if not (candidates := self._candidates(_LEAST_MERIT)):
            return
        columns = np.array([each.column for each in candidates])
        sizes = np.array([size_of(each.feature) for each in candidates])
        errors, noise = self._evidence.errors.astype(np.float32), self._noise.astype(np.float32)
        least_variance = 0.05 * (columns**2 @ noise) + 1e-12
        for _ in range(most):
            merit = _merit(
                np.abs(columns @ errors) / np.sqrt(columns**2 @ noise + least_variance), sizes
            )
            if merit[best := int(np.argmax(merit))] < _LEAST_MERIT:
                return
            yield candidates[best][:2]
            unit = columns[best] / np.linalg.norm(columns[best])
            errors = errors - (unit @ errors) * unit
            columns -= np.outer(columns @ unit, unit)

    def _candidates(self, least: float) -> list[_Candidate]:
        blocks = set(self._evidence.blocks.ravel().tolist()) - {ABSENT}
        return [each for block in sorted(blocks) for each in self._shortlist(block, least)]

    def _shortlist(self, block: int, least: float) -> Iterator[_Candidate]:
        """The best literals, each with the feature that suits it best."""
        evidence, known = self._evidence, self._known[block]
        rows = np.flatnonzero((is_own := evidence.blocks == block).any(axis=1))
        own, weights = evidence.features[rows, :, : len(known)], evidence.weights[rows]
        singles = {
            place: literal for place, each in enumerate(known) if len(each) == 1 for literal in each
        }
        facts = {place: each for place, each in singles.items() if isinstance(each.predicate, str)}
        firsts = [*known, *(frozenset({each.opposite}) for each in singles.values())]
        lasts = [*self._literals[block], *facts.values()]
        left = np.concatenate((own, 1 - own[:, :, [*singles]]), axis=2) * is_own[rows, :, None]
        right = np.concatenate(
            (self._truths[rows, :, : len(lasts) - len(facts)], own[:, :, [*facts]]), axis=2
        )
        sizes = [size_of(each) if len(each) < _LONGEST else np.inf for each in firsts]
        merit = relevances(
            left, right, weights * evidence.errors[rows], weights**2 * self._noise[rows]
        )
        merit = _merit(merit, np.add.outer(sizes, [size_of([each]) for each in lasts]))
        best, taken = merit.max(axis=1), set(known)
        for place in np.argsort(-best, axis=None, kind="stable")[:_SHORTLIST].tolist():
            negated, last = divmod(place, len(lasts))
            first = int(merit[negated, :, last].argmax())
            feature = firsts[first] | {lasts[last].opposite if negated else lasts[last]}
            if best[negated, last] >= least and feature not in taken:
                taken.add(feature)
                sides = (left[:, :, first] & (right[:, :, last] ^ negated)).astype(np.float32)
                column = np.zeros(len(evidence.errors), np.float32)
                column[rows] = (sides[:, 0] - sides[:, 1]) * weights
                yield _Candidate(block, feature, lasts[last], column)


def _merit(relevance: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The price decides among weak candidates, and the discount among strong ones."""
    return _LEAST_MERIT + (relevance - _PRICE * size - _LEAST_MERIT) * _DISCOUNT ** np.minimum(
        size, 20
    )


def relevances(left: Truths, right: Truths, gains: Floats, variances: Floats) -> Singles:
    """Of each of `left` together with each of `right`, then with its negation.

    Truths are by decision, side and feature. The first of `left` says whether the side is there.
    """

    def sums(features: Truths, literals: Truths, amounts: Floats) -> tuple[np.ndarray, np.ndarray]:
        """With the literal true, and with it true or false."""
        rows = np.flatnonzero(features[:, 0])
        scaled = (features[rows] * amounts[rows, None].astype(np.float32)).T
        return scaled @ literals[rows].astype(np.float32), scaled.sum(axis=1, keepdims=True)

    def signed(side: int, amounts: Floats) -> Singles:
        true, either = sums(left[:, side], right[:, side], amounts)
        return np.array([true, either - true])

    # Where a candidate holds on both sides it makes no difference, and adds no variance.
    alike = (right[:, 0] & right[:, 1], 1 - (right[:, 0] | right[:, 1]))
    on_both = np.array([sums(left[:, 0] & left[:, 1], each, variances)[0] for each in alike])
    variance = np.maximum(signed(0, variances) + signed(1, variances) - 2 * on_both, 0)
    rounding = 1e-4 * variances.sum() + 1e-12
    return np.abs(signed(0, gains) - signed(1, gains)) / np.sqrt(variance + rounding)


def _truths_of(
    literals: list[list[Literal]], program: Program, tasks: list[Task], evidence: Evidence
) -> Truths:
    counts = np.array([*map(len, literals)], np.int32)
    lookups = np.zeros((len(counts), counts.max(), 3), np.int32)
    for row, own in zip(lookups, literals, strict=True):
        row[: len(own)] = np.reshape([lookup_of(each, program) for each in own], (-1, 3))
    truths = np.zeros((*evidence.actions.shape, counts.max()), np.uint8)
    starts = starts_of([*map(len, evidence.states)])
    for number, (task, states) in enumerate(zip(tasks, evidence.states, strict=True)):
        rows = slice(starts[number], starts[number + 1])
        _look_up(
            task.world, program.table(task.size, task.edges), lookups, counts, states,
            evidence.actions[rows], evidence.blocks[rows], truths[rows],
        )  # fmt: skip
    return truths


@kernel
def _look_up(
    world: World, table: ConceptTable, lookups: Ints, counts: Ints, states: Singles,
    actions: Ints, blocks: Ints, truths: Truths,
) -> None:  # fmt: skip
    for row in range(len(states)):
        set_state(world.engine, states[row])
        refresh(table, world.engine.circuit.values)
        for side in range(2):
            block, action, found = blocks[row, side], actions[row, side], truths[row, side]
            for literal in range(0 if block == ABSENT else counts[block]):
                found[literal] = holds(table, lookups[block, literal], world.sight, action)

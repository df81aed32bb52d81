"""The relevance of candidate features (Ng Eq. 3.1). A candidate is a pair of active features."""

from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, Longs, Singles, inlined, kernel
from rrl_ros.learning.contexts import restrict
from rrl_ros.learning.features import FeatureTable
from rrl_ros.learning.observation import View
from rrl_ros.learning.q_function import Estimator, Options, is_active, toggle_arguments
from rrl_ros.logic.matcher import LONGEST_PLAN, match

CLOSED = -1.0
"""In place of the visits of a pair that is a feature already, or can never be one."""


class Candidates(NamedTuple):
    tallies: Singles
    """By block and pair of features, later one first: the sum of TD errors, and the visits."""
    thresholds: Floats
    """ξ for each block; infinite once it is full."""
    found: Longs
    """The block of the last action, and how many candidates were true of it."""
    pairs: Ints
    features: Ints
    steps: Ints


def new_candidates(table: FeatureTable, threshold: float) -> Candidates:
    blocks, width = table.lengths.shape
    width *= bool(np.isfinite(threshold))
    return Candidates(
        tallies=np.zeros((blocks, width, width, 2), np.float32),
        thresholds=np.full(blocks, threshold),
        found=np.zeros(2, np.int64),
        pairs=np.zeros((width * width // 2 + 1, 2), np.int32),
        features=np.zeros(width + 1, np.int32),
        steps=np.zeros(LONGEST_PLAN, np.int32),
    )


@kernel
def find_candidates(
    candidates: Candidates, estimator: Estimator, view: View, options: Options, option: int
) -> None:
    block, table = view.blocks[options.actions[option]], estimator.table
    candidates.found[0], candidates.found[1] = block, 0
    if np.isinf(candidates.thresholds[block]):
        return
    active, size, count = candidates.features, 0, 0
    for feature in range(1, table.counts[block]):
        active[size] = feature
        size += is_active(estimator, options, option, feature)
    toggle_arguments(view, options, option)
    restrict(estimator.contexts, view.facts, block, options.having, estimator.search.allowed)
    for later in range(size):
        for earlier in range(later):
            first, second = np.uint32(active[later]), np.uint32(active[earlier])
            candidates.pairs[np.uint32(count), 0] = first
            candidates.pairs[np.uint32(count), 1] = second
            count += candidates.tallies[block, first, second, 1] != CLOSED and (
                not table.variables[block, first] & table.variables[block, second]
                or _hold_together(candidates, estimator, view, options, option, block, count)
            )
    toggle_arguments(view, options, option)
    candidates.found[1] = count


@inlined
def _hold_together(
    candidates: Candidates, estimator: Estimator, view: View, options: Options,
    option: int, block: int, pair: int,
) -> bool:  # fmt: skip
    """Two true features may be true of different objects (Example 11)."""
    table, length = estimator.table, 0
    for feature in candidates.pairs[pair]:
        for place in range(table.lengths[block, feature]):
            candidates.steps[length] = table.plans[block, feature, place]
            length += 1
    steps, bit = candidates.steps[:length], options.bits[option]
    return match(table.literals, steps, view.facts, options.having, bit, estimator.search) != 0


@inlined
def credit(candidates: Candidates, error: float) -> bool:
    """Add a TD error to the candidates last found. Says whether one has passed the threshold."""
    block, is_due = candidates.found[0], False
    bound = candidates.thresholds[block] ** 2
    for pair in range(candidates.found[1]):
        first, second = np.uint32(candidates.pairs[pair, 0]), np.uint32(candidates.pairs[pair, 1])
        tally = candidates.tallies[block, first, second]
        tally[0] += error
        tally[1] += 1
        is_due |= tally[0] * tally[0] > bound * tally[1]
    return is_due


def relevances(candidates: Candidates) -> tuple[int, Ints, Floats]:
    """The block, the pairs and the relevances of the candidates last found."""
    block, count = candidates.found.tolist()
    pairs = candidates.pairs[:count]
    errors, visits = candidates.tallies[block, pairs[:, 0], pairs[:, 1]].astype(float).T
    return block, pairs, np.abs(errors) / np.sqrt(visits)

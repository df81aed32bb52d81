"""τ-iFDD+ (Ng Algorithm 3): finds the conjunctions on which TD errors persist.

A candidate is a feature and one more literal. Relevance is gathered step by step in a kernel,
and candidates are admitted between rounds of episodes. A new feature starts at weight 0 beside
its parents, so no Q-value jumps (the fault of Example 4) and the weights of a rule simply add.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rrl_ros.kernels import Flags, Ints, Longs, inlined, kernel
from rrl_ros.learning.features import SHARED, FeatureSet, FeatureTable
from rrl_ros.learning.observation import View
from rrl_ros.learning.q_function import Options, toggle_arguments
from rrl_ros.learning.settings import Settings
from rrl_ros.logic.literals import Conjunction, is_anchored, is_contradictory
from rrl_ros.logic.matcher import LONGEST_PLAN, match


class Candidates(NamedTuple):
    """Indexed by block, feature, and the single-literal feature that would extend it."""

    open: Flags
    errors: NDArray[np.float32]
    visits: NDArray[np.float32]
    active: Ints
    """Those true of the last action, as flat indices."""
    steps: Ints


@kernel
def find_candidates(
    candidates: Candidates, table: FeatureTable, view: View, options: Options,
    option: int, features: Ints,
) -> int:  # fmt: skip
    """List the candidates that hold for an option with these true features, and count them."""
    _, width, extensions = candidates.open.shape
    count, block_start = 0, 0
    toggle_arguments(view, options, option)
    for place in range(len(features)):
        block, feature = divmod(features[place], width)
        if feature == 0:
            block_start = place
        for other in range(block_start, len(features)):
            extension = features[other] - block * width
            if extension >= extensions:
                break
            if candidates.open[block, feature, extension] and _hold_together(
                candidates.steps, table, view, options, option, block, feature, extension
            ):
                candidates.active[count] = features[place] * extensions + extension
                count += 1
    toggle_arguments(view, options, option)
    return count


@inlined
def _hold_together(
    steps: Ints, table: FeatureTable, view: View, options: Options,
    option: int, block: int, first: int, second: int,
) -> bool:  # fmt: skip
    """Two true features may be true of different objects (Example 11)."""
    if not table.variables[block, first] & table.variables[block, second]:
        return True
    length = 0
    for feature in (np.int64(first), np.int64(second)):
        for place in range(table.lengths[block, feature]):
            steps[length] = table.plans[block, feature, place]
            length += 1
    bit = options.bits[option]
    return (
        match(table.literals, steps[:length], view.facts, options.having, bit, options.search) != 0
    )


@inlined
def credit(candidates: Candidates, count: int, error: float) -> None:
    errors, visits = candidates.errors.flat, candidates.visits.flat
    for candidate in candidates.active[:count]:
        errors[candidate] += error
        visits[candidate] += 1.0


class Discovery:
    def __init__(self, features: FeatureSet, settings: Settings) -> None:
        self._features, self._settings = features, settings
        blocks = features.blocks
        self._extensions = [
            {place: feature for place, feature in enumerate(block) if len(feature) == 1}
            for block in blocks
        ]
        last = max((place for each in self._extensions for place in each), default=0)
        shape = (*features.table.lengths.shape, last + 1)
        self.candidates = Candidates(
            open=np.zeros(shape, np.bool_),
            errors=np.zeros(shape, np.float32),
            visits=np.zeros(shape, np.float32),
            active=np.zeros(2 * shape[1] * shape[2], np.int32),
            steps=np.zeros(LONGEST_PLAN, np.int32),
        )
        self._limits = [len(block) + settings.most_discovered for block in blocks]
        self._quota = max(1, int(settings.tau / 100 * max(map(len, blocks))))
        self.thresholds = np.full(len(blocks), settings.discovery_threshold)
        for number, block in enumerate(blocks):
            for place in range(1, len(block)):
                self._open(number, place)

    def _open(self, block: int, place: int) -> None:
        feature = self._features.blocks[block][place]
        if len(feature) >= self._settings.longest_feature:
            return
        for extension, literal in self._extensions[block].items():
            if len(feature) > 1 or extension < place:
                self.candidates.open[block, place, extension] = _is_useful(feature | literal, block)

    def admit(self) -> None:
        """Add each block's most relevant candidates (Eq. 3.1), up to the quota that τ sets."""
        errors, visits = self.candidates.errors, self.candidates.visits
        for block, features in enumerate(self._features.blocks):
            relevance = np.abs(errors[block]) / np.sqrt(np.maximum(visits[block], 1))
            room = min(self._quota, self._limits[block] - len(features))
            previous = None
            for place, extension in self._ranked(block, relevance):
                feature = features[place] | features[extension]
                if feature in self._features.positions[block] or not self._features.fits(feature):
                    self.candidates.open[block, place, extension] = False
                elif room <= 0:
                    self.thresholds[block] = relevance[place, extension]
                    break
                elif relevance[place, extension] != previous:  # else the same on all data so far
                    previous, room = relevance[place, extension], room - 1
                    self._features.add(block, feature)
                    self._open(block, len(features) - 1)

    def _ranked(self, block: int, relevance: NDArray[np.float32]) -> Longs:
        """The candidates above the threshold: the most relevant first, then the shortest."""
        found = np.argwhere((relevance > self.thresholds[block]) & self.candidates.open[block])
        lengths = self._features.table.lengths[block][found].sum(axis=1)
        return found[np.lexsort((lengths, -relevance[tuple(found.T)]))]


def _is_useful(feature: Conjunction, block: int) -> bool:
    """What is not tied to an action's arguments tells of the state: it is the shared block's."""
    return not is_contradictory(feature) and (block == SHARED or is_anchored(feature))

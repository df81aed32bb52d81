"""iFDD+ and τ-iFDD+ (Ng Algorithms 2 and 3): admits the candidates on which TD errors persist."""

from collections import Counter
from itertools import groupby

import numpy as np

from rrl_ros.kernels import Floats, Ints
from rrl_ros.learning.approximation import Encoding
from rrl_ros.learning.q_learning.candidates import CLOSED, relevances
from rrl_ros.learning.q_learning.double_q import Learner
from rrl_ros.logic.literals import is_contradictory

_MARGIN = 1e-6


class Discovery:
    def __init__(self, encoding: Encoding, learner: Learner, quota: float) -> None:
        """`quota` is τ's limit on one step; plain iFDD+ has none."""
        self._features, self._candidates, self._quota = encoding.features, learner.candidates, quota
        self._weights = encoding.weights, learner.target_weights.reshape(encoding.weights.shape)
        self._blocks_of_rows = np.array(encoding.source.blocks_of_rows)

    def admit(self) -> None:
        """Call after a step in which a candidate passed the threshold."""
        block, pairs, relevance = relevances(self._candidates)
        thresholds, known = self._candidates.thresholds, self._features.blocks[block]
        passed = np.flatnonzero(relevance > thresholds[block])
        admitted: dict[frozenset, tuple[int, int]] = {}
        ranked = passed[np.argsort(-relevance[passed], kind="stable")].tolist()
        for value, equals in groupby(ranked, key=relevance.__getitem__):
            group = self._new(block, pairs[[*equals]])
            if len(admitted | group) > self._quota:
                np.maximum(thresholds, value * (1 + _MARGIN), out=thresholds)
                break
            admitted |= group
        room = self._weights[0].shape[1] - len(known)
        self._add(block, dict([*admitted.items()][:room]))
        if len(admitted) >= room:
            thresholds[block] = np.inf
        self._candidates.found[1] = 0

    def _new(self, block: int, pairs: Ints) -> dict[frozenset, tuple[int, int]]:
        """The features that the pairs would make. Those that make nothing new are closed."""
        features, found = self._features, {}
        for first, second in pairs.tolist():
            feature = features.blocks[block][first] | features.blocks[block][second]
            is_known = feature in features.positions[block]
            if is_known or is_contradictory(feature) or not features.fits(feature):
                self._candidates.tallies[block, first, second] = 0, CLOSED
            else:
                found[feature] = first, second
            if len(found) > self._quota:
                break
        return found

    def _add(self, block: int, admitted: dict[frozenset, tuple[int, int]]) -> None:
        first = len(self._features.blocks[block])
        for feature, parents in admitted.items():
            self._features.add(block, feature, parents)
            self._candidates.tallies[block, *parents] = 0, CLOSED
        for weights in self._weights:
            rows = np.flatnonzero(self._blocks_of_rows == block)
            weights[rows, first : first + len(admitted)] = inherited(
                weights[rows], [*admitted.values()]
            )


def inherited(weights: Floats, parents: list[tuple[int, int]]) -> Floats:
    """Eq. 3.2: new features share out their parents' weights, so that no Q-value jumps."""
    heirs = Counter(parent for pair in parents for parent in pair)
    pairs = np.array(parents, int).reshape(-1, 2)
    counts = np.array([[heirs[parent] for parent in pair] for pair in parents]).reshape(-1, 2)
    return (weights[..., pairs] / counts).sum(axis=-1)

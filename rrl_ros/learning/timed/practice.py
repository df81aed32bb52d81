"""Goes on learning a policy's values from real steps, without putting the policy at risk."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Longs
from rrl_ros.learning.approximation import Encoding
from rrl_ros.learning.episodes import Player
from rrl_ros.learning.q_function import row_of
from rrl_ros.learning.validation import scores_of
from rrl_ros.learning.vocabulary import SHARED

_GAMMA = 0.95
_ALPHA = 0.1
_STEPS_BETWEEN_REVIEWS = 32
_HORIZON = 60
_PROOF = 2.0
"""In standard errors."""


class Active(NamedTuple):
    """The weights that add up to one Q-value, in one approximation."""

    rows: Longs
    columns: Longs


class Practice:
    """Real steps update a draft of the weights, by SARSA. A step pays as its RDDL says, in time or
    not (Ng §5.4.4). The draft's values of states change no choice, and are always kept. The rest,
    which decides what is done, is taken over only if it does clearly better in the model.
    """

    def __init__(self, encodings: Sequence[Encoding]) -> None:
        self._encodings = encodings
        self._drafts = [each.weights.copy() for each in encodings]
        self._states: deque[Floats] = deque(maxlen=_STEPS_BETWEEN_REVIEWS)
        self.improvements = 0

    def begin(self, player: Player, *, is_judge: bool) -> None:
        """In a new problem. If its model `is_judge`, it can tell the better of two policies."""
        self._player, self._is_judge = player, is_judge
        self._last: list[Active] = []
        self._reward: float | None = None
        self._states.clear()

    def choose(self, action: int | None) -> None:
        """Call in the state in which it was chosen. None, to rest, ends an episode."""
        # A rule list has no weights, and stays as it was signed off.
        now = [] if action is None or not self._encodings else self._active(action)
        if self._last and self._reward is not None:
            error = self._reward + _GAMMA * self._value(now) - self._value(self._last)
            for draft, own in zip(self._drafts, self._last, strict=True):
                draft[own] += _ALPHA * error / len(own.rows)
        self._last, self._reward = now, None
        if now:
            self._states.append(self._player.task.world.clock.facts.copy())

    def pay(self, reward: float) -> None:
        self._reward = reward
        if len(self._states) == _STEPS_BETWEEN_REVIEWS:
            self._review()

    def _active(self, action: int) -> list[Active]:
        player, found = self._player, []
        option = int(np.searchsorted(player.appraise()[0], action))
        group, bit = player.options.groups[option], player.options.bits[option]
        for estimator in player.estimators:
            view, counts = player.task.world.sight, estimator.table.counts
            shared = np.flatnonzero(estimator.active[0, : counts[SHARED]])
            own = np.flatnonzero(estimator.active[group, : counts[view.blocks[action]]] & bit)
            rows = np.repeat((SHARED, row_of(estimator, view, action)), (len(shared), len(own)))
            found.append(Active(rows, np.concatenate((shared, own))))
        return found

    def _value(self, active: list[Active]) -> float:
        parts = zip(self._encodings, self._drafts, active, strict=False)
        return sum(float(each.share[0] * draft[own].sum()) for each, draft, own in parts)

    def _review(self) -> None:
        present = [each.weights.copy() for each in self._encodings]
        is_better = False
        if self._is_judge and len(self._states) > 1:
            gains = self._scores(self._drafts) - self._scores(present)
            is_better = gains.mean() > _PROOF * gains.std(ddof=1) / np.sqrt(len(gains)) + 1e-9
        for encoding, draft, weights in zip(self._encodings, self._drafts, present, strict=True):
            encoding.weights[:] = draft if is_better else weights
        self.improvements += bool(is_better)
        self._states.clear()

    def keep_values(self) -> None:
        for encoding, draft in zip(self._encodings, self._drafts, strict=True):
            encoding.weights[SHARED] = draft[SHARED]

    def _scores(self, weights: list[Floats]) -> Floats:
        """From each of the latest real states, with the same luck for any weights."""
        for encoding, own in zip(self._encodings, weights, strict=True):
            encoding.weights[:] = own
        start, random = self._player.task.world.engine.initial_state, np.random.default_rng(0)
        kept, outcomes = start.copy(), []
        for facts in self._states:
            start[: len(facts)] = facts
            outcomes.append(self._player.play(1, random, horizon=_HORIZON))
        start[:] = kept
        return scores_of(outcomes)

"""How long rollouts should be, from what they have shown of this problem so far."""

from collections.abc import Callable

import numpy as np

from rrl_ros.kernels import Floats

_SHORTEST = 4
_CLARITY = 8.0
"""The variance between moves must be this many times that of a move's estimate."""
_DOUBT = 0.5
_PROOF = 2.0
"""Both in standard errors."""


class Foresight:
    """A longer rollout sees more, but is noisier and leaves time for fewer. Where a problem soon
    forgets a move, short ones are far better. Where it does not they mislead, so what they choose
    is audited by rollouts to the horizon.
    """

    def __init__(self, horizon: int) -> None:
        self._weight, self._signal, self._noise = np.zeros((3, horizon))
        """By length: the sums of the variance between moves, and of that within one."""
        self._shortest, self._decisions, self._next_survey = _SHORTEST, 0, 1
        self._gain = self._variance = 0.0
        """Summed over the audits."""

    def length(self, steps_left: int, draws: Callable[[int], float]) -> int:
        """The longest at which moves can be told apart, given the draws that each would get."""
        self._decisions += 1
        if self._decisions == self._next_survey:  # ever more rarely, to measure every length
            self._next_survey *= 4
            return steps_left
        lengths = np.arange(1, steps_left + 1)
        signal = np.maximum.accumulate(self._signal / np.maximum(self._weight, 1))[:steps_left]
        noise = (self._noise / np.maximum(self._weight, 1))[:steps_left]
        is_clear = signal * np.array([*map(draws, lengths.tolist())]) > _CLARITY * noise
        if not is_clear.any():
            return steps_left
        return min(steps_left, max(self._shortest, int(lengths[is_clear][-1])))

    def measure(self, leads: Floats) -> None:
        """`leads[draw, rival, step]` are over the first move, which so counts as one more of 0."""
        draws, _, length = leads.shape
        returns = np.pad(leads, ((0, 0), (1, 0), (0, 0))).cumsum(axis=2)
        returns -= returns.mean(axis=1, keepdims=True)
        noise = returns.var(axis=0, ddof=1).mean(axis=0)
        self._weight[:length] += draws
        self._noise[:length] += draws * noise
        self._signal[:length] += draws * (returns.mean(axis=0) ** 2).mean(axis=0) - noise

    @property
    def is_proven(self) -> bool:
        return self._gain > _PROOF * self._variance**0.5

    def audit(self, length: int, steps_left: int, lead: float, error: float) -> bool:
        """Take note of the true lead of a move that rollouts of that length chose, and say whether
        to make it. One audit is often too noisy to tell, but all of them together are not.
        """
        self._gain, self._variance = self._gain + lead, self._variance + error**2
        is_short = length < steps_left
        # The winner of a noisy race was mostly lucky, but a short race was chosen to be clear.
        is_trusted = self._gain > -_DOUBT * self._variance**0.5 if is_short else self.is_proven
        if is_short and self._gain <= -_PROOF * self._variance**0.5:
            self._shortest, self._gain, self._variance = 2 * length, 0.0, 0.0
        return lead > (-_PROOF if is_trusted else _DOUBT) * error

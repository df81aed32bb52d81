"""The candidate rule distributions, and their cross-entropy update (Sarjant §4.2 to §4.6)."""

from typing import NamedTuple

import numpy as np

from rrl_ros.cerrla.conditions import Draft
from rrl_ros.kernels import Flags, Floats, Longs

_UNDECIDED = 0.5


class Sample(NamedTuple):
    """A policy: for each rule in order, its distribution and its slot there."""

    owners: Longs
    slots: Longs


def kl_sizes(chances: Floats, sizes: Longs) -> Floats:
    """Equation 4.4, by row: from its number of rules while uniform, down to 0. One rule gives 1."""
    entropy = -(chances * np.log(np.maximum(chances, 1e-300))).sum(axis=1)
    return np.where(sizes > 1, sizes * entropy / np.log(np.maximum(sizes, 2)), 1.0)


class Distributions:
    """A row for each, whose seed is in slot 0. A rule that branches off leaves its slot empty."""

    def __init__(self) -> None:
        self.rules: list[list[Draft]] = []
        self.chances, self._votes = np.zeros((0, 1)), np.zeros((0, 1))
        self.present: Flags = np.zeros((0, 1), np.bool_)
        self.usage, self.position, self._places = np.zeros((3, 0))
        self.depths, self.drawn, self.sizes = np.zeros((3, 0), np.int64)

    def add(self, seed: Draft, depth: int) -> int:
        self.rules.append([])
        self._grow(1, 0)
        self.usage, self.position = (np.append(e, _UNDECIDED) for e in (self.usage, self.position))
        self.depths, self._places = np.append(self.depths, depth), np.append(self._places, 0.0)
        self.drawn, self.sizes = np.append(self.drawn, 0), np.append(self.sizes, 0)
        self.fill(len(self.rules) - 1, [seed])
        return len(self.rules) - 1

    def fill(self, owner: int, rules: list[Draft]) -> None:
        """Each new rule gets the share that it would have in a uniform distribution."""
        own = self.rules[owner]
        new = slice(len(own), len(own) + len(rules))
        own += rules
        if len(own) > self.chances.shape[1]:
            self._grow(0, len(own) - self.chances.shape[1])
        self.sizes[owner] += len(rules)
        self.chances[owner] *= 1 - len(rules) / self.sizes[owner]
        self.chances[owner, new], self.present[owner, new] = 1 / self.sizes[owner], True

    def _grow(self, rows: int, columns: int) -> None:
        def grown(old: np.ndarray) -> np.ndarray:
            new = np.zeros(np.add(old.shape, (rows, columns)), old.dtype)
            new[: len(old), : old.shape[1]] = old
            return new

        self.chances, self._votes, self.present = map(
            grown, (self.chances, self._votes, self.present)
        )

    def remove(self, owner: int, slot: int) -> None:
        self.present[owner, slot], self.sizes[owner] = False, self.sizes[owner] - 1
        rest = (self.chances[owner] + 1e-12) * self.present[owner]
        self.chances[owner] = rest / rest.sum()

    def sample(self, random: np.random.Generator) -> Sample:
        """§4.4. A distribution's place varies most while its use is most in doubt."""
        luck = random.random((2, len(self.usage)))
        spread = 0.5 * np.minimum(self.usage, 1 - self.usage)
        order = np.argsort(self.position + spread * random.standard_normal(len(spread)))
        owners = order[(luck[0] < self.usage)[order]]
        totals = self.chances[owners].cumsum(axis=1)
        self.drawn[owners] += 1
        return Sample(owners, (totals > luck[1, owners, None] * totals[:, -1:]).argmax(axis=1))

    def drafts(self, sample: Sample) -> list[Draft]:
        return [self.rules[a][b] for a, b in zip(*map(np.ndarray.tolist, sample), strict=True)]

    def count(self, used: Sample, weight: int) -> None:
        """Enter the rules that an elite policy used, or with -1 take them out again."""
        size = len(used.owners)
        self._votes[used] += weight
        self._places[used.owners] += weight * (np.arange(size) / (size - 1) if size > 1 else 0.5)

    def update(self, elites: int, step: float, is_ready: Flags) -> Floats:
        """Equations 4.2 and 4.8 to 4.10. Returns how far each was from the elites' own
        distribution (Equation 4.11), or 1 where there was nothing to compare.
        """
        votes = self._votes * self.present
        uses = votes.sum(axis=1)
        is_used = is_ready & (uses > 0)
        gaps = votes / np.maximum(uses, 1)[:, None] - self.chances
        steps = step * is_used
        self.chances += steps[:, None] * gaps
        places = self._places / np.maximum(self._votes.sum(axis=1), 1)
        self.position += steps * (places - self.position)
        self.usage += step * is_ready * (uses / elites - self.usage)
        return np.where(is_used, np.abs(gaps).sum(axis=1) / 2, 1.0)

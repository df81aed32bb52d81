"""Compares rule lists on episodes with the same luck, and stops as soon as the answer is plain."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from rrl_ros.cerrla.arena import Arena
from rrl_ros.cerrla.conditions import Draft, as_rule
from rrl_ros.kernels import Floats, Longs
from rrl_ros.learning.episodes import draw_seeds

Drafts = tuple[Draft, ...]
_FIRST_HEAT = 16
NEGLIGIBLE = 0.002
"""As a share of a typical score. A list must gain more to grow, and may lose that to shrink."""


def play_off(
    arena: Arena, rivals: list[Drafts], episodes: int, random: np.random.Generator
) -> Drafts:
    """After each heat the worse half goes, but for ties. Of those left, the shortest wins."""
    totals, played = dict.fromkeys(rivals, 0.0), 0
    while len(totals) > 1 and played < episodes:
        seeds = draw_seeds(random, min(max(_FIRST_HEAT, played), episodes - played))
        for each in totals:
            totals[each] += arena.play([*map(as_rule, each)], seeds).scores.sum()
        played, middle = played + len(seeds), sorted(totals.values())[len(totals) // 2]
        totals = {each: total for each, total in totals.items() if total >= middle}
    best = max(totals, key=lambda each: (totals[each], -sum(draft.size for draft in each)))
    return best if played else rivals[0]


class Champion:
    """The best list so far. Each challenge says whether the rival has taken its place."""

    def __init__(self, arena: Arena, drafts: Drafts, random: np.random.Generator) -> None:
        self._arena, self.drafts, self._random = arena, drafts, random
        self.renew(0)

    def renew(self, episodes: int) -> None:
        """Draws that many for the races to come. Those that it has won on flatter it."""
        self._seeds = draw_seeds(self._random, episodes)
        self._results = np.full((2, episodes), np.nan)

    @property
    def _returns(self) -> Floats:
        """Those that are known."""
        return self._results[1, ~np.isnan(self._results[1])]

    @property
    def mean_return(self) -> float:
        return float(self._returns.mean()) if len(self._returns) else np.nan

    def always_gets(self, best: float, episodes: int) -> bool:
        """In so many new episodes. It stops at the first that falls short."""
        rules = [*map(as_rule, self.drafts)]
        return bool((self._returns >= best).all()) and all(
            self._arena.play(rules, seed).returns[0] >= best
            for seed in draw_seeds(self._random, episodes)[:, None]
        )

    def _scores(self, episodes: Longs) -> Floats:
        if len(new := episodes[np.isnan(self._results[0, episodes])]):
            played = self._arena.play([*map(as_rule, self.drafts)], self._seeds[new])
            self._results[:, new] = played.scores, played.returns
        return self._results[0, episodes]

    def _heats(self, rival: Drafts, first: int) -> Iterator[tuple[float, float, int]]:
        """The rival's mean lead, its standard error, and the episodes so far, as those double."""
        size, done, rules = len(self._seeds), 0, [*map(as_rule, rival)]
        order = np.roll(np.arange(size), self._random.integers(size))
        self._rival, self._used = np.full((2, size), np.nan), np.zeros(len(rival), np.bool_)
        while done < size:
            heat = order[done : (done := min(size, max(first, 2 * done)))]
            *self._rival[:, heat], used = self._arena.play(rules, self._seeds[heat])
            self._used |= used
            leads = self._rival[0, order[:done]] - self._scores(order[:done])
            yield leads.mean(), leads.std() / np.sqrt(max(1, done - 1)) + 1e-12, done

    def _crown(self, rival: Drafts) -> bool:
        """If it has played all the episodes, then without the rules that it never used."""
        is_tested = not np.isnan(self._rival).any() and self._used.any()
        self.drafts = tuple(compress(rival, self._used)) if is_tested else rival
        self._results = self._rival
        return True

    def _margin(self, share: float = NEGLIGIBLE) -> float:
        return share * float(np.nanmean(np.abs(self._results[0])))

    def challenge(self, rival: Drafts) -> bool:
        """For a guess. The bar rises with each heat, so most cost only a few episodes."""
        for heat, (lead, error, done) in enumerate(self._heats(rival, 2)):
            proof = 2.5 if done == len(self._seeds) else 3.5
            if lead > max(proof * error, self._margin()) and done >= _FIRST_HEAT:
                return self._crown(rival)
            if lead <= 0.3 * (heat - 1) * error and (heat or lead):
                break
        return False

    def confirm(self, rival: Drafts) -> bool:
        """For a rival that has other evidence in its favour."""
        for lead, error, done in self._heats(rival, 8):
            proof = 1.3 if done == len(self._seeds) else 2.5
            if lead > max(proof * error, self._margin()):
                return self._crown(rival)
            if lead < -error * (done < 32):
                break
        return False

    def match(self, rival: Drafts, tolerance: float) -> bool:
        """For a simpler one, which may lose that share of a typical score."""
        for lead, error, done in self._heats(rival, 4):
            margin = self._margin(tolerance)
            if lead * done < -margin * len(self._seeds) and lead < -1.5 * error:
                return False
        return lead >= -margin and self._crown(rival)

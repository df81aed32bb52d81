"""The online cross-entropy search for a rule list (Sarjant Algorithm 4.1)."""

from collections.abc import Sequence

import numpy as np

from rrl_ros.cerrla.conditions import Draft
from rrl_ros.cerrla.distributions import Distributions, Sample, kl_sizes
from rrl_ros.cerrla.elites import Elites
from rrl_ros.cerrla.observer import Observer
from rrl_ros.cerrla.settings import Settings
from rrl_ros.kernels import Flags
from rrl_ros.learning.episodes import draw_seeds
from rrl_ros.logic.literals import UNBOUNDED

_LEVEL = 0.7
"""Once this share of the window ties for best, there is nothing left to select by. Equation 4.11
would wait on until chance had picked among rules that are equally good."""
_WIDEST = 48
"""The most conditions that specialise one rule here, of the hundreds that chains can give."""


class CrossEntropy:
    def __init__(
        self, observer: Observer, settings: Settings, random: np.random.Generator,
        seeds: Sequence[Draft] = (),
    ) -> None:  # fmt: skip
        self._observer, self._settings, self._random = observer, settings, random
        self.distributions = Distributions()
        self._elites = Elites(self.distributions.count)
        self._sizes = np.zeros(0)
        self.has_converged = False
        for place, seed in enumerate(seeds):  # §4.8, but in the order given
            owner = self.distributions.add(seed, len(seed.conditions))
            self.distributions.usage[owner] = 1.0
            self.distributions.position[owner] = (place + 0.5) / len(seeds)
        self._take_stock()

    def _take_stock(self) -> None:
        """§4.7.1: a distribution for each action, and for each fact that could be added to it."""
        all_, actions = self.distributions, self._observer.actions
        for name, known in actions.items():
            self._found(root := Draft(name), 0)
            for draft in known.specialisations(root, _WIDEST // len(actions)):
                literals = [each for condition in draft.conditions for each in condition]
                if not any(each.negated or each.bounds != UNBOUNDED for each in literals):
                    self._found(draft, 1)
        for owner in range(len(all_.rules)):
            self._fill(owner)

    def _meaning(self, draft: Draft) -> object:
        known = self._observer.actions.get(draft.action)
        return (draft.action, known.meaning(draft)) if known else draft

    def _found(self, seed: Draft, depth: int) -> int | None:
        """A new distribution, unless that rule has one."""
        meaning, rules = self._meaning(seed), self.distributions.rules
        if any(self._meaning(own[0]) == meaning for own in rules if own[0].action == seed.action):
            return None
        return self.distributions.add(seed, depth)

    def _fill(self, owner: int) -> None:
        all_ = self.distributions
        seed = all_.rules[owner][0]
        if known := self._observer.actions.get(seed.action):
            taken = {*map(self._meaning, [*all_.rules[owner], *(own[0] for own in all_.rules)])}
            offered = known.specialisations(seed, _WIDEST)
            all_.fill(owner, [each for each in offered if self._meaning(each) not in taken])
        self._sizes = kl_sizes(all_.chances, all_.sizes)

    def step(self, *, may_branch: bool = True) -> None:
        """Tries one policy and learns from it."""
        all_, settings = self.distributions, self._settings
        sample = all_.sample(self._random)
        seeds = draw_seeds(self._random, settings.episodes_per_policy)
        scans, played = self._observer.scans, self._observer.play(all_.drafts(sample), seeds)
        least = max((self._sizes * all_.usage).max(), all_.usage.sum(), 1)  # Equation 4.6
        window = round(least / settings.elite_share)
        used = Sample(sample.owners[played.used], sample.slots[played.used])
        self._elites.add(used, played.scores.sum() / len(seeds), round(least), window)
        if elites := len(self._elites):
            step = settings.alpha / window * min(1, elites / round(least))
            is_ready = all_.drawn >= settings.coverage * all_.sizes
            gaps = all_.update(elites, step, is_ready)
            self.has_converged = bool((np.minimum(all_.usage, gaps) < settings.beta).all())
            self._sizes = kl_sizes(all_.chances, all_.sizes)
            if may_branch:
                self._branch(is_ready)
        self.has_converged |= elites >= _LEVEL * window
        if self._observer.scans > scans:
            self._take_stock()

    def _branch(self, is_ready: Flags) -> None:
        """§4.7.2: a rule that stands out in its distribution leaves, and seeds one of its own."""
        all_ = self.distributions
        limits = np.minimum(1 / (all_.depths + 1), all_.usage) * all_.sizes
        favourites = all_.chances.argmax(axis=1)
        for owner in np.flatnonzero(is_ready & (self._sizes <= limits) & (favourites > 0)).tolist():
            all_.remove(owner, slot := favourites[owner])
            new = self._found(all_.rules[owner][slot], all_.depths[owner] + 1)
            self._fill(owner if new is None else new)
            self.has_converged = False

    def best(self) -> list[tuple[Draft, ...]]:
        """The elite policies without the rules that they did not use, the best first."""
        return [*dict.fromkeys(tuple(self.distributions.drafts(e)) for e in self._elites.best())]

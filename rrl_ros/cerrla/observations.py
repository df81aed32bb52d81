"""What has been observed about one action (Sarjant chapter 5).

Each condition has an extension: one bit for each binding of the action in each scene. One condition
implies another if its bits are among the other's, so the simplification rules need no table.
"""

from collections.abc import Collection, Iterable, Iterator
from functools import reduce
from itertools import combinations, groupby, takewhile
from operator import and_
from typing import NamedTuple

import numpy as np

from rrl_ros.cerrla.arena import Arena, Scene
from rrl_ros.cerrla.conditions import (
    Condition,
    Draft,
    Language,
    Ranges,
    cost_of,
    narrower,
    opposite_of,
)
from rrl_ros.cerrla.settings import Settings
from rrl_ros.kernels import Flags
from rrl_ros.logic.concepts import Concept

_MOST_LITERALS = 12
_MOST_CHAINS = 6000
"""Of one length, to look at."""


class Sighting(NamedTuple):
    scene: Scene
    legal: int
    """So many of its bindings are, and they come first."""


def _as_bits(flags: Flags) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


class Observations:
    def __init__(
        self, arena: Arena, action: str, sightings: list[Sighting], ranges: Ranges,
        concepts: list[Concept], settings: Settings,
    ) -> None:  # fmt: skip
        self._arena, self.action, self._simplifies = arena, action, settings.simplify
        self._bits: dict[Condition, int] = {}
        self._scenes, self.ranges = [each.scene for each in sightings], ranges
        is_legal = np.concatenate([np.arange(len(e.scene.bindings)) < e.legal for e in sightings])
        self._legal, self._everywhere = _as_bits(is_legal), (1 << len(is_legal)) - 1
        names_goals = not (arena.is_rddl and settings.links)
        language = Language(arena.vocabulary, action, ranges, names_goals=names_goals)
        self.atoms = self._seen(language.atoms(anywhere=bool(settings.links)))
        found = [*self.atoms, *self._seen(language.derived(concepts))]
        found += self._seen(filter(None, map(opposite_of, found)))
        chains = [each for each in self.atoms if len(each) == 1]
        for _ in range(settings.links):
            longer = sorted({one for each in chains for one in language.longer(each)}, key=cost_of)
            found += (chains := self._seen(longer[:_MOST_CHAINS]))
        self._simplest: dict[int, Condition] = {}
        for each in (found := sorted(found, key=cost_of)):
            self._simplest.setdefault(self._bits[each] & self._legal, each)
        self.conditions = [
            each
            for each in (self._simplest.values() if self._simplifies else found)
            if self._legal & ~self._bits[each]
        ]
        """What a rule may gain: true of some legal actions, but not of all (Equation 5.13)."""
        sizes = groupby(self.conditions, lambda each: min(3, int(cost_of(each)[0])))
        self.by_size = [[*own] for _, own in sizes]

    def _seen(self, conditions: Iterable[Condition]) -> list[Condition]:
        """Those that have held for a legal action."""
        self._look_at(conditions := [*dict.fromkeys(conditions)])
        return sorted((each for each in conditions if self._bits[each] & self._legal), key=cost_of)

    def _look_at(self, conditions: Iterable[Condition]) -> None:
        if new := [each for each in conditions if each not in self._bits]:
            holds = self._arena.survey(self.action, new, self._scenes)
            self._bits.update(zip(new, map(_as_bits, holds), strict=True))

    def extension(self, conditions: Collection[Condition], within: int | None = None) -> int:
        """By default among the legal actions."""
        self._look_at(conditions)
        bits = map(self._bits.__getitem__, conditions)
        return reduce(and_, bits, self._legal if within is None else within)

    def implies(self, premises: Collection[Condition], conclusion: Condition) -> bool:
        """Whether the action is legal or not."""
        return not self.extension(premises, self._everywhere) & ~self.extension([conclusion], -1)

    @property
    def rlgg(self) -> list[Condition]:
        """All that is true of the arguments whenever the action is legal (§5.2). A rule proposes
        only legal actions, so each rule has these conditions without saying so.
        """
        always = (each for each in self.atoms if not self._legal & ~self._bits[each])
        return [each for each in always if any(type(t) is int for e in each for t in e.terms)]

    @property
    def precondition(self) -> Draft:
        """The RLGG, simplified."""
        return Draft(self.action, self._without_implied(self.rlgg, self._everywhere))

    def _without_implied(
        self, conditions: Iterable[Condition], within: int
    ) -> frozenset[Condition]:
        kept = {*conditions}
        whole = self.extension(kept, within)
        for each in sorted(kept, key=cost_of, reverse=True):
            if self.extension(kept - {each}, within) == whole:
                kept.remove(each)
        return frozenset(kept)

    def simplified(self, conditions: frozenset[Condition]) -> Draft | None:
        """§5.4: what is implied goes, and a pair gives way to one that says the same. None if the
        conditions have never held together, or are too many.
        """
        if sum(map(len, conditions)) > _MOST_LITERALS:
            return None
        if not self._simplifies:
            return Draft(self.action, conditions)
        if not self.extension(conditions):
            return None
        kept = self._without_implied(conditions, self._legal)
        conditions = frozenset(self._simplest.get(self.extension([each]), each) for each in kept)
        for pair in combinations(sorted(conditions, key=cost_of), 2):
            one = self._simplest.get(self.extension(pair))
            if one and cost_of(one)[0] < sum(cost_of(each)[0] for each in pair):
                return self.simplified(conditions - {*pair} | {one})
        return Draft(self.action, conditions)

    def specialisations(self, draft: Draft, most: int) -> list[Draft]:
        """One step more specific (§5.5), by the `most` simplest conditions, and each only once."""
        found = {self.meaning(draft): draft}
        for conditions in self._steps_from(draft.conditions, most):
            if each := self.simplified(conditions):
                found.setdefault(self.meaning(each), each)
        return [*found.values()][1:]

    def plainer(self, condition: Condition) -> list[Condition]:
        """Of the simpler conditions that it implies, the narrowest, if there is any."""
        own, cost = self.extension([condition]), cost_of(condition)[0]
        simpler = takewhile(lambda each: cost_of(each)[0] < cost, self.conditions)
        implied = [each for each in simpler if not own & ~self._bits[each]]
        return sorted(implied, key=lambda each: self.extension([each]).bit_count())[:1]

    def beside(self, drafts: Iterable[Draft]) -> list[Condition]:
        """Their conditions that are not on offer."""
        own = {each for draft in drafts if draft.action == self.action for each in draft.conditions}
        return sorted(own - {*self.conditions}, key=cost_of)

    def meaning(self, draft: Draft) -> object:
        """Equal for rules that are known to say the same."""
        return self.extension(draft.conditions) if self._simplifies else draft

    def _steps_from(self, own: frozenset[Condition], most: int) -> Iterator[frozenset[Condition]]:
        for condition in sorted(own, key=cost_of):
            self._look_at(parts := narrower(condition, self.ranges))
            yield from (own - {condition} | {each} for each in parts)
        yield from (own | {each} for each in self.conditions[:most] if opposite_of(each) not in own)

    def simplification_rules(self) -> Iterator[tuple[Condition, Condition, bool]]:
        """Those with one premise: it, what it implies, and whether the two are equivalent."""
        signed = [*self.atoms, *filter(None, map(opposite_of, self.atoms))]
        telling = [e for e in signed if self.extension([e], -1) not in (0, self._everywhere)]
        for first, second in combinations(telling, 2):
            forth, back = self.implies([first], second), self.implies([second], first)
            if first in self.atoms and (forth or (back and second in self.atoms)):
                yield (first, second, back) if forth else (second, first, False)

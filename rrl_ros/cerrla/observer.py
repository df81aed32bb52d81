"""Keeps what is known of every action up to date, as play reaches new kinds of state (§5.1)."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from math import isfinite

import numpy as np

from rrl_ros.cerrla.arena import Arena, Moment, Played, Scene
from rrl_ros.cerrla.conditions import Draft, as_rule
from rrl_ros.cerrla.observations import Observations, Sighting
from rrl_ros.cerrla.settings import Settings
from rrl_ros.kernels import Words
from rrl_ros.learning.episodes import draw_seeds
from rrl_ros.learning.rule_lists.derived import derived_relations
from rrl_ros.learning.rule_lists.rules import ANY_ACTION

_SCENES = 80
"""For each action, from each scan."""
_MOST_LEGAL, _IMAGINED = 256, 16
"""Bindings, in each of those."""
_STEPS_IN_A_SCAN = 400
_LONGEST_SCAN = 30
_GROWTH = 4
"""The next scan comes when the episodes have grown by this factor."""


class Observer:
    def __init__(self, arena: Arena, settings: Settings, random: np.random.Generator) -> None:
        self.arena, self._settings, self._random = arena, settings, random
        self._concepts = derived_relations(arena.vocabulary, settings.concepts) * arena.is_rddl
        self._sightings: dict[str, list[Sighting]] = defaultdict(list)
        self._moments: list[Moment] = []
        self.actions: dict[str, Observations] = {}
        self.ranges: dict[str, tuple[float, float]] = {}
        """The least and the greatest that each numeric predicate has been."""
        self.scans = self._due = self._watched = 0

    def look_around(self, episodes: int, guide: Sequence[Draft] = ()) -> None:
        """The first scan, after no more than so many episodes. Every other one is played at random
        throughout, and the rest where the `guide` has no rule.
        """
        while not self.scans:
            first = guide if self.arena.episodes % 2 else ()
            self.play([*first, Draft(ANY_ACTION)], draw_seeds(self._random, 1))
            if self.arena.episodes >= episodes and not self.scans:
                self.scan(self._moments)

    @property
    def is_due(self) -> bool:
        return self.arena.episodes >= self._due

    def play(self, drafts: Sequence[Draft], seeds: Words) -> Played:
        is_watching = self.is_due
        onlooker = self._moments.append if is_watching else None
        played = self.arena.play([*map(as_rule, drafts)], seeds, onlooker)
        self._watched += len(seeds) * is_watching
        if len(self._moments) >= _STEPS_IN_A_SCAN or self._watched >= _LONGEST_SCAN:
            self.scan(self._moments)
        return played

    def scan(self, moments: list[Moment]) -> None:
        shuffled = [moments[each] for each in self._random.permutation(len(moments)).tolist()]
        for block, name in enumerate(self.arena.vocabulary.blocks):
            for moment in islice((each for each in shuffled if block in each.blocks), _SCENES):
                self._sightings[name].append(self._sighting(moment, block))
        self.actions = {
            name: Observations(self.arena, name, own, self.ranges, self._concepts, self._settings)
            for name, own in self._sightings.items()
        }
        self._moments, self._watched = [], 0
        self.scans, self._due = self.scans + 1, _GROWTH * self.arena.episodes

    def _sighting(self, moment: Moment, block: int) -> Sighting:
        legal = self._random.permutation(moment.options[moment.blocks == block])[:_MOST_LEGAL]
        scene = self.arena.imagine(Scene(moment.state, legal), block, _IMAGINED, self._random)
        for name, value in self.arena.numbers_in(scene):
            low, high = self.ranges.get(name, (np.inf, -np.inf))
            if isfinite(value):
                self.ranges[name] = min(low, value), max(high, value)
        return Sighting(scene, len(legal))

"""Where rule lists are tried: RDDL problems, or an environment written in Python."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from rrl_ros.kernels import Flags, Floats, Ints, Words
from rrl_ros.learning.rule_lists.proposing import Encoder, RuleTable
from rrl_ros.learning.rule_lists.rules import Rule
from rrl_ros.learning.vocabulary import Vocabulary
from rrl_ros.logic.concepts import Concept
from rrl_ros.logic.literals import Conjunction


class Played(NamedTuple):
    """By episode, and by rule."""

    scores: Floats
    returns: Floats
    used: Flags


class Moment(NamedTuple):
    """Just before a decision. Only the arena can read `state`, and what `options` number."""

    state: Any
    options: Ints
    blocks: Ints
    favoured: Flags
    """The options among which the rules leave it to chance."""
    rule: int
    """The one that decides, or else their number."""
    reward: float
    """Since the last decision."""


Onlooker = Callable[[Moment], int | None]
"""It may name an option to take instead."""


class Scene(NamedTuple):
    """A state, and some ways to bind one action in it."""

    state: Any
    bindings: Ints


class Arena(ABC):
    step_limit: int
    """What a run may spend by default."""
    is_rddl: bool
    """If so it works out derived relations, and it may have many goals at once."""
    combines: bool
    """Whether several actions make up one move."""
    constants = frozenset[str]()
    """The numbers that belong to no object, and that no step can change."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self._encoder = vocabulary, Encoder(vocabulary)
        self.episodes = self.steps = 0
        self.earned, self.worst, self.best = 0.0, np.inf, -np.inf
        """The sum of all returns so far, the least and the greatest."""

    def play(self, rules: Sequence[Rule], seeds: Words, onlooker: Onlooker | None = None) -> Played:
        """An episode for each seed."""
        table, concepts = self._encoder.table(rules)
        scores, returns = self._play(table, concepts, seeds, onlooker)
        plain = returns.tolist()
        self.episodes, self.earned = self.episodes + len(plain), self.earned + sum(plain)
        self.worst, self.best = min(self.worst, *plain), max(self.best, *plain)
        return Played(scores, returns, table.used)

    @abstractmethod
    def _play(
        self, table: RuleTable, concepts: list[Concept], seeds: Words, onlooker: Onlooker | None
    ) -> tuple[Floats, Floats]:
        """The scores and the returns. It counts the steps."""

    @abstractmethod
    def imagine(self, scene: Scene, block: int, count: int, random: np.random.Generator) -> Scene:
        """With up to so many more bindings, whether they are legal or not."""

    @abstractmethod
    def numbers_in(self, scene: Scene) -> Iterator[tuple[str, float]]:
        """By predicate. The least and the greatest will do."""

    @abstractmethod
    def _proposals(
        self, table: RuleTable, concepts: list[Concept], scenes: Sequence[Scene]
    ) -> Iterator[Flags]:
        """For each scene, by rule and binding."""

    def survey(
        self, action: str, conditions: Sequence[Conjunction], scenes: Sequence[Scene]
    ) -> Flags:
        """Whether each condition holds, for each binding of each scene."""
        table, concepts = self._encoder.table([Rule(action, each) for each in conditions])
        return np.hstack([each.copy() for each in self._proposals(table, concepts, scenes)])

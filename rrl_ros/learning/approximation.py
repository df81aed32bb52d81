"""A linear approximation of the Q-function, as plain data and as kernels run it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rrl_ros.errors import InputError
from rrl_ros.kernels import Floats
from rrl_ros.learning.base_features import BIAS
from rrl_ros.learning.contexts import ContextName, new_contexts
from rrl_ros.learning.features import FeatureSet, with_parents
from rrl_ros.learning.observation import Task
from rrl_ros.learning.q_function import Estimator, object_limit
from rrl_ros.learning.vocabulary import SHARED, Vocabulary
from rrl_ros.logic.concepts import predicates_of
from rrl_ros.logic.literals import Conjunction
from rrl_ros.logic.matcher import new_search

Rules = dict[Conjunction, float]


@dataclass(frozen=True)
class Approximation:
    features: list[list[Conjunction]]
    """The shared block's, those of doing nothing, then each action's."""
    weights: list[list[float]]
    """A row for each block, or else the shared block's and one for each of `owners`."""
    owners: tuple[tuple[int, str], ...] = ()
    """The ground actions with their blocks, where each has weights of its own."""
    parents: list[list[tuple[int, int]]] = field(default_factory=list)
    """For each feature, the two that it switches off. Given only for a sparse summary."""
    contexts: tuple[ContextName, ...] = ()
    share: float = 1.0
    omitted: list[list[int]] = field(default_factory=list)
    """For each of `owners`, the features of its block that MBFS denies it."""

    @classmethod
    def of_rules(cls, blocks: list[Rules]) -> "Approximation":
        features = [*map(with_parents, blocks)]
        pairs = zip(blocks, features, strict=True)
        return cls(features, [[rules.get(each, 0.0) for each in own] for rules, own in pairs])

    @classmethod
    def blank(cls, vocabulary: Vocabulary) -> "Approximation":
        """One that values every action alike."""
        return cls.of_rules([{BIAS: 0.0} for _ in vocabulary.blocks])

    @property
    def kind(self) -> str:
        terms = (each.terms for block in self.features for feature in block for each in feature)
        return "ground" if self.owners and not any(terms) else "first-order"

    @property
    def blocks_of_rows(self) -> list[int]:
        own = [block for block, _ in self.owners] or range(1, len(self.features))
        return [SHARED, *own]

    @cached_property
    def rules(self) -> list[Rules]:
        """By block; not for decoupled weights."""
        return [
            dict(zip(*pair, strict=True)) for pair in zip(self.features, self.weights, strict=True)
        ]

    def carried(self, old: Vocabulary, new: Vocabulary) -> "Approximation":
        """Without what the new vocabulary cannot express. Not for decoupled weights."""
        features, weights, parents = [], [], []
        for name in new.blocks:
            block = [*old.blocks].index(name) if name in old.blocks else None
            own = [BIAS] if block is None else self.features[block]
            kept = [place for place, each in enumerate(own) if can_express(new, each)]
            features.append([own[place] for place in kept])
            weights.append([0.0] if block is None else [self.weights[block][n] for n in kept])
            if self.parents:
                pairs = [(0, 0)] if block is None else [self.parents[block][n] for n in kept]
                parents.append([(kept.index(first), kept.index(second)) for first, second in pairs])
        return replace(self, features=features, weights=weights, parents=parents)


def can_express(vocabulary: Vocabulary, feature: Conjunction) -> bool:
    return all(each in vocabulary.predicates for each in predicates_in(feature))


def predicates_in(feature: Conjunction) -> Iterator[str]:
    for predicate, *_ in feature:
        yield from [predicate] if isinstance(predicate, str) else predicates_of(predicate)


def owners_of(task: Task) -> tuple[tuple[int, str], ...]:
    names = map(task.simulator.names.label, range(task.simulator.action_count))
    return tuple(zip(task.world.sight.blocks.tolist(), names, strict=True))


class Encoding:
    """An approximation's arrays, which all its estimators share. Learners change them in place."""

    def __init__(self, source: Approximation, vocabulary: Vocabulary, room: int = 0) -> None:
        self.source = source
        self.features = FeatureSet(vocabulary, source.features, source.parents, room)
        self.weights: Floats = np.zeros((len(source.weights), self.features.table.lengths.shape[1]))
        for row, weights in zip(self.weights, source.weights, strict=True):
            row[: len(weights)] = weights
        self.share = np.array([source.share])
        self._omitted = np.zeros(self.weights.shape if source.omitted else (0, 0), np.bool_)
        for flags, features in zip(self._omitted[1:], source.omitted, strict=True):
            flags[features] = True

    def snapshot(self) -> Approximation:
        features, table = [[*block] for block in self.features.blocks], self.features.table
        sizes = [len(features[block]) for block in self.source.blocks_of_rows]
        parents = [
            [*map(tuple, row[: len(own)].tolist())]
            for row, own in zip(table.parents, features, strict=True)
        ]
        return replace(
            self.source,
            features=features,
            weights=[row[:size].tolist() for row, size in zip(self.weights, sizes, strict=True)],
            parents=parents if self.source.parents else [],
            share=float(self.share[0]),
        )

    def estimator(self, task: Task) -> Estimator:
        source, view, table = self.source, task.world.sight, self.features.table
        if source.owners and source.owners != owners_of(task):
            cause = "weights for ground actions fit only instances with the same objects"
            raise InputError(cause, task.problem.instance.at)
        groups = len(view.blocks) // 64 + len(table.counts) + 1
        return Estimator(
            table=table,
            weights=self.weights,
            decoupled=bool(source.owners),
            omitted=self._omitted,
            sparse=bool(source.parents),
            share=self.share,
            concepts=self.features.program.table(task.size, task.edges),
            contexts=new_contexts(source.contexts, task.vocabulary, object_limit(view)),
            search=new_search(len(task.vocabulary.types), object_limit(view)),
            active=np.zeros((groups, self.weights.shape[1]), np.uint64),
            values=np.zeros(len(view.blocks)),
        )


def blank(task: Task) -> tuple[Estimator]:
    """For a player that goes by rules: kernels cannot take an empty tuple."""
    return (Encoding(Approximation.blank(task.vocabulary), task.vocabulary).estimator(task),)

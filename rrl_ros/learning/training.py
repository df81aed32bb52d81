"""Trains a policy on a set of problems, in rounds of episodes."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.learning.discovery import Discovery
from rrl_ros.learning.double_q import Rates, new_learner
from rrl_ros.learning.episodes import Player
from rrl_ros.learning.features import SHARED, FeatureSet, base_features, block_signatures
from rrl_ros.learning.observation import make_task
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.settings import Settings
from rrl_ros.learning.vocabulary import Vocabulary, infer_vocabulary
from rrl_ros.logic.literals import Conjunction
from rrl_ros.rddl.problem import Problem

Progress = Callable[[int, float], None]
"""Told the episodes played so far, and their latest mean return."""
_ROUNDS_BETWEEN_VALIDATIONS = 4


@dataclass(frozen=True)
class Trained:
    policy: Policy
    episodes: int
    steps: int


def train(
    problems: list[Problem],
    settings: Settings | None = None,
    *,
    hidden: Collection[str] = (),
    seed: int = 0,
    start: Policy | None = None,
    progress: Progress = lambda episodes, mean_return: None,
) -> Trained:
    """The result is the best policy met on the way, by its greedy return on `problems`."""
    settings = settings or Settings()
    vocabulary = _vocabulary(problems, settings, hidden, start)
    features, weights = _initial_features(problems, vocabulary, settings, start)
    players = [Player(make_task(each, vocabulary), features.table, weights) for each in problems]
    learner, discovery = new_learner(weights), Discovery(features, settings)
    training_seed, validation_seed = np.random.SeedSequence(seed).spawn(2)
    validation_seeds = validation_seed.spawn(len(players))
    rounds = min(settings.rounds, settings.episodes)
    best, best_return, played, steps = weights, -np.inf, 0, 0

    for number in range(rounds):
        rates = _rates(settings, number / max(1, rounds - 1), transferred=start is not None)
        until = settings.episodes * (number + 1) // rounds
        shares = np.bincount(np.arange(played, until) % len(players), minlength=len(players))
        earned = 0.0
        for player, share in zip(players, shares, strict=True):
            player.task.simulator.seed(training_seed.spawn(1)[0])
            outcomes = player.play(share, rates, learner, discovery.candidates)
            earned, steps = earned + outcomes.returns.sum(), steps + int(outcomes.steps.sum())
        progress(until, earned / (until - played))
        played, rounds_left = until, rounds - 1 - number
        if rates.discovery_sampling:
            discovery.admit()
        if settings.validation_episodes and rounds_left % _ROUNDS_BETWEEN_VALIDATIONS == 0:
            score = _validate(players, validation_seeds, settings.validation_episodes)
            if score >= best_return:
                best, best_return = weights.copy(), score

    blocks = [
        dict(zip(block, row.tolist(), strict=False))
        for block, row in zip(features.blocks, best, strict=True)
    ]
    return Trained(Policy(vocabulary, blocks), played, steps)


def _vocabulary(
    problems: list[Problem], settings: Settings, hidden: Collection[str], start: Policy | None
) -> Vocabulary:
    if start:
        return start.vocabulary.hiding(hidden, problems[0].domain)
    vocabulary = infer_vocabulary(problems, hidden)
    return vocabulary if settings.location_context else replace(vocabulary, location=None)


def _initial_features(
    problems: list[Problem], vocabulary: Vocabulary, settings: Settings, start: Policy | None
) -> tuple[FeatureSet, Floats]:
    """The base features, then those of `start` that are still in view (Eq. 3.5)."""
    lone = {type_ for type_ in vocabulary.types if all(len(p.objects[type_]) < 2 for p in problems)}
    usable = {
        name for name in vocabulary.predicates if settings.goal_context or "wanted:" not in name
    }
    blocks: list[dict[Conjunction, float]] = []
    for number, signature in enumerate(block_signatures(vocabulary)):
        base = dict.fromkeys(
            base_features(vocabulary, signature, lone, shared=number == SHARED), 0.0
        )
        known = base | start.blocks[number] if start else base
        blocks.append({
            feature: known[feature]
            for feature in sorted(known, key=len)
            if all(literal.predicate in usable for literal in feature)
        })  # fmt: skip
    features = FeatureSet(vocabulary, [list(block) for block in blocks], settings.most_discovered)
    return features, features.arrange(blocks)


def _rates(settings: Settings, done: float, *, transferred: bool) -> Rates:
    """α falls linearly and ε exponentially (Table 3.1)."""
    first, last = settings.epsilon
    first = settings.epsilon_after_transfer if transferred else first
    discovering = done < settings.discovery_until and settings.tau > 0
    return Rates(
        alpha=float(np.interp(done, (0, 1), settings.alpha)),
        epsilon=first * (last / first) ** done,
        gamma=settings.gamma,
        trace_decay=settings.trace_decay,
        action_gap=settings.action_gap,
        discovery_sampling=settings.discovery_sampling * discovering,
    )


def _validate(players: list[Player], seeds: list[np.random.SeedSequence], episodes: int) -> float:
    """Every validation meets the same luck."""
    total = 0.0
    for player, seed in zip(players, seeds, strict=True):
        player.task.simulator.seed(seed)
        total += player.play(-(-episodes // len(players))).returns.sum()
    return total

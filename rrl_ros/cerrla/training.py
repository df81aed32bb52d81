"""Trains a rule list: the cross-entropy search, a play-off of its elites, and then refinement."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from rrl_ros.cerrla.arena import Arena
from rrl_ros.cerrla.budget import Budget
from rrl_ros.cerrla.conditions import as_draft, as_rule
from rrl_ros.cerrla.observer import Observer
from rrl_ros.cerrla.problems import Problems
from rrl_ros.cerrla.races import Champion, Drafts, play_off
from rrl_ros.cerrla.refinement import OTHERWISE, Refinement
from rrl_ros.cerrla.search import CrossEntropy
from rrl_ros.cerrla.settings import Settings
from rrl_ros.errors import InputError
from rrl_ros.learning.approximation import predicates_in
from rrl_ros.learning.observation import Task
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.rule_lists.reading import parse_rules
from rrl_ros.learning.rule_lists.rules import Rule
from rrl_ros.learning.rule_lists.writing import file_text
from rrl_ros.learning.training import Point, Progress
from rrl_ros.learning.vocabulary import Vocabulary, infer_vocabulary
from rrl_ros.rddl.problem import Problem

_FINALISTS, _POLICIES_BEFORE_HINDSIGHT = 24, 40
_PLAY_OFF, _QUICK_PLAY_OFF = 128, 16
"""Episodes for each finalist, at most."""
_SHARE_ALONE, _SHARE_BEFORE_REFINEMENT = 0.9, 0.2
"""Of the budget, for the cross-entropy search."""


class Trained(NamedTuple):
    policy: Policy
    rules: tuple[Rule, ...]
    curve: list[Point]
    observer: Observer


def arena_of(problems: list[Problem], hidden: Collection[str], settings: Settings) -> Problems:
    vocabulary = infer_vocabulary(problems, hidden, settings.knowledge, for_rules=True)
    tasks = [Task(each, vocabulary, timing=settings.timing) for each in problems]
    return Problems(tasks, settings.wandering)


def train(
    arena: Arena, settings: Settings | None = None, *, seed: int = 0, start: Sequence[Rule] = (),
    progress: Progress = lambda played, episodes, mean_return: None,
) -> Trained:  # fmt: skip
    """Each rule of `start` seeds a distribution, and their list is one of the finalists."""
    settings, random = settings or Settings(), np.random.default_rng([seed, 7])
    budget, observer = Budget(arena, settings.episodes, progress), Observer(arena, settings, random)
    seeds = tuple(map(as_draft, start))
    with threadpool_limits(1):  # the sums of several threads do not repeat exactly
        observer.look_around(budget.total // 10, seeds)
        if not observer.actions:
            raise InputError("there is nothing to learn: no episode came to a decision")
        finalists = _search(
            CrossEntropy(observer, settings, random, seeds), budget, settings, arena
        )
        plain = finalists[:3]
        if settings.refine:
            finalists = [(*each[: settings.most_rules - 1], OTHERWISE) for each in [*plain, ()]]
        finalists = [seeds] * bool(seeds) + finalists
        episodes = _QUICK_PLAY_OFF if settings.refine else _PLAY_OFF
        best = play_off(arena, finalists, min(episodes, budget.left // len(finalists)), random)
        if best == (OTHERWISE,) and not (arena.is_rddl or arena.combines):
            best = _stopping_if_it_pays(arena, best, plain, budget, random)
        if settings.refine:
            best = Refinement(observer, best, budget, settings.most_rules, random).run()
    budget.note(is_last=True)
    rules = [*map(as_rule, best)] or [Rule("noop")]
    vocabulary = _without_idle_constants(arena, rules)
    listed = parse_rules(file_text(rules, vocabulary), vocabulary)
    return Trained(Policy.of_rules(vocabulary, listed), listed.rules, budget.curve, observer)


def _stopping_if_it_pays(
    arena: Arena, best: Drafts, plain: list[Drafts], budget: Budget, random: np.random.Generator
) -> Drafts:
    """If no rule improves on `any`, that may be why: in a game, to propose nothing is a move too,
    and a list that ends in `any` never makes it.
    """
    champion = Champion(arena, best, random)
    champion.renew(episodes := min(4 * _QUICK_PLAY_OFF, budget.left // 10))
    for each in plain if episodes else ():
        champion.challenge(each)
    return champion.drafts


def _without_idle_constants(arena: Arena, rules: list[Rule]) -> Vocabulary:
    """So that the policy fits a version of its domain that calls a step's cost something else."""
    idle = arena.constants - {name for each in rules for name in predicates_in(each.conditions)}
    fluents = {name: own for name, own in arena.vocabulary.fluents.items() if name not in idle}
    return replace(arena.vocabulary, fluents=fluents)


def _search(search: CrossEntropy, budget: Budget, settings: Settings, arena: Arena) -> list[Drafts]:
    """Hindsight learns far more from an episode, so where that follows, this only starts it."""
    share = _SHARE_BEFORE_REFINEMENT if settings.refine else _SHARE_ALONE
    is_brief = settings.refine and not arena.combines
    for _ in range(_POLICIES_BEFORE_HINDSIGHT if is_brief else budget.total):
        if (
            search.has_converged
            or budget.spent > share
            or budget.left < settings.episodes_per_policy
        ):
            break
        # A distribution that branched off near the end would have no time to learn (§6.1).
        search.step(may_branch=budget.spent < 0.9 * share)
        budget.note()
    return search.best()[:_FINALISTS] or [()]

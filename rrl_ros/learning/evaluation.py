"""Plays a policy without learning, and sums up."""

import time
from collections import Counter
from collections.abc import Callable, Collection
from functools import partial

import numpy as np

from rrl_ros.learning.approximation import Approximation
from rrl_ros.learning.episodes import joined
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.search.searcher import Searcher
from rrl_ros.learning.search.settings import Search
from rrl_ros.learning.timed.settings import Timing
from rrl_ros.learning.timed.timekeeper import Timekeeper
from rrl_ros.learning.vocabulary import infer_vocabulary
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.rollouts import summarise
from rrl_ros.rddl.syntax import Domain

_EPISODES_BETWEEN_REPORTS = 200


def no_policy(problems: list[Problem], hidden: Collection[str] = ()) -> Policy:
    """One that values every action alike, for a search to work alone."""
    vocabulary = infer_vocabulary(problems, hidden)
    return Policy(vocabulary, (Approximation.blank(vocabulary),))


def evaluate(
    policy: Policy,
    problems: list[Problem],
    episodes: int,
    *,
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda played, episodes: None,
    search: Search | None = None,
    model: Domain | None = None,
    timing: Timing | None = None,
) -> dict[str, float]:
    """Play `episodes` on each problem. A search plans in `model`, or else in the true domain."""
    random, parts, goals = np.random.default_rng([seed, 3]), [], []
    mishaps: Counter[str] = Counter()
    played, seconds = 0, 0.0
    # Its own goals come from a learned model, and are no measure of what it achieves.
    is_guessing, hidden = policy.method == "gk", policy.vocabulary.hidden_in(problems[0].domain)
    judge = infer_vocabulary(problems, hidden) if is_guessing else None
    kind = Timekeeper if timing and timing.deadlines else Searcher
    new_player = partial(policy.player, judge=judge if timing else None)
    for problem in problems:
        player = policy.player(problem, judge, timing=timing)
        player.play(0, random)  # loads the kernels, which is no part of a decision
        goals.append(len(player.task.world.goals))
        searcher = kind(player, new_player, search, seed, model) if search else None
        for first in range(0, episodes, 1 if searcher else _EPISODES_BETWEEN_REPORTS):
            began, count = time.perf_counter(), min(_EPISODES_BETWEEN_REPORTS, episodes - first)
            parts.append(searcher.play(random) if searcher else player.play(count, random))
            seconds += time.perf_counter() - began
            played += len(parts[-1].returns)
            progress(played, episodes * len(problems))
        mishaps.update(player.task.simulator.mishaps())
    outcomes = joined(parts)
    summary = summarise(outcomes.returns)
    summary["seconds_per_decision"] = seconds / max(1, int(outcomes.decisions.sum()))
    if any(goals):
        summary["success_rate"] = float(np.mean(outcomes.goals == np.repeat(goals, episodes)))
        summary["goals"] = float(outcomes.goals.mean())
        summary["dead_ends"] = float(outcomes.dead_ends.mean())
    if timing:
        summary["violations"] = float(outcomes.violations.mean())
        summary["elapsed"] = float(outcomes.seconds.mean())
    return summary | mishaps

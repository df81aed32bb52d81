"""The policy that a run uses when it is given none: trained once, then kept in the cache."""

import hashlib
from pathlib import Path

from rrl_ros.domains.service_robot import HIDDEN, generate
from rrl_ros.errors import InputError
from rrl_ros.files import bundled, cache_folder
from rrl_ros.kernels import source_digest
from rrl_ros.learning.storage import load, save
from rrl_ros.learning.training import Progress, train
from rrl_ros.rddl.problem import Problem

_UNKNOWN_TO_A_ROBOT = (*HIDDEN, "PROB_NEED_ASSISTANCE", "PROB_LOSING_LOCALISATION")


def cached_folder() -> Path:
    """Named by all that the policy depends on, so an outdated one is never used."""
    sources = (
        source_digest(__name__).encode() + bundled("rddl/service_robot/domain.rddl").read_bytes()
    )
    return cache_folder() / "policies" / hashlib.sha256(sources).hexdigest()[:16]


def is_cached() -> bool:
    try:
        load(cached_folder())
    except InputError:
        return False
    return True


def _small_problem(seed: int) -> Problem:
    """Mostly, calls are rare: else it pays to wait beside someone who has not called yet."""
    sizes = {"people": 2 + seed % 2, "items": 4 + seed % 3, "tables": 3 + seed % 3}
    calling = 0.08 if seed % 4 else 0.3
    return generate(seed, **sizes, requests=2 + seed % 5, carried=0.25, known=0.2, calling=calling)


def train_default_policy(progress: Progress = lambda played, episodes, mean_return: None) -> None:
    problems = [_small_problem(seed) for seed in range(40)]
    save(train(problems, hidden=_UNKNOWN_TO_A_ROBOT, progress=progress).policy, cached_folder())

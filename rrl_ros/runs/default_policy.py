"""The policy that a run uses when it is given none: trained once, then kept in the cache."""

import hashlib
from pathlib import Path

from rrl_ros.domains.service_robot import HIDDEN, generate
from rrl_ros.errors import InputError
from rrl_ros.files import bundled, cache_folder
from rrl_ros.kernels import source_digest
from rrl_ros.learning.settings import Settings
from rrl_ros.learning.storage import load, save
from rrl_ros.learning.training import Progress, train

SETTINGS = Settings(episodes=8000, validation_episodes=160)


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


def train_default_policy(progress: Progress = lambda episodes, mean_return: None) -> None:
    """On small problems, with two or three people and four to six items."""
    problems = [
        generate(
            seed, 2 + seed % 2, 4 + seed % 3, 3 + seed % 3, 2 + seed % 5, carried=0.25, known=0.2
        )
        for seed in range(40)
    ]
    save(train(problems, SETTINGS, hidden=HIDDEN, progress=progress).policy, cached_folder())

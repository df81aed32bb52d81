import os

import pytest
from hypothesis import settings

from rrl_ros.learning.storage import load
from rrl_ros.robot_runs.default_policy import cached_folder, is_cached, train_default_policy
from rrl_ros.robot_runs.isolation import isolated_environment

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100
)
settings.load_profile("seeded")

_isolation = isolated_environment()


def pytest_addoption(parser):
    parser.addoption(
        "--exhaustive", action="store_true", help="try every RDDL instance, and fuzz for longer"
    )


def pytest_configure():
    """Before collection, since launch_testing starts its processes without fixtures."""
    environment = _isolation.__enter__()
    os.environ.clear()
    os.environ.update(environment)


def pytest_unconfigure():
    _isolation.__exit__(None, None, None)


@pytest.fixture(scope="session")
def policy_folder():
    if not is_cached():
        train_default_policy()
    return cached_folder()


@pytest.fixture(scope="session")
def policy(policy_folder):
    return load(policy_folder)

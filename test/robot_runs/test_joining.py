"""How `rrl request` and `rrl status` find a run."""

import os
import subprocess
import sys

import pytest

from rrl_ros.errors import InputError
from rrl_ros.robot_runs.isolation import environment_of_run, isolated_environment, joinable


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RRL_CACHE", str(tmp_path))


def test_the_one_live_run_is_joined_whatever_the_users_settings(monkeypatch):
    with isolated_environment() as run, joinable(run):
        monkeypatch.setenv("ROS_STATIC_PEERS", "127.0.0.2")
        assert environment_of_run(None) == run
    assert environment_of_run(None) == dict(os.environ)
    assert environment_of_run(7)["ROS_DOMAIN_ID"] == "7"


def test_one_of_several_runs_must_be_named():
    with isolated_environment() as one, isolated_environment() as two, joinable(one), joinable(two):
        with pytest.raises(InputError, match=one["ROS_DOMAIN_ID"]):
            environment_of_run(None)
        assert environment_of_run(int(two["ROS_DOMAIN_ID"])) == two


def test_the_record_of_a_killed_run_lapses(tmp_path):
    script = (
        "import os; from rrl_ros.robot_runs.isolation import joinable\n"
        "with joinable({'ROS_DOMAIN_ID': '7'}): os.kill(os.getpid(), 9)"
    )
    subprocess.run([sys.executable, "-c", script], check=False, timeout=60)
    assert list(tmp_path.rglob("*.json"))
    assert environment_of_run(None) == dict(os.environ)
    assert not list(tmp_path.rglob("*.json"))

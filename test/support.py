"""Paths and small helpers that tests share."""

import json
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import pytest

from rrl_ros.rddl.parser import parse
from rrl_ros.rddl.problem import load_problem, problem_from

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared/data"
RRL = [sys.executable, "-P", "-m", "rrl_ros"]

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")
needs_ros = pytest.mark.skipif(not find_spec("rclpy"), reason="ROS is absent")
needs_gazebo = pytest.mark.skipif(not find_spec("gz"), reason="Gazebo is absent")


def rrl(*arguments, timeout=600, **options):
    command = [*RRL, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)


def rrl_json(*arguments, status=0):
    done = rrl(*arguments, "--json")
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def domain_option(run):
    """What joins a run, from what that prints as it starts."""
    started = next(line for line in run.stderr if "ROS_DOMAIN_ID" in line)
    return "--domain", started.rpartition("=")[2].strip(".\n")


def problem_of(text):
    document = parse(text, "test.rddl")
    return problem_from(document, document)


def bundled_problem(name):
    return load_problem(*name.split("/"))


def wait_until(condition, seconds=90, pause=lambda: time.sleep(0.05)):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        pause()
    return result


LAMPS = """\
domain lamps {
    types { lamp : object; };
    pvariables {
        WANTED(lamp) : { non-fluent, bool, default = false };
        BROKEN(lamp) : { non-fluent, bool, default = false };
        CHANCE : { non-fluent, real, default = 1.0 };
        lit(lamp) : { state-fluent, bool, default = false };
        press(lamp) : { action-fluent, bool, default = false };
    };
    cpfs {
        lit'(?l) = if (press(?l)) then ~lit(?l) ^ Bernoulli(CHANCE) else lit(?l);
    };
    reward = sum_{?l : lamp} [[WANTED(?l) ^ lit(?l)] - 0.5 * press(?l)];
    action-preconditions {
        forall_{?l : lamp} [press(?l) => ~BROKEN(?l)];
    };
}
non-fluents wiring {
    domain = lamps;
    objects { lamp : {hall, porch, attic}; };
    non-fluents { WANTED(hall); WANTED(porch); BROKEN(attic); };
}
instance evening {
    domain = lamps;
    non-fluents = wiring;
    init-state { lit(attic); };
    max-nondef-actions = 1;
    horizon = 5;
    discount = 1.0;
}
"""

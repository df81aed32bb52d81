"""Aries at work: for `rrl allocate`, and as a process that must always end."""

import subprocess
from contextlib import closing

import psutil
import pytest
from dinners import NO_WATER, NO_WAY, dinner, setting_for
from support import RRL, rrl_json, wait_until

from rrl_ros.coordination.pddl import search
from rrl_ros.coordination.pddl.plans import Feedback
from rrl_ros.errors import InputError

TOAST = """(:durative-action toast
    :parameters (?w ?v - waiter ?d ?e - dish ?p - place)
    :duration (= ?duration (/ (distance ?p) 0.7))
    :condition (and (at start (carries ?w ?d)) (at start (carries ?v ?e)) (at start (pair ?d ?e))
      (at start (ordered ?d ?p)) (over all (waiter_at ?w ?p)) (over all (waiter_at ?v ?p)))
    :effect (and (at start (not (carries ?w ?d))) (at start (not (carries ?v ?e))) (at end (toasted))))"""


def test_allocate_keeps_to_a_joint_action_and_adds_what_the_plan_leaves_out(
    tmp_path, policy_folder
):
    declared = (
        "(served ?d - dish) (toasted) (pair ?d ?e - dish)) (:functions (distance ?p - place))"
    )
    scenario, mapping = dinner(
        tmp_path,
        domain=("(served ?d - dish))", declared + TOAST),
        problem=(
            *NO_WATER, "(served soup) (served cake)", "(toasted)",
            "(:init", "(:init (pair soup cake) (= (distance ana) 2.5)",
        ),
        mapping=("actions:", "actions:\n  toast: [give w d p, give v e p]"),
        scenario=("  - {bring: cake, to: ana}\n", "", "bring: soup,", "bring: [soup, cake], together: true, at: 70,"),
    )  # fmt: skip
    options = (
        "--method",
        "planner",
        "--mapping",
        mapping,
        "--chart",
        tmp_path / "gantt.svg",
        "--time-limit",
        10,
    )
    one, other, water = rrl_json("allocate", scenario, *options)["allocated"]
    assert {one["robot"], other["robot"]} == {"amber", "slate"}
    assert (one["start"], other["start"], one["end"]) == (70, 70, 86)
    assert (water["item"], water["start"] > 86) == ("water", True)
    assert "soup" in (tmp_path / "gantt.svg").read_text()


def server_of(parent):
    """Once it listens."""

    def listening():
        servers = [each for each in parent.children(recursive=True) if "aries" in each.name()]
        return next((each for each in servers if each.net_connections()), None)

    return wait_until(listening)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_server_is_on_loopback_only_and_ends_with_the_deadline(tmp_path):
    setting = setting_for(dinner(tmp_path, problem=NO_WAY)[1], seconds=1)
    with closing(search.Search(setting, Feedback())) as searching:
        server = server_of(psutil.Process())
        assert {each.laddr.ip for each in server.net_connections()} == {"127.0.0.1"}
        answer = wait_until(searching.poll)
        assert wait_until(lambda: has_ended(server), 5)
    assert (answer.deliveries, answer.withheld) == (None, ("soup", "cake", "water"))


def test_the_server_ends_when_the_command_is_killed(tmp_path, policy_folder):
    scenario, mapping = dinner(tmp_path, problem=NO_WAY)
    command = [*RRL, "allocate", scenario, "--method", "planner", "--mapping", mapping]
    with subprocess.Popen([*command, "--time-limit", "60"]) as allocating:
        try:
            server = server_of(psutil.Process(allocating.pid))
        finally:
            allocating.kill()
    assert wait_until(lambda: has_ended(server), 5)


def test_without_the_extra_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr("rrl_ros.installation.needs.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install \"\.\[pddl\]\""):
        search.Search(setting_for(tmp_path), Feedback())

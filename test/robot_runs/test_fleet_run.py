"""A fleet on running nodes."""

import json
import signal
import subprocess

import pytest
from homes import write_scenario
from pages import data_of
from support import RRL, domain_option, needs_gazebo, needs_ros, rrl, rrl_json, wait_until

from rrl_ros.files import bundled

pytestmark = [needs_ros, pytest.mark.usefixtures("policy_folder")]


def test_killing_a_robot_and_the_module_loses_no_request():
    command = [
        *RRL,
        "run",
        bundled("worlds/fleet_failure.yaml"),
        "--sim",
        "kinematic",
        "--stay",
        "--json",
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            own = domain_option(run)
            assert any("multi_agent was killed" in line for line in run.stderr)
            more = rrl_json("request", "pen", "stores", "--wait", *own)
            wait_until(lambda: len(rrl_json("status", *own)["ended"]) == 4)
            rejoined = rrl_json("status", "--robot", "amber", *own)
        finally:
            run.send_signal(signal.SIGINT)
        result = json.loads(run.communicate(timeout=60)[0])
    assert (result["served"], result["collisions"], more["fate"]) == (3, 0, "served")
    assert rejoined["time"] > 60
    acts = data_of(result["report"])["story"]["acts"]
    assert any(each["robot"] is None and "The bids" in each["reason"] for each in acts)


@needs_gazebo
def test_two_robots_hand_over_together_in_gazebo(tmp_path):
    path = write_scenario(
        tmp_path,
        robots={"Zoë's robot": [0, 1.2], "fleet": [0, -1.2]},
        tables={"left": [1.8, 1.8], "right": [1.8, -1.8]},
        people={"ana": [4, 0, 3.14]},
        items={"tea": "left", "cake": "right"},
        requests=[{"bring": ["tea", "cake"], "to": "ana", "together": True}],
    )
    result = rrl_json("run", path, "--coordination", "planner")
    assert (result["served"], result["collisions"]) == (2, 0)
    assert result["joint_gap"] < 2


def test_what_is_for_one_robot_is_refused():
    done = rrl("run", bundled("worlds/fleet.yaml"), "--sim", "none")
    assert (done.returncode, "for one robot, and this has 3" in done.stderr) == (2, True)

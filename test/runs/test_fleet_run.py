"""A fleet on running nodes."""

import json

import pytest
from homes import write_scenario
from support import needs_gazebo, needs_ros, rrl, rrl_json

from rrl_ros.files import bundled

pytestmark = [needs_ros, pytest.mark.usefixtures("policy_folder")]


def test_killing_a_robot_and_the_module_loses_no_request():
    done = rrl("run", bundled("worlds/fleet_failure.yaml"), "--sim", "kinematic", "--json")
    result, (_, _, after) = json.loads(done.stdout), done.stderr.partition("fault: kill amber")
    assert (result["served"], result["collisions"]) == (3, 0), done.stderr
    assert "multi_agent was killed" in after
    assert "amber: " in after.partition("end of kill amber")[2]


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

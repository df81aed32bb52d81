"""One short episode on Gazebo's camera and laser."""

import json

from homes import write_scenario
from support import needs_gazebo, rrl

from rrl_ros.files import bundled
from rrl_ros.scenario.scenario import read_scenario


@needs_gazebo
def test_a_kidnapped_robot_finds_itself_then_the_caller_and_brings_their_item(
    tmp_path, policy_folder
):
    path = write_scenario(
        tmp_path,
        map=str(bundled("worlds/maps/room.yaml")),
        robots={"tiago": [4.5, 1.0, 0]},
        tables={"desk": [1.6, 4.0]},
        furniture={"sofa": {"at": [2.2, 0.45], "size": [1.9, 0.8, 0.5]}},
        people={"ana": [3.4, 3.8]},
        items={"mug": "desk"},
        requests=[{"by": "ana", "bring": "mug", "to": "ana"}],
        faults=[{"kidnap": "tiago", "to": [2.5, 2.2, -2.5], "at": 1}],
        roster=False,
    )
    done = rrl("run", path, "--sensors", "rendered", "--time-limit", 200, "--json")
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert (result["served"], result["collisions"]) == (1, 0)
    assert read_scenario(path).surfaces["ana"].holds(result["items"]["mug"])
    assert "fault: kidnap" in done.stderr

import numpy as np
import pytest
from homes import write_map, write_scenario
from support import SHARED, needs_shared, rrl, rrl_json

pytestmark = pytest.mark.usefixtures("policy_folder")


def test_a_schedule_has_exactly_the_scenarios_durations_and_is_drawn(tmp_path):
    path = write_scenario(
        tmp_path,
        robots={"$low$": {"at": [0, 0], "speed": 0.25}, "quick": {"at": [0, 1], "speed": 1}},
        tables={"near": [5, 0], "far": [25, 0]},
        items={"mug": "near", "pen": "near"},
        requests=[
            {"bring": "mug", "to": "far", "at": 200},
            {"bring": "pen", "to": "far", "within": 70},
        ],
        timing={"pick_up": 20, "put_down": 10},
    )
    pen, mug = rrl_json("allocate", path, "--chart", tmp_path / "gantt.svg")["allocated"]
    assert (pen["robot"], pen["end"] - pen["start"]) == ("quick", pytest.approx(10))
    assert pen["start"] == pytest.approx(5 + 20 + 20, abs=2)
    assert (mug["start"], mug["end"]) == (200, 210)
    assert "$low$" in (tmp_path / "gantt.svg").read_text()


def test_walls_make_ways_longer_or_cut_them_off(tmp_path):
    grid = np.full((240, 160), 254)
    grid[80:84, :120] = grid[160:164] = 0
    write_map(tmp_path, grid)
    path = write_scenario(
        tmp_path,
        map="map.yaml",
        robots={"left": [1, 1], "right": [11, 6]},
        tables={"a": [2.5, 1], "b": [6, 1], "c": [10, 1]},
        items={"mug": "a", "pen": "a"},
        requests=[{"bring": "mug", "to": "b"}, {"bring": "pen", "to": "c"}],
        timing={"speed": 1, "pick_up": 1},
    )
    result = rrl_json("allocate", path, status=1)
    assert 11 < result["allocated"][0]["start"] < 17
    assert result["unallocated"][0]["reason"].startswith("unreachable")


@needs_shared
@pytest.mark.parametrize("method", ["auction", "planner"])
def test_the_depot_fleet_is_served_and_the_joint_goal_begins_together(method):
    result = rrl_json("allocate", SHARED / "scenarios/depot_fleet.yaml", "--method", method)
    tea, cake = (each for each in result["allocated"] if each["to"] == "ana")
    assert (len(result["allocated"]), tea["start"]) == (7, cake["start"])
    assert tea["robot"] != cake["robot"]


def test_a_scenario_with_no_requests_has_an_empty_schedule(tmp_path):
    done = rrl(
        "allocate", write_scenario(tmp_path, robots={"r": [0, 0]}), "--chart", tmp_path / "a.png"
    )
    assert (done.returncode, done.stdout) == (0, "Allocated 0 of 0.\n")

from dataclasses import replace

import pytest
from homes import random_home, write_scenario
from rehearsal import Rehearsal

from rrl_ros.files import bundled
from rrl_ros.robot.failures import ErrorCode
from rrl_ros.robot.geometry import Box, Pose
from rrl_ros.robot.skills.execution import Execution
from rrl_ros.scenario.scenario import read_scenario


@pytest.fixture(scope="module")
def room():
    return read_scenario(bundled("worlds/room.yaml"))


@pytest.fixture
def robot(room):
    robot = Rehearsal(room)
    robot.do("localise")
    return robot


@pytest.mark.parametrize("name", ["room", "flat"])
def test_the_bundled_worlds_are_served(policy, name):
    result = Rehearsal(read_scenario(bundled(f"worlds/{name}.yaml"))).serve(policy)
    assert (result["served"], result["collisions"]) == (result["requests"], 0)


@pytest.mark.parametrize("seed", [0, 1, 4])
def test_a_cluttered_home_is_served(tmp_path, policy, seed):
    result = Rehearsal(read_scenario(random_home(tmp_path, seed)), seed).serve(policy)
    assert (result["served"], result["collisions"]) == (6, 0)


def test_an_item_is_asked_for_again_by_someone_who_calls_twice(tmp_path, policy):
    path = write_scenario(
        tmp_path,
        robots={"R 2": [0, 0]},
        tables={"desk": [2, 0]},
        people={"Zoë": [0, 3]},
        items={"mug": "desk", "pen": "desk"},
        requests=[
            {"by": "Zoë", "bring": "mug", "to": "Zoë"},
            {"by": "Zoë", "bring": "mug", "to": "desk", "at": 150},
            {"bring": "pen", "to": "desk"},
            {"id": "rush", "bring": "pen", "to": "Zoë", "at": 300, "within": 5},
        ],
    )
    result = Rehearsal(read_scenario(path)).serve(policy)
    assert (result["served"], result["late"]) == (3, 0)
    assert [(each["id"], each["item"]) for each in result["failures"]] == [("rush", "pen")]


def test_every_item_of_one_request_is_brought(tmp_path, policy):
    path = write_scenario(
        tmp_path,
        robots={"tiago": [0, 0]},
        tables={"desk": [2, 0]},
        people={"ana": [0, 3]},
        items={"tea": "desk", "cake": "desk"},
        requests=[{"by": "ana", "bring": ["tea", "cake"], "to": "ana"}],
    )
    assert Rehearsal(read_scenario(path)).serve(policy)["served"] == 2


def test_the_base_backs_off_to_reach_what_is_too_close_to_the_shoulder(tmp_path):
    table = {"at": [2, 0, 0], "size": [0.6, 0.6, 0.58]}
    scenario = read_scenario(
        write_scenario(
            tmp_path, robots={"r": [0, 0]}, tables={"desk": table}, items={"mug": "desk"}
        )
    )
    (mug,), stand = scenario.truth.items, scenario.surfaces["desk"].stand
    awkward = mug._replace(pose=stand.then(Pose(0.555)))
    robot = Rehearsal(replace(scenario, truth=replace(scenario.truth, items=[awkward])))
    assert [
        robot.do(*goal).code for goal in (["localise"], ["move", "desk"], ["pick_up", "mug"])
    ] == [0, 0, 0]
    assert stand.inverse().then(robot.world.now.robot).x < -0.04


def test_a_missing_item_fails_its_own_request_and_no_other(room, policy):
    mug, book = room.truth.items
    truth = replace(room.truth, items=[mug._replace(pose=Pose(0.5, 0.5), z=0.025), book])
    result = Rehearsal(replace(room, truth=truth)).serve(policy)
    assert result["served"] == 1
    assert [each["item"] for each in result["failures"]] == ["mug"]


def test_an_item_that_cannot_be_delivered_is_put_down_so_that_the_next_can(tmp_path, policy):
    path = write_scenario(
        tmp_path,
        robots={"tiago": [0, 0]},
        tables={"desk": [2, 0], "shelf": [0, 3]},
        people={"ana": [-2, 0]},
        items={"tea": "desk", "cake": "desk"},
        requests=[{"bring": "tea", "to": "shelf"}, {"bring": "cake", "to": "ana", "at": 200}],
    )
    scenario = read_scenario(path)
    crate = Box(scenario.surfaces["shelf"].stand, 0.5, 0.5, 0.5)
    briefing = replace(scenario.site.briefing, furniture={"crate": crate})
    result = Rehearsal(replace(scenario, site=replace(scenario.site, briefing=briefing))).serve(
        policy
    )
    assert result["served"] == 1
    assert "the way to shelf is blocked" in result["failures"][0]["reason"]


def test_a_robot_without_the_skill_gives_up(room, policy):
    briefing = replace(room.site.briefing, skills=("localise", "move", "find_person"))
    result = Rehearsal(replace(room, site=replace(room.site, briefing=briefing))).serve(policy)
    assert [each["reason"] for each in result["failures"]] == ["tiago cannot talk_to_person"] * 2


def test_someone_who_is_not_there_is_not_found(room):
    robot = Rehearsal(replace(room, truth=replace(room.truth, people={}, wishes=[])))
    robot.do("localise")
    assert robot.do("find_person", "ana").code == ErrorCode.NOT_FOUND


@pytest.mark.parametrize(
    ("goal", "code"),
    [
        (("move", "attic"), ErrorCode.INVALID_GOAL),
        (("find_person", "zed"), ErrorCode.INVALID_GOAL),
        (("pick_up", "mug"), ErrorCode.OUT_OF_REACH),
        (("talk_to_person", "ana"), ErrorCode.OUT_OF_REACH),
        (("give", "mug", "ana"), ErrorCode.INVALID_GOAL),
    ],
)
def test_a_goal_that_makes_no_sense_gets_its_error_code(robot, goal, code):
    assert robot.do(*goal).code == code


def test_it_does_not_drive_before_it_is_localised(room):
    assert Rehearsal(room).do("move", "sideboard").code == ErrorCode.NOT_LOCALISED


def test_a_reach_that_is_cut_short_is_folded_before_driving(robot):
    robot.do("move", "sideboard")
    assert robot.do("pick_up", "mug", timeout=4).code == ErrorCode.TIMED_OUT
    assert robot.do("move", "dining table").code == ErrorCode.NONE
    assert robot.referee.result()["collisions"] == 0


def test_it_holds_still_while_perception_is_silent(robot):
    execution, body = Execution(robot.body, "move", ["sideboard"]), robot.body
    body.sense(replace(body.reading, time=body.reading.time + 5), body.beliefs)
    assert [execution.tick() for _ in range(5)] == [None] * 5
    assert (body.commands.speed, body.commands.turn_rate) == (0, 0)

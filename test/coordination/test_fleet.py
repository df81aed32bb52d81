"""A fleet at work, in one process."""

from dataclasses import replace

import numpy as np
import pytest
from fleet_rehearsal import FleetRehearsal
from homes import write_map, write_scenario

from rrl_ros.coordination.market import Goal, Tender
from rrl_ros.files import bundled
from rrl_ros.robot.desk import Fate
from rrl_ros.scenario.scenario import read_scenario

YARD = {
    "robots": {"red": [0, 0], "blue": [0, 5, 0]},
    "tables": {"near": [2.5, 0], "far": [2.5, 5], "shelf": [-2.5, 2]},
    "items": {"mug": "near", "pen": "far"},
    "requests": [{"bring": "mug", "to": "shelf"}],
}


@pytest.fixture
def rehearse(tmp_path, policy):
    def start(method="auction", **content):
        scenario = read_scenario(write_scenario(tmp_path, **YARD | content))
        return FleetRehearsal(scenario, policy, method)

    return start


def score(run, seconds=400):
    result = run.serve(seconds)
    return result["served"], result["collisions"]


def who_did(run, skill):
    return [name for _, name, did, outcome in run.log if did.skill == skill and not outcome.code]


@pytest.mark.parametrize("method", ["auction", "planner"])
def test_three_robots_serve_the_flat_and_hand_over_together(policy, method):
    run = FleetRehearsal(read_scenario(bundled("worlds/fleet.yaml")), policy, method)
    result = run.serve()
    assert (result["served"], result["collisions"]) == (7, 0)
    assert result["joint_gap"] < 1
    assert any("plan" in did.reason for _, _, did, _ in run.log) == (method == "planner")


def test_a_call_is_answered_by_the_robot_that_can_and_served_by_another(rehearse):
    run = rehearse(
        robots={
            "red": {"at": [0, 0], "can": ["move", "pick_up", "give"]},
            "blue": {"at": [0, 5], "can": ["move", "find_person", "talk_to_person"]},
        },
        people={"ana": [-3, 5]},
        requests=[{"by": "ana", "bring": "mug", "to": "ana"}],
    )
    assert score(run) == (1, 0)
    assert (who_did(run, "talk_to_person"), who_did(run, "pick_up")) == (["blue"], ["red"])


@pytest.mark.parametrize("table_in_a_dead_end", [False, True])
def test_robots_pass_each_other_in_a_corridor_that_fits_one(
    rehearse, tmp_path, table_in_a_dead_end
):
    grid = np.full((220, 80), 254)
    grid[80 : 220 if table_in_a_dead_end else 140] = 0
    grid[80:, 31:49] = 254
    write_map(tmp_path, grid)
    run = rehearse(
        map="map.yaml",
        robots={"red": [2.5, 2], "blue": [8, 2, 3.14], "green": [2.5, 0.7]},
        tables={"west": [0.6, 2], "east": [10.5, 2]},
        items={"mug": "west", "cup": "west", "pen": "east", "key": "east"},
        requests=[{"bring": ["mug", "cup"], "to": "east"}, {"bring": ["pen", "key"], "to": "west"}],
    )
    assert score(run, 600) == (4, 0)


def test_a_joint_goal_at_a_table(rehearse):
    run = rehearse(requests=[{"bring": ["mug", "pen"], "to": "shelf", "together": True}])
    assert score(run) == (2, 0)
    assert run.referee.result()["joint_gap"] < 1


def test_a_robot_that_dies_loses_its_goal_and_can_rejoin(rehearse):
    robots = {"red": [-0.5, -1], "blue": {"at": [0, 5], "speed": 0.25}}
    later = {"bring": "pen", "to": "near", "at": 60}
    run = rehearse(robots=robots, requests=[{"bring": "mug", "to": "shelf"}, later])
    run.serve(2)
    assert run.dispatcher.queues == {"red": [("request-1", "mug")], "blue": []}
    run.robots["red"].is_on = False
    run.serve(65)
    run.robots["red"].is_on = True
    assert score(run) == (2, 0)
    assert who_did(run, "pick_up") == ["blue", "red"]


def test_a_robot_that_is_cut_off_lets_go_before_another_takes_over(rehearse):
    run = rehearse(robots={"red": [-7, -3], "blue": [-7, 9]})
    run.serve(2)
    assert run.dispatcher.queues["red"]
    run.robots["red"].is_heard = False
    assert score(run) == (1, 0)
    assert who_did(run, "pick_up") == ["blue"]


@pytest.mark.parametrize("at", [8, 25, 45])
def test_a_restarted_module_serves_each_request_once(rehearse, at):
    run = rehearse(requests=[{"bring": ["mug", "pen"], "to": "shelf"}])
    run.serve(at)
    run.restart(run.dispatcher.commons)
    assert score(run) == (2, 0)
    assert len(who_did(run, "pick_up")) == 2
    assert {each.fate for each in run.desk.ledger.endings} == {Fate.SERVED}


def test_a_goal_that_nobody_can_take_is_reported_and_holds_up_no_other(rehearse):
    skills = ["move", "pick_up", "put_down", "find_person"]
    run = rehearse(
        robots={"red": {"at": [0, 0], "can": skills}, "blue": {"at": [0, 5], "can": skills}},
        people={"ana": [-3, 5]},
        requests=[{"bring": "pen", "to": "ana"}, {"bring": "mug", "to": "shelf"}],
    )
    assert score(run) == (1, 0)
    assert run.referee.result()["failures"][0]["reason"].startswith("no skill")


def test_even_a_slow_robot_does_not_idle_while_a_goal_waits(rehearse):
    run = rehearse(
        robots={"red": [0, 0], "blue": {"at": [0, 25], "speed": 0.1}},
        requests=[{"bring": ["mug", "pen"], "to": "shelf"}],
    )
    run.serve(5)
    assert [len(each) for each in run.dispatcher.queues.values()] == [1, 1]
    assert score(run, 150) == (2, 0)
    assert who_did(run, "pick_up") == ["red", "red"]


def test_an_idle_robot_keeps_off_a_table_that_a_deadline_needs(rehearse):
    run = rehearse(
        robots={"red": [0, 0], "blue": {"at": [0, 25], "speed": 0.1}},
        requests=[{"bring": "mug", "to": "shelf", "within": 200}, {"bring": "pen", "to": "shelf"}],
    )
    run.serve(5)
    assert [len(each) for each in run.dispatcher.queues.values()] == [2, 0]


def test_a_silent_robot_is_not_said_to_lack_a_skill(rehearse):
    run = rehearse(robots={"red": [0, 0], "blue": {"at": [0, 5], "can": ["move"]}})
    run.robots["red"].is_on = False
    run.serve(5)
    assert (
        "too few robots that can do it have bid; red has not bid"
        in run.dispatcher.reasons["request-1", "mug"]
    )


def test_a_robot_whose_wheels_stall_loses_its_goal(rehearse):
    run = rehearse(
        robots={"red": [-0.5, -1], "blue": {"at": [0, 5], "speed": 0.25}},
        faults=[{"stall": "red", "at": 4}],
    )
    assert score(run, 150) == (1, 0)
    assert who_did(run, "pick_up") == ["blue"]
    assert "the base does not move" in [outcome.message for *_, outcome in run.log]


def test_a_joint_goal_for_someone_whose_back_is_to_a_wall(rehearse, tmp_path):
    grid = np.full((140, 100), 254)
    grid[:, 90:] = 0
    write_map(tmp_path, grid)
    run = rehearse(
        map="map.yaml",
        robots={"red": [2, 1], "blue": [5, 1]},
        tables={"near": [0.6, 2], "far": [6.4, 2]},
        people={"ana": [3.5, 4.35, -1.57]},
        requests=[{"bring": ["mug", "pen"], "to": "ana", "together": True}],
    )
    assert score(run) == (2, 0)


def test_a_robot_looks_only_for_those_whom_its_goal_concerns(rehearse):
    people = {name: [-9, 3 * number] for number, name in enumerate(("ana", "ben", "chloe"))}
    run = rehearse(people=people, requests=[{"bring": "mug", "to": "ben"}])
    assert score(run) == (1, 0)
    assert {did.arguments for _, _, did, _ in run.log if did.skill == "find_person"} <= {("ben",)}


def test_a_bid_is_from_the_end_of_an_action_that_cannot_be_cut_short(rehearse):
    run = rehearse()
    red = run.robots["red"]
    goals = [(Goal("1", "mug", "near", "shelf"),), (Goal("2", "pen", "far", "shelf"),)]

    def leads(after):
        tender = Tender(run.world.now.time + after, ["near", "far", "shelf"], goals)
        return red.member.bid(tender, red.body.beliefs).leads

    run.tick()
    while red.decision.skill != "pick_up":
        run.tick()
    at_once, later = leads(0), leads(5)
    assert at_once[-1] - later[-1] == pytest.approx([5, 5])
    assert at_once[:-1] == pytest.approx(later[:-1])
    assert at_once[-1, 0] - leads(100)[-1, 0] == pytest.approx(14 * 1.4, abs=0.1)
    assert leads(100)[-1, 0] < 20  # the mug is not picked up twice


def test_robots_that_know_nothing_get_goals_and_bid_anew_once_they_have_learned(tmp_path, policy):
    blank = replace(policy)
    for each in blank.encodings:
        each.weights[:] = 0
    blank = replace(blank, approximations=tuple(each.snapshot() for each in blank.encodings))
    run = FleetRehearsal(read_scenario(write_scenario(tmp_path, **YARD)), blank)
    assert score(run, 900) == (1, 0)
    robot = run.robots[who_did(run, "pick_up")[0]]
    tender = Tender(1e6, [*YARD["tables"]], [(Goal("1", "pen", "far", "shelf"),)])
    before = robot.member.bid(tender, robot.body.beliefs).leads
    practice = robot.executive.mind._practice  # real steps would take hours to teach it as much
    practice._drafts = [each.weights.copy() for each in policy.encodings]
    practice._states.extend([*practice._states] * 8)
    practice._review()
    assert robot.member.bid(tender, robot.body.beliefs).leads.sum() < 0.8 * before.sum()

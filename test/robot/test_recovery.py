"""Faults at the worst moments, in one process. test/nodes/test_faults.py has them on the nodes."""

import pickle

import numpy as np
import pytest
from homes import write_map, write_scenario
from rehearsal import Rehearsal

from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.arm.planning import TUCKED
from rrl_ros.robot.deciding.decisions import Decision
from rrl_ros.robot.deciding.executive import Executive
from rrl_ros.robot.deciding.setbacks import Setbacks
from rrl_ros.robot.desk import Fate
from rrl_ros.robot.failures import ErrorCode, Outcome
from rrl_ros.robot.geometry import Pose, Sort, Thing
from rrl_ros.robot.perceiving.perception import Perception
from rrl_ros.robot.perceiving.whereabouts import FLOOR
from rrl_ros.robot.senses import Reading, Request, Requests
from rrl_ros.robot.tiago import FINGERS, HOME, ITEM_SIZE, REACH
from rrl_ros.scenario.scenario import read_scenario
from rrl_ros.simulation import saboteur, sensors


@pytest.fixture
def rehearse(tmp_path, monkeypatch):
    """Two rooms of 4 m, with a doorway at (4.1, 2). The mug is wanted in the second."""
    monkeypatch.setattr(sensors, "METRES_BETWEEN_LOSSES", np.inf)
    grid = np.zeros((166, 84))
    grid[2:80, 2:82] = grid[84:164, 2:82] = grid[80:84, 30:50] = 254
    write_map(tmp_path, grid)

    def rehearse(*faults, **changes):
        content = {
            "map": "map.yaml",
            "robots": {"tiago": [2, 2, 0]},
            "tables": {"desk": [0.6, 2], "shelf": [2, 3.6], "bench": [7.5, 2]},
            "items": {"mug": "desk", "pen": "desk"},
            "requests": [{"bring": "mug", "to": "bench"}],
            "faults": [*faults],
        }
        return Rehearsal(read_scenario(write_scenario(tmp_path, **content | changes)))

    return rehearse


def failures(robot):
    return [outcome.message for _, _, outcome in robot.log if outcome.code != ErrorCode.NONE]


def score(result):
    return result["served"], result["collisions"], [each["reason"] for each in result["failures"]]


def do(robot, *goals):
    assert [robot.do(*goal.split()).message for goal in goals] == [""] * len(goals)


def wait_until(robot, time):
    while robot.world.now.time < time:
        robot.do("wait")


def test_an_item_that_is_missed_five_times_is_given_up_and_the_next_is_served(rehearse, policy):
    requests = [{"bring": "mug", "to": "shelf"}, {"bring": "pen", "to": "shelf", "at": 95}]
    robot = rehearse(*[{"miss": "grasp"}] * 5, requests=requests)
    assert score(robot.serve(policy)) == (1, 0, ["could not pick up mug: the gripper missed mug"])
    assert failures(robot) == ["the gripper missed mug"] * 5


def test_fingers_that_miss_do_not_squeeze_the_item(rehearse):
    robot, gaps = rehearse({"miss": "grasp"}), []
    do(robot, "localise", "move desk")
    outcome = robot.do(
        "pick_up", "mug", is_unwanted=lambda: gaps.append(robot.world.now.joints[FINGERS].sum())
    )
    assert outcome.code == ErrorCode.GRASP_FAILED
    assert ITEM_SIZE <= min(gaps[np.argmax(np.array(gaps) > 0.08) :]) < ITEM_SIZE + 0.011
    do(robot, "pick_up mug")


def test_a_fallen_item_is_approached_from_a_side_that_can_be_got_to(rehearse):
    """The nearest side is within a pen."""
    sides = [Pose(5.4, 0.7, yaw).then(Pose(0.4)) for yaw in (0, 1.57, 3.14, -1.57)]
    pen = {f"rail {n}": {"at": [*each], "size": [0.04, 0.7, 0.3]} for n, each in enumerate(sides)}
    robot = rehearse(furniture=pen)
    robot.perception.memory.items.find("mug", FLOOR, 0)
    robot.perception.memory.seen["mug"] = Thing(Sort.ITEM, "mug", Pose(5.95, 0.7), 0.025)
    do(robot, "localise")
    assert robot.do("pick_up", "mug", timeout=2).message == "still driving after 2 s"


def test_an_item_that_is_nowhere_is_given_up_once_every_place_is_checked(rehearse, policy):
    robot = rehearse({"move": "mug", "to": [4.4, 0.3]})
    reason = "it looked for mug in vain at desk, shelf, bench"
    assert score(robot.serve(policy)) == (0, 0, [reason])


@pytest.mark.parametrize("to", ["desk", "ana"])
@pytest.mark.parametrize("is_moved", [False, True])
def test_an_item_that_was_in_place_long_ago_is_not_taken_for_delivered(
    rehearse, policy, to, is_moved
):
    robot = rehearse(
        *[{"move": "mug", "to": "shelf", "at": 30}] * is_moved,
        people={"ana": [2, 0.5]},
        items={"mug": to},
        requests=[{"bring": "mug", "to": to, "at": 65}],
    )
    wait_until(robot, 66)
    executive = Executive(robot.site, policy)
    while not robot.desk.ledger.endings:
        robot.step(executive)
    (ending,) = robot.desk.ledger.endings
    assert (ending.fate, ending.time > 67) == (Fate.SERVED, True)
    do(robot, "wait")
    assert score(robot.referee.result()) == (1, 0, [])


def test_an_obstacle_on_the_usual_way_is_driven_round(rehearse):
    def closest(robot):
        do(robot, "localise")
        gaps = []
        robot.do(
            "move", "bench", is_unwanted=lambda: gaps.append(robot.world.now.robot.distance(spot))
        )
        assert robot.body.beliefs.hold("robot_at", "tiago", "bench")
        return min(gaps)

    spot = Pose(5.5, 2)
    assert closest(rehearse()) < 0.2
    assert closest(rehearse({"obstacle": [5.5, 2]})) > 0.25 + 0.3


def test_a_blocked_doorway_is_waited_at_until_it_clears(rehearse, policy):
    robot = rehearse({"obstacle": [4.1, 2], "until": 55})
    assert score(robot.serve(policy)) == (1, 0, [])
    assert failures(robot) == ["the way to bench is blocked"]


def test_a_doorway_that_stays_blocked_ends_only_the_request_beyond_it(rehearse, policy):
    requests = [{"bring": "mug", "to": "bench"}, {"bring": "pen", "to": "shelf", "at": 30}]
    result = rehearse({"obstacle": [4.1, 2]}, requests=requests).serve(policy)
    assert score(result) == (1, 0, ["could not move to bench: the way to bench is blocked"])


def test_someone_who_has_left_a_doorway_is_no_longer_in_the_way(rehearse):
    robot = rehearse(tables={"desk": [0.6, 2], "bench": [7.5, 2]})
    robot.perception.memory.seen["ana"] = Thing(Sort.PERSON, "ana", Pose(4.1, 2, 3.14))
    do(robot, "localise", "move bench")


def test_someone_whose_old_place_cannot_be_reached_is_sought_elsewhere(rehearse):
    faults = {"walk": "ana", "to": [1, 0.6, 0.8], "at": 80}, {"obstacle": [4.1, 2], "at": 80}
    robot = rehearse(*faults, people={"ana": [6, 3.4, -1.57]})
    do(robot, "localise", "find_person ana", "move shelf")
    wait_until(robot, 81)
    assert robot.body.beliefs.people()["ana"].x > 5
    do(robot, "move ana")
    assert robot.world.now.robot.distance(Pose(1, 0.6)) < 1


def test_an_arm_that_has_begun_to_reach_stops_when_the_robot_is_carried_off(rehearse):
    def kidnap():
        if spots and np.abs(robot.world.now.joints[REACH] - TUCKED).max() > 0.01:
            robot.world._place(Thing(Sort.ROBOT, "tiago", spots.pop()))

    robot, spots = rehearse(), [Pose(3.65, 0.6)]
    do(robot, "localise", "move desk")
    outcome = robot.do("pick_up", "mug", is_unwanted=kidnap)
    assert outcome.code == ErrorCode.NOT_LOCALISED
    do(robot, "localise", "move desk", "pick_up mug")
    assert robot.referee.result()["collisions"] == 0


def test_an_item_that_falls_while_the_robot_is_lost_is_found(rehearse, policy):
    robot = rehearse({"drop": "mug", "after": 12})
    do(robot, "localise", "move desk", "pick_up mug")
    robot.do("move", "bench", timeout=1)
    while robot.world.now.held:
        robot.world.tick()
    robot.world._place(Thing(Sort.ROBOT, "tiago", robot.world.now.robot))
    for _ in range(4):
        robot.world.tick()
    assert score(robot.serve(policy)) == (1, 0, [])


def test_what_failed_for_want_of_bearings_is_not_tried_again_without_them():
    setbacks, pick_up = Setbacks(60), Decision(Ground("pick_up", ("tiago", "mug")))
    lost, found = frozenset(), frozenset({Ground("localised", ("tiago",))})
    assert setbacks.allows(pick_up, lost)
    setbacks.note(pick_up, Outcome(ErrorCode.NOT_LOCALISED, "lost"), found, lost)
    assert (setbacks.allows(pick_up, lost), setbacks.allows(pick_up, found)) == (False, True)


@pytest.mark.parametrize(
    ("code", "tries"),
    [(ErrorCode.SENSORS_SILENT, 6), (ErrorCode.SERVER_LOST, 6), (ErrorCode.TIMED_OUT, 3)],
)
def test_a_robot_that_cannot_even_localise_ends_its_work_with_the_cause(
    rehearse, policy, code, tries
):
    robot, given_up = rehearse(), []
    executive, beliefs = Executive(robot.site, policy), robot.body.beliefs
    for _ in range(tries + 1):
        decision = executive.decide(beliefs)
        given_up.append([*executive.given_up.values()])
        executive.report(decision, Outcome(code, "all is quiet"), beliefs)
    assert given_up == [[]] * tries + [["could not work out where it is: all is quiet"]]


def test_without_a_roster_a_stranger_is_served_and_whoever_is_seen_is_known(rehearse, policy):
    robot = rehearse(
        people={"ana": [6, 3.4], "ben": [6, 0.6]},
        requests=[{"by": "ana", "bring": "mug", "to": "ana", "at": 10}],
        roster=False,
    )
    assert robot.briefing.people == ()
    wait_until(robot, 7)
    assert not robot.body.beliefs.known_people()
    assert score(robot.serve(policy)) == (1, 0, [])
    assert robot.body.beliefs.known_people() == {"ana", "ben"}


def test_perception_is_no_larger_after_hundreds_of_requests_and_moved_items(rehearse):
    briefing, sizes = rehearse().briefing, []
    perception = Perception(briefing)
    for number in range(400):
        table = ("shelf", "desk")[number % 2]
        surface, request = briefing.tables[table], Request(f"{number:03}", "mug", table, number)
        x, y, z = surface.slots()[0].tolist()
        mug = Thing(Sort.ITEM, "mug", Pose(x, y), z).carried(surface.stand.inverse())
        for tick in range(4):
            reading = Reading(number + tick / 4, surface.stand, (0.01, 0.01), HOME, [mug])
            beliefs = perception.update(reading, Requests(known=(request,)))
        assert beliefs.served == (request,)
        sizes.append(len(pickle.dumps(perception)))
    assert max(sizes[200:]) <= max(sizes[:20]) + 8


def test_an_item_that_falls_right_beside_the_base_is_found(rehearse, monkeypatch):
    monkeypatch.setattr(saboteur, "_BOUNCE", 0.35)
    robot = rehearse({"drop": "mug", "after": 12})
    do(robot, "localise", "move desk", "pick_up mug")
    while not robot.body.beliefs.fallen():
        robot.do("wait")
    do(robot, "pick_up mug")


def test_it_changes_course_for_a_person_who_proves_to_be_a_step_nearer(rehearse):
    step = {"walk": "ana", "to": [6.1, 2, 3.14], "at": 12}
    robot = rehearse(step, people={"ana": [6.5, 2, 3.14]}, tables={}, items={}, requests=[])
    do(robot, "localise", "find_person ana")
    wait_until(robot, 9)
    do(robot, "move ana")
    assert robot.world.now.robot.x < 5.3


def test_a_drive_that_others_undo_again_and_again_is_no_loop():
    setbacks, facts = Setbacks(60), frozenset()
    move, give = (
        Decision(Ground("move", ("r", "r", "ana"))),
        Decision(Ground("give", ("r", "o", "ana"))),
    )
    for _ in range(5):
        assert setbacks.allows(move, facts)
        setbacks.note(move, Outcome(), facts, facts)
        setbacks.note(give, Outcome(ErrorCode.CANCELLED, "it made way"), facts, facts)

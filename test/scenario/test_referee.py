import numpy as np
import pytest

from rrl_ros.files import bundled
from rrl_ros.robot.desk import Ending, Fate
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.senses import Request, Requests
from rrl_ros.robot.tiago import HOME
from rrl_ros.scenario.referee import Referee
from rrl_ros.scenario.scenario import read_scenario
from rrl_ros.scenario.snapshot import Snapshot


@pytest.fixture(scope="module")
def room():
    return read_scenario(bundled("worlds/room.yaml"))


def collisions(room, poses, joints=HOME):
    referee = Referee(room)
    for pose in poses:
        referee.watch(Snapshot(0, pose, joints, room.truth.items, None), Requests(), [])
    return referee.result()["collisions"]


def test_each_touch_of_a_wall_counts_once(room):
    assert collisions(room, [Pose(x, 1) for x in (0.29, 0.285)]) == 0
    assert collisions(room, [Pose(x, 1) for x in (0.3, 0.276, 0.27, 0.28, 0.275, 0.5, 0.275)]) == 2


@pytest.mark.parametrize("pose", [Pose(3.2, 1.1), Pose(5.2, 1.6), Pose(4.6, 2.85)])
def test_furniture_people_and_tables_count(room, pose):
    assert collisions(room, [pose]) == 1


def test_the_arm_counts(room):
    by_the_wall = [Pose(1.0, 0.7)]
    assert (collisions(room, by_the_wall), collisions(room, by_the_wall, np.zeros(12))) == (0, 1)


@pytest.mark.parametrize(
    ("drop", "held", "known", "served"),
    [(0, None, True, 1), (0, "mug", True, 0), (0.8, None, True, 0), (0, None, False, 0)],
    ids=["on the tray", "still held", "on the floor", "never asked for"],
)
def test_an_item_is_served_only_when_it_rests_where_it_was_wanted(room, drop, held, known, served):
    referee, (mug, book) = Referee(room), room.truth.items
    x, y, z = room.surfaces["ana"].slots()[1]
    items = [mug._replace(pose=Pose(x, y), z=z - drop), book]
    requests = Requests(known=(Request("request-1", "mug", "ana", 0.0),) * known)
    for time in (1.0, 2.0):
        referee.watch(Snapshot(time, Pose(2, 2), HOME, items, held), requests, [])
    assert referee.result()["served"] == served


def test_the_time_limit_ends_the_run(room):
    referee = Referee(room, time_limit=9)
    referee.watch(Snapshot(9, Pose(2, 2), HOME, room.truth.items, None), Requests(), [])
    assert referee.is_over
    assert [each["item"] for each in referee.result()["failures"]] == ["mug", "book"]


def test_a_robot_that_is_wrong_about_a_delivery_does_not_keep_the_run_waiting(room):
    referee, request = Referee(room), Request("request-1", "mug", "ana", 0.0)
    failures = []
    for time in (5.5, 7.0):
        now = Snapshot(time, Pose(2, 2), HOME, room.truth.items, None)
        referee.watch(now, Requests(known=(request,)), [Ending(request, Fate.SERVED, "", 5.0)])
        failures.append([each["reason"] for each in referee.result()["failures"]])
    assert failures == [[], ["the robot took it for delivered, but it is not there"]]

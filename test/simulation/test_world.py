import math

import numpy as np
import pytest
from rehearsal import Rehearsal

from rrl_ros.files import bundled
from rrl_ros.robot.failures import ErrorCode
from rrl_ros.robot.geometry import Pose, Sort
from rrl_ros.robot.skills import handling
from rrl_ros.robot.surfaces import person_boxes
from rrl_ros.robot.tiago import HOME
from rrl_ros.scenario.scenario import read_scenario
from rrl_ros.scenario.snapshot import Snapshot
from rrl_ros.simulation.sensors import Sensors


@pytest.fixture(scope="module")
def flat():
    return read_scenario(bundled("worlds/flat.yaml"))


@pytest.mark.parametrize(
    ("robot", "noticed"),
    [
        (Pose(5.4, 3.5, -math.pi / 2), [(Sort.PERSON, "ben")]),
        (Pose(6.5, 4.0, math.pi / 2), []),
        (Pose(2.6, 0.8, 0.0), []),
        (Pose(6.6, 0.8, math.pi / 2), []),
    ],
    ids=["ahead", "behind", "through a wall", "close beside"],
)
def test_the_camera_sees_only_what_is_in_view(flat, robot, noticed):
    reading = Sensors(flat, 0, "tiago").read(Snapshot(0, robot, HOME, [], None))
    assert [(thing.sort, thing.name) for thing in reading.things] == noticed


def test_the_laser_meets_the_near_side_of_someone_unless_a_wall_is_between(flat):
    def hits(robot):
        return robot.carry(
            Sensors(flat, 0, "tiago").read(Snapshot(0, robot, HOME, [], None)).obstacles
        )

    body, _ = person_boxes(flat.truth.people["ben"])
    points = hits(Pose(6.6, 0.8, math.pi))
    assert len(points) > 5
    assert np.abs(body.distance(points)).max() < 0.02
    assert np.median(points[:, 0]) > body.pose.x
    assert not len(hits(Pose(2.6, 0.8, 0.0)))


def test_nobody_is_heard_from_afar(flat):
    world = Rehearsal(flat).world
    assert not world.talk(world.robots[0], "ana")
    assert world.requests == (("ana",), ())


def test_the_base_stops_when_commands_do(flat):
    world = Rehearsal(flat).world
    world.robots[0].drives.drive(0.0, 5.0, 0.0)
    for _ in range(10):
        world.tick()
    assert not world.robots[0].drives.twist.any()
    assert 0 < world.now.robot.distance(flat.site.briefing.start) < 0.15


def test_a_gripper_that_closes_beside_an_item_gets_nothing(flat, monkeypatch):
    robot, reach = Rehearsal(flat), handling.workspace
    for goal in (("localise",), ("move", "bedside table")):
        robot.do(*goal)

    class Squinting:
        def reach(self, start, position, yaw):
            return reach(robot.body).reach(start, position + np.array((0, 0, 0.03)), yaw)

    monkeypatch.setattr(handling, "workspace", lambda body: Squinting())
    assert robot.do("pick_up", "glasses").code == ErrorCode.GRASP_FAILED
    assert robot.world.now.items == flat.truth.items

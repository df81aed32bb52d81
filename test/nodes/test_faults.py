"""One run of all the nodes, in which every fault strikes. The ground truth shows what they did."""

import json
import os
from itertools import pairwise
from types import SimpleNamespace

import pytest
from support import wait_until

rclpy = pytest.importorskip("rclpy")

from rrl_msgs import msg  # noqa: E402

from rrl_ros.files import bundled  # noqa: E402
from rrl_ros.nodes.messages import from_stamp, from_thing  # noqa: E402
from rrl_ros.nodes.shell import GROUND_TRUTH  # noqa: E402
from rrl_ros.robot.geometry import Pose, Sort  # noqa: E402
from rrl_ros.robot.surfaces import tray_surface  # noqa: E402
from rrl_ros.robot_runs.preparation import prepare  # noqa: E402
from rrl_ros.robot_runs.processes import RunOptions, Sim  # noqa: E402
from rrl_ros.robot_runs.supervisor import Supervisor  # noqa: E402
from rrl_ros.scenario.faults import ANNOUNCEMENT  # noqa: E402
from rrl_ros.scenario.referee import RESULT  # noqa: E402
from rrl_ros.scenario.scenario import load_scenario  # noqa: E402


def moment(truth):
    return SimpleNamespace(
        time=from_stamp(truth.header.stamp),
        robot=from_thing(truth.robot).pose,
        held=truth.held,
        things={each.name: from_thing(each) for each in (*truth.items, *truth.others)},
    )


@pytest.fixture(scope="module")
def run(tmp_path_factory, policy_folder):
    folder, said, truths = tmp_path_factory.mktemp("run"), [], []
    options = RunOptions(Sim.KINEMATIC, policy_folder)
    processes = prepare(bundled("worlds/mishaps.yaml"), folder, options)
    rclpy.init()
    try:
        node = rclpy.create_node("witness")
        node.create_subscription(msg.GroundTruth, GROUND_TRUTH, truths.append, 5000)
        executor = rclpy.get_global_executor()
        executor.add_node(node)
        with Supervisor(processes, os.environ, folder / "logs", said.append) as supervisor:
            is_over = (folder / RESULT).exists
            wait_until(
                lambda: supervisor.check(is_over) or is_over(), 600, lambda: executor.spin_once(0.1)
            )
    finally:
        rclpy.shutdown()
    result = json.loads((folder / RESULT).read_text())
    assert (result["served"], result["collisions"]) == (2, 0), "\n".join(said)
    return SimpleNamespace(
        scenario=load_scenario(folder), said=said, moments=[*map(moment, truths)], result=result
    )


def after(run, fault):
    """What was true from when it struck, which it did once."""
    (line,) = (each for each in run.said if ANNOUNCEMENT + fault in each)
    return [each for each in run.moments if each.time > float(line.split()[0])]


def test_a_missed_grasp_is_tried_again(run):
    moments = after(run, "miss")
    assert not any(each.held for each in moments[:30])
    assert any(each.held for each in moments)


def test_a_dropped_item_is_picked_up_from_the_floor(run):
    moments = after(run, "drop book")
    assert moments[10].things["book"].is_on_the_floor
    assert any(each.held == "book" for each in moments[10:])


def test_a_moved_item_is_found(run):
    last = next(a for a, b in pairwise(after(run, "move mug")) if b.held == "mug")
    assert run.scenario.site.briefing.items["mug"] == "sideboard"
    assert run.scenario.surfaces["dining table"].holds(last.things["mug"].position)


def test_someone_who_walks_off_is_served_where_they_went(run):
    ana = after(run, "walk ana")[-1].things["ana"].pose
    assert ana.distance(run.scenario.truth.people["ana"]) > 2
    assert tray_surface(ana).holds(run.result["items"]["mug"])


def test_an_obstacle_is_passed_without_a_touch(run):
    moments, (box,) = after(run, "obstacle"), run.scenario.truth.obstacles.values()
    assert all(Sort.OBSTACLE in {t.sort for t in each.things.values()} for each in moments)
    assert 0.28 < min(box.distance(each.robot[:2]) for each in moments) < 1


def test_a_kidnapped_robot_finds_its_bearings_before_it_drives_on(run):
    moments, spot = after(run, "kidnap"), Pose(1.2, 2.0)
    assert max(each.robot.distance(spot) for each in moments[:25]) < 0.15
    assert max(each.robot.distance(spot) for each in moments) > 2


def test_the_base_stands_while_a_sensor_is_silent(run):
    silences, coasted = [each for each in run.scenario.truth.faults if each.kind == "silence"], []
    for fault in silences:
        poses = [m.robot for m in after(run, f"silence {fault.subject}") if m.time <= fault.until]
        assert len(set(poses[9:])) == 1
        coasted.append(poses[0].distance(poses[-1]))
    assert {each.subject for each in silences} == {"camera", "laser", "joints"}
    assert 0 < max(coasted) < 0.3
    assert any("no sensor data for 10 s" in line for line in run.said)


@pytest.mark.parametrize("victim", ["action_servers", "perception", "desk"])
def test_a_node_that_is_killed_is_started_again_and_the_work_goes_on(run, victim):
    assert f"{victim} was killed by SIGKILL; starting it again" in run.said
    assert any(each.held for each in after(run, f"kill {victim}"))

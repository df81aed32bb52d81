"""The simulator, perception and the action servers run as processes; the test is the agent."""

import os
import signal

import pytest

rclpy = pytest.importorskip("rclpy")

from action_msgs.msg import GoalStatus  # noqa: E402
from operating import DONE, Operator  # noqa: E402
from rrl_msgs import msg  # noqa: E402

from rrl_ros.files import bundled  # noqa: E402
from rrl_ros.robot.failures import ErrorCode  # noqa: E402
from rrl_ros.robot.geometry import Sort  # noqa: E402
from rrl_ros.robot_runs.preparation import prepare  # noqa: E402
from rrl_ros.robot_runs.processes import RunOptions, Sim  # noqa: E402
from rrl_ros.robot_runs.supervisor import Supervisor  # noqa: E402


@pytest.fixture(scope="module")
def robot(tmp_path_factory, policy_folder):
    folder = tmp_path_factory.mktemp("run")
    options = RunOptions(Sim.KINEMATIC, policy_folder, pace=15)
    processes = [
        each for each in prepare(bundled("worlds/room.yaml"), folder, options) if not each.narrates
    ]
    rclpy.init()
    try:
        with Supervisor(processes, os.environ, folder / "logs", print) as supervisor:
            robot = Operator(rclpy.create_node("operator", namespace="tiago"), supervisor)
            assert robot.do("localise") == DONE
            yield robot
    finally:
        rclpy.shutdown()


def test_the_messages_constants_are_the_cores():
    assert all(getattr(msg.ErrorCode, code.name) == code for code in ErrorCode)
    assert all(getattr(msg.Thing, sort.name) == sort for sort in Sort)


def test_a_goal_is_cancelled(robot):
    handle = robot.start("move", place="dining table")
    robot.until(lambda: any(each.phase == "driving" for each in robot.feedback))
    handle.cancel_goal_async()
    assert robot.finish(handle) == (GoalStatus.STATUS_CANCELED, ErrorCode.CANCELLED)


def test_a_goal_meets_its_deadline(robot):
    assert robot.do("move", place="sideboard", timeout=1.0) == (
        GoalStatus.STATUS_ABORTED,
        ErrorCode.TIMED_OUT,
    )


@pytest.mark.parametrize("goal", [{"place": "attic"}, {"place": "sideboard", "timeout": -1.0}])
def test_a_bad_goal_gets_an_error_code(robot, goal):
    assert robot.do("move", **goal) == (GoalStatus.STATUS_ABORTED, ErrorCode.INVALID_GOAL)


def test_a_new_goal_takes_over(robot):
    first = robot.start("move", place="dining table")
    assert robot.do("wait") == DONE
    assert robot.finish(first) == (GoalStatus.STATUS_ABORTED, ErrorCode.CANCELLED)


def test_a_held_item_is_remembered_after_perception_is_killed(robot):
    if (moved := robot.do("move", place="sideboard"))[1] == ErrorCode.NOT_LOCALISED:  # by chance
        assert robot.do("localise") == DONE
        moved = robot.do("move", place="sideboard")
    assert moved == DONE
    assert robot.do("pick_up", item="mug") == DONE
    assert {"looking", "reaching", "closing the gripper"} <= {each.phase for each in robot.feedback}
    victim = robot.supervisor.running["perception"]
    victim.send_signal(signal.SIGKILL)
    victim.wait(10)
    robot.supervisor.check()
    assert robot.do("put_down", item="mug") == DONE
    robot.until(lambda: robot.beliefs.hold("object_at", "mug", "sideboard"))

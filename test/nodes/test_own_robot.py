"""The nodes as `--sim none --navigation nav2` starts them.

The robot is a kinematic simulator that they are not told of, whose controllers offer nothing but
FollowJointTrajectory. Nav2 is a stand-in, written from nav2_msgs/action/NavigateToPose.
"""

import math
import os
from dataclasses import replace
from functools import partial

import pytest
from support import wait_until

rclpy = pytest.importorskip("rclpy")

from action_msgs.msg import GoalStatus  # noqa: E402
from control_msgs.action import FollowJointTrajectory  # noqa: E402
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, TwistStamped  # noqa: E402
from nav2_msgs.action import NavigateToPose  # noqa: E402
from operating import DONE, Operator  # noqa: E402
from rclpy.action import ActionClient, ActionServer, CancelResponse, GoalResponse  # noqa: E402
from rclpy.callback_groups import ReentrantCallbackGroup  # noqa: E402
from rclpy.task import Future  # noqa: E402
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint  # noqa: E402

from rrl_ros.files import bundled  # noqa: E402
from rrl_ros.nodes.nav2 import Nav2  # noqa: E402
from rrl_ros.nodes.shell import controller_action, controller_topic  # noqa: E402
from rrl_ros.robot.failures import ErrorCode  # noqa: E402
from rrl_ros.robot.geometry import Pose, wrap  # noqa: E402
from rrl_ros.robot.tiago import PARTS  # noqa: E402
from rrl_ros.robot_runs.preparation import prepare  # noqa: E402
from rrl_ros.robot_runs.processes import Localiser, Navigation, RunOptions, Sim  # noqa: E402
from rrl_ros.robot_runs.supervisor import Supervisor  # noqa: E402

ROOM = bundled("worlds/room.yaml")
Result = NavigateToPose.Result


class StandIn:
    """It drives straight at its goal and stops within Nav2's default of 0.25 m, unless it has been
    given a `verdict` to end with at once. As Nav2 does, it rejects goals while it is not active.
    """

    def __init__(self, node):
        self.verdict, self.is_active, self.speed = None, True, 0.5
        self.goals, self.handle, self.done = [], None, None
        self.wheels = node.create_publisher(TwistStamped, "cmd_vel", 1)
        node.create_subscription(PoseWithCovarianceStamped, "amcl_pose", self.steer, 1)
        self.server = ActionServer(
            node, NavigateToPose, "navigate_to_pose", self.execute,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=lambda _: GoalResponse.ACCEPT if self.is_active else GoalResponse.REJECT,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )  # fmt: skip

    async def execute(self, handle):
        self.goals.append(handle)
        if self.verdict is None:
            self.handle, self.done = handle, Future(executor=rclpy.get_global_executor())
            await self.done
        result = self.verdict or Result(error_code=Result.NONE)
        if handle.is_cancel_requested:
            handle.canceled()
        else:
            (handle.abort if result.error_code else handle.succeed)()
        return result

    def steer(self, estimate):
        if not self.handle:
            return
        here, goal = estimate.pose.pose, self.handle.request.pose.pose.position
        x, y = goal.x - here.position.x, goal.y - here.position.y
        bearing = wrap(math.atan2(y, x) - 2 * math.atan2(here.orientation.z, here.orientation.w))
        command = TwistStamped(header=estimate.header)
        self.handle.publish_feedback(
            NavigateToPose.Feedback(
                current_pose=PoseStamped(header=estimate.header, pose=here),
                distance_remaining=math.hypot(x, y),
            )
        )
        if self.handle.is_cancel_requested or math.hypot(x, y) < 0.25:
            self.handle = None
            self.done.set_result(True)
        else:
            command.twist.linear.x = self.speed * (abs(bearing) < 0.3)
            command.twist.angular.z = max(-1.0, min(2 * bearing, 1.0))
        self.wheels.publish(command)


@pytest.fixture(scope="module")
def robot(tmp_path_factory, policy_folder):
    folder, options = tmp_path_factory.mktemp("own"), RunOptions(Sim.NONE, policy_folder)
    simulated = replace(options, sim=Sim.KINEMATIC, pace=15, stay=True)
    hardware = prepare(ROOM, folder / "hardware", simulated)[:2]
    for part in PARTS:
        hardware[0].command.extend(["-r", f"{controller_topic(part)}:=unused_{part}"])
    options = replace(options, navigation=Navigation.NAV2, localiser=Localiser.OUTSIDE)
    nodes = [each for each in prepare(ROOM, folder, options) if not each.narrates]
    assert [each.name for each in nodes] == ["desk", "perception", "action_servers"]
    rclpy.init()
    try:
        with Supervisor(hardware + nodes, os.environ, folder / "logs", print) as supervisor:
            robot = Operator(rclpy.create_node("operator", namespace="tiago"), supervisor)
            robot.nav2 = StandIn(robot.node)
            yield robot
    finally:
        rclpy.shutdown()


@pytest.fixture
def nav2(robot):
    assert robot.do("localise") == DONE
    robot.nav2.verdict, robot.nav2.is_active, robot.nav2.speed = None, True, 0.5
    return robot.nav2


@pytest.mark.parametrize(
    ("verdict", "message"),
    [
        (Result(error_code=Result.TF_ERROR, error_msg="no map frame"), "Nav2 gave up: no map frame (error code 9002)"),
        (Result(error_code=208), "Nav2 gave up: error code 208"),
        (Result(), "navigation ended"),
    ],
)  # fmt: skip
def test_a_move_fails_if_nav2_aborts_or_does_not_arrive(robot, nav2, verdict, message):
    nav2.verdict = verdict
    assert robot.do("move", place="sideboard") == (GoalStatus.STATUS_ABORTED, ErrorCode.NO_PATH)
    assert robot.message.startswith(message)


def test_an_inactive_nav2_is_named(robot, nav2):
    nav2.is_active = False
    assert robot.do("move", place="sideboard")[1] == ErrorCode.NO_PATH
    assert "rejected the goal" in robot.message


def test_cancelling_a_move_cancels_nav2s_goal(robot, nav2):
    nav2.speed, handle = 0.0, robot.start("move", place="sideboard")
    robot.until(lambda: nav2.handle)
    handle.cancel_goal_async()
    assert robot.finish(handle) == (GoalStatus.STATUS_CANCELED, ErrorCode.CANCELLED)
    robot.until(lambda: nav2.goals[-1].status == GoalStatus.STATUS_CANCELED)


def test_a_move_that_times_out_cancels_nav2s_goal(robot, nav2):
    nav2.speed, before = 0.0, len(nav2.goals)
    assert robot.do("move", place="sideboard", timeout=5.0)[1] == ErrorCode.TIMED_OUT
    robot.until(lambda: [e.status for e in nav2.goals[before:]] == [GoalStatus.STATUS_CANCELED])


def test_nav2_drives_and_the_arm_picks_up_through_its_action(robot, nav2):
    before = len(nav2.goals)
    if (moved := robot.do("move", place="sideboard"))[1] == ErrorCode.NOT_LOCALISED:  # by chance
        assert robot.do("localise") == DONE
        moved = robot.do("move", place="sideboard")
    assert moved == DONE
    goal = nav2.goals[before].request.pose
    assert goal.header.frame_id == "map"
    assert 0.37 < 3.95 - goal.pose.position.y < 0.54  # from the sideboard's edge
    assert 2 * math.asin(goal.pose.orientation.z) == pytest.approx(math.pi / 2)
    assert robot.do("pick_up", item="mug") == DONE


def test_an_absent_nav2_is_reported_and_not_waited_for(robot):
    client = Nav2(rclpy.create_node("client", namespace="elsewhere"), silence=0.2)
    client.start(Pose(1, 2))
    assert robot.until(client.outcome) == (
        ErrorCode.SERVER_LOST,
        "there is no server navigate_to_pose",
    )
    assert not client.has_the_base


def test_a_nav2_that_goes_away_is_reported(robot):
    nav2, client = StandIn(node := rclpy.create_node("both", namespace="brief")), Nav2(node)
    client.start(Pose(1, 2))
    spin = partial(rclpy.spin_once, node, timeout_sec=0.05)
    wait_until(lambda: client.outcome() or nav2.handle, pause=spin)
    nav2.server.destroy()
    assert wait_until(client.outcome, pause=spin) == (ErrorCode.SERVER_LOST, "Nav2 has gone away")


@pytest.mark.parametrize(
    ("joint", "position", "code"),
    [
        ("head_1_joint", 0.5, FollowJointTrajectory.Result.SUCCESSFUL),
        ("head_1_joint", 3.0, FollowJointTrajectory.Result.GOAL_TOLERANCE_VIOLATED),
        ("arm_1_joint", 0.5, None),
    ],
)
def test_a_simulated_controller_says_how_a_trajectory_ended(robot, joint, position, code):
    head = ActionClient(robot.node, FollowJointTrajectory, controller_action("head"))
    point = JointTrajectoryPoint(positions=[position])
    point.time_from_start.nanosec = 500_000_000
    turn = JointTrajectory(joint_names=[joint], points=[point])
    robot.until(head.server_is_ready)
    sent = head.send_goal_async(FollowJointTrajectory.Goal(trajectory=turn))
    robot.until(sent.done)
    assert sent.result().accepted == (code is not None)
    if code is not None:
        ended = sent.result().get_result_async()
        robot.until(ended.done)
        assert ended.result().result.error_code == code
    head.destroy()

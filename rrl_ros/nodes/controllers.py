"""A simulated TIAGo's joint controllers: a topic and an action for each part, as on a real one."""

import time
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.task import Future
from trajectory_msgs.msg import JointTrajectory

from rrl_ros.kernels import Floats
from rrl_ros.nodes import messages
from rrl_ros.nodes.shell import conclude, controller_action, controller_topic, optional_interface
from rrl_ros.robot.senses import Trajectory
from rrl_ros.robot.tiago import JOINT_NAMES, JOINTS, PARTS, TICK
from rrl_ros.simulation.avatar import Avatar

FollowJointTrajectory = optional_interface("control_msgs.action", "FollowJointTrajectory")
_Result = FollowJointTrajectory and FollowJointTrajectory.Result
_TOLERANCE = 0.02
_GRACE = 1.0
"""For a goal that gives no goal_tolerance, and no goal_time_tolerance."""
_CALLBACKS_A_GOAL = 3


class _Motion(NamedTuple):
    handle: Any
    trajectory: Trajectory
    tolerances: Floats
    ends_at: float
    done: Future


class Controllers:
    def __init__(self, node: Node, robot: Avatar) -> None:
        self._node, self._robot = node, robot
        self._motions: dict[str, _Motion] = {}
        # In the simulator's own executor, four idle servers would slow its every wait.
        servers = Node("controllers", namespace=node.get_namespace(), use_global_arguments=False,
                       start_parameter_services=False, enable_rosout=False)  # fmt: skip
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(servers)
        self._polled_at, self._is_in_use = 0.0, False
        for part in PARTS:
            node.create_subscription(
                JointTrajectory, controller_topic(part), partial(self._on_topic, part), 10
            )
        for part in PARTS * bool(FollowJointTrajectory):
            ActionServer(
                servers,
                FollowJointTrajectory,
                controller_action(part),
                partial(self._execute, part),
                callback_group=ReentrantCallbackGroup(),
                goal_callback=partial(self._vet, part),
                cancel_callback=lambda handle: CancelResponse.ACCEPT,
                result_timeout=30,
            )

    def _on_topic(self, part: str, message: JointTrajectory) -> None:
        try:
            trajectory = messages.from_trajectory(message)
        except ValueError as error:
            self._node.get_logger().warning(f"ignoring a trajectory: {error}")
        else:
            self._follow(part, trajectory)

    def _follow(self, part: str, trajectory: Trajectory) -> None:
        if part in self._motions:
            self._end(part, _Result.INVALID_GOAL, "a newer trajectory took over")
        self._robot.follow(trajectory)

    def _vet(self, part: str, goal: Any) -> GoalResponse:
        self._is_in_use = True
        try:
            joints, times, _ = messages.from_trajectory(goal.trajectory)
            if {JOINTS[each].part for each in joints} != {part}:
                raise ValueError(f"it needs joints of the {part}, and no others")
            if times[0] < 0 or (np.diff(times) <= 0).any():
                raise ValueError("the times of its points must increase")
        except ValueError as error:
            self._node.get_logger().warning(f"rejecting a trajectory: {error}")
            return GoalResponse.REJECT
        return GoalResponse.ACCEPT

    async def _execute(self, part: str, handle: Any) -> Any:
        trajectory = messages.from_trajectory(handle.request.trajectory)
        given = {each.name: each.position for each in handle.request.goal_tolerance}
        tolerances = np.array([given.get(JOINT_NAMES[e]) or _TOLERANCE for e in trajectory.joints])
        tolerances[tolerances < 0] = np.inf
        self._follow(part, trajectory)
        ends_at, done = self._robot.now.time + trajectory.times[-1], Future(executor=self._executor)
        self._motions[part] = _Motion(handle, trajectory, tolerances, ends_at, done)
        result = await done
        is_there = result.error_code == _Result.SUCCESSFUL and not handle.is_cancel_requested
        conclude(handle, has_succeeded=is_there)
        return result

    def _end(self, part: str, code: int, cause: str = "") -> None:
        if motion := self._motions.pop(part, None):
            motion.done.set_result(_Result(error_code=code, error_string=cause))

    def tick(self) -> None:
        for part, motion in list(self._motions.items()):
            self._watch(part, motion)
        if self._is_in_use or time.monotonic() - self._polled_at > TICK:
            self._polled_at = time.monotonic()
            for _ in range(_CALLBACKS_A_GOAL):
                self._executor.spin_once(timeout_sec=0)

    def _watch(self, part: str, motion: _Motion) -> None:
        now, joints, goal = self._robot.now, motion.trajectory.joints, motion.handle.request
        actual, desired = now.joints[joints], self._robot.drives.targets(now.time)[joints]
        feedback = FollowJointTrajectory.Feedback(
            header=messages.header(now.time, ""), joint_names=goal.trajectory.joint_names
        )
        feedback.desired.positions, feedback.actual.positions = desired.tolist(), actual.tolist()
        feedback.error.positions = (desired - actual).tolist()
        motion.handle.publish_feedback(feedback)
        overdue = now.time - motion.ends_at
        is_there = (np.abs(actual - motion.trajectory.positions[-1]) <= motion.tolerances).all()
        if motion.handle.is_cancel_requested:
            self._robot.follow(Trajectory(joints, np.array([TICK]), actual[None]))
            self._end(part, _Result.SUCCESSFUL)
        elif overdue > -1e-6 and is_there:
            self._end(part, _Result.SUCCESSFUL)
        elif overdue > (messages.from_stamp(goal.goal_time_tolerance) or _GRACE):
            self._end(part, _Result.GOAL_TOLERANCE_VIOLATED, "the joints did not arrive in time")

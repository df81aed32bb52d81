"""Hands trajectories to a robot's joint controllers, and never waits for them."""

from functools import partial

from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.task import Future
from trajectory_msgs.msg import JointTrajectory

from rrl_ros.nodes import messages
from rrl_ros.nodes.shell import controller_action, controller_topic, optional_interface
from rrl_ros.robot.senses import Trajectory
from rrl_ros.robot.tiago import PARTS

FollowJointTrajectory = optional_interface("control_msgs.action", "FollowJointTrajectory")


class Joints:
    """A skill judges a motion by the joints' positions, since a gripper that closes on an item
    never reaches its goal.
    """

    def __init__(self, node: Node, *, by_action: bool) -> None:
        """`by_action` uses FollowJointTrajectory wherever it is offered, and else the topic."""
        self._log = node.get_logger()
        self._topics = {
            part: node.create_publisher(JointTrajectory, controller_topic(part), 10)
            for part in PARTS
        }
        self._actions = {
            part: ActionClient(node, FollowJointTrajectory, controller_action(part))
            for part in PARTS * bool(by_action and FollowJointTrajectory)
        }

    def _has_action(self, part: str) -> bool:
        return part in self._actions and bool(self._actions[part].server_is_ready())

    @property
    def deaf(self) -> list[str]:
        """The parts for which a command would be lost."""
        return [
            part
            for part, topic in self._topics.items()
            if not (topic.get_subscription_count() or self._has_action(part))
        ]

    def follow(self, trajectory: Trajectory) -> None:
        for part, message in messages.to_trajectories(trajectory):
            if self._has_action(part):
                goal = FollowJointTrajectory.Goal(trajectory=message)
                sent = self._actions[part].send_goal_async(goal)
                sent.add_done_callback(partial(self._on_answer, part))
            else:
                self._topics[part].publish(message)

    def _on_answer(self, part: str, sent: Future) -> None:
        if not sent.result().accepted:
            self._log.warning(f"{controller_action(part)} rejected a trajectory")

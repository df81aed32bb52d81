"""Stands in for the agent, and sends goals to a robot's action servers."""

import rclpy
from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rrl_msgs import msg
from support import wait_until

from rrl_ros.nodes import messages
from rrl_ros.nodes.shell import STATE
from rrl_ros.robot.failures import ErrorCode
from rrl_ros.robot.skills.execution import SKILLS


class Operator:
    def __init__(self, node, supervisor):
        self.node, self.supervisor, self.feedback, self.beliefs = node, supervisor, [], None
        self.clients = {
            name: ActionClient(node, messages.action_type(name), name) for name in SKILLS
        }
        node.create_subscription(msg.Beliefs, "beliefs", self.believe, STATE)

    def believe(self, message):
        self.beliefs = messages.from_beliefs(message)

    def until(self, condition):
        return wait_until(condition, pause=lambda: rclpy.spin_once(self.node, timeout_sec=0.05))

    def start(self, skill, **goal):
        self.feedback.clear()
        self.until(lambda: self.clients[skill].server_is_ready() and self.beliefs)
        sent = self.clients[skill].send_goal_async(
            messages.action_type(skill).Goal(**goal),
            lambda message: self.feedback.append(message.feedback),
        )
        self.until(sent.done)
        return sent.result()

    def finish(self, handle):
        ended = handle.get_result_async()
        self.until(ended.done)
        self.message = ended.result().result.error_msg
        return ended.result().status, ErrorCode(ended.result().result.error_code)

    def do(self, skill, **goal):
        return self.finish(self.start(skill, **goal))


DONE = (GoalStatus.STATUS_SUCCEEDED, ErrorCode.NONE)

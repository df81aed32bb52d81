"""A client of Nav2's NavigateToPose that is polled, and so never holds up its node."""

import time
from typing import Any

from action_msgs.msg import GoalStatus
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.task import Future

from rrl_ros.nodes.errands import SILENCE
from rrl_ros.nodes.frames import to_pose
from rrl_ros.robot.failures import ErrorCode, Outcome
from rrl_ros.robot.geometry import Pose

SERVER = "navigate_to_pose"


class Nav2:
    def __init__(self, node: Node, silence: float = SILENCE) -> None:
        """`silence` is in seconds on the wall clock. Nav2 gives feedback many times a second."""
        self._client, self._silence = ActionClient(node, NavigateToPose, SERVER), silence
        self._goal: Any = None
        self._sent: Future | None = None
        self._ended: Future | None = None
        self._heard_at = 0.0

    @property
    def has_the_base(self) -> bool:
        return self._goal is not None

    def start(self, goal: Pose) -> None:
        self.cancel()
        self._goal = NavigateToPose.Goal()
        self._goal.pose.header.frame_id = "map"  # and no stamp, which means the latest transform
        self._goal.pose.pose = to_pose(goal)
        self._hear()

    def _hear(self, _: Any = None) -> None:
        self._heard_at = time.monotonic()

    def outcome(self) -> Outcome | None:
        if outcome := self._advance():
            self.cancel()
        return outcome

    def _advance(self) -> Outcome | None:
        if self._sent is None:
            if self._client.server_is_ready():
                self._sent = self._client.send_goal_async(self._goal, self._hear)
                self._hear()
        elif self._ended is None:
            if self._sent.done() and not self._sent.result().accepted:
                return Outcome(ErrorCode.NO_PATH, "Nav2 rejected the goal; is it active?")
            if self._sent.done():
                self._ended = self._sent.result().get_result_async()
        elif self._ended.done():
            return _outcome_of(self._ended.result())
        elif not self._client.server_is_ready():
            return Outcome(ErrorCode.SERVER_LOST, "Nav2 has gone away")
        if time.monotonic() - self._heard_at <= self._silence:
            return None
        cause = f"there is no server {SERVER}" if self._sent is None else "Nav2 stopped answering"
        return Outcome(ErrorCode.SERVER_LOST, cause)

    def cancel(self) -> None:
        """Also a goal that Nav2 has yet to accept."""
        if self._sent and not (self._ended and self._ended.done()):
            if self._sent.done():
                _withdraw(self._sent)
            else:
                self._sent.add_done_callback(_withdraw)
        self._goal = self._sent = self._ended = None


def _withdraw(sent: Future) -> None:
    if sent.result().accepted:
        sent.result().cancel_goal_async()


def _outcome_of(response: Any) -> Outcome:
    if response.status == GoalStatus.STATUS_SUCCEEDED:
        return Outcome()
    if response.status == GoalStatus.STATUS_CANCELED:
        return Outcome(ErrorCode.CANCELLED, "someone cancelled Nav2's goal")
    text, code = response.result.error_msg, f"error code {response.result.error_code}"
    cause = f"{text} ({code})" if text else code
    return Outcome(ErrorCode.NO_PATH, f"Nav2 gave up: {cause}")

"""Sends goals to action servers one at a time, and never waits for ever."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

SILENCE = 15.0
"""Seconds on the wall clock. Our servers give feedback every second, and end their own goals."""


class Errands:
    """It spins the node while it waits."""

    def __init__(self, node: Node) -> None:
        self._executor, self._heard_at = SingleThreadedExecutor(), 0.0
        self._executor.add_node(node)

    def _hear(self, _: Any = None) -> None:
        self._heard_at = time.monotonic()

    def wait_for(self, condition: Callable[[], bool], silence: float = SILENCE) -> bool:
        """Whether it came true. Feedback starts the count of `silence` again."""
        self._hear()
        while not condition():
            if time.monotonic() - self._heard_at > silence:
                return False
            self._executor.spin_once(timeout_sec=0.1)
        return True

    def run(
        self,
        client: ActionClient,
        goal: Any,
        is_unwanted: Callable[[], bool] = lambda: False,
        silence: float = SILENCE,
    ) -> Any:
        """The response, with its `status` and `result`. None if the server is absent, refuses the
        goal, goes away or falls silent. A goal is cancelled once it `is_unwanted`.
        """
        if not self.wait_for(client.server_is_ready):
            return None
        sent = client.send_goal_async(goal, self._hear)
        if not self.wait_for(sent.done) or not sent.result().accepted:
            return None
        ended = sent.result().get_result_async()

        def is_over() -> bool:
            return ended.done() or not client.server_is_ready()

        is_heard = self.wait_for(lambda: is_over() or is_unwanted(), silence)
        if not ended.done():
            sent.result().cancel_goal_async()
            self.wait_for(is_over, SILENCE * is_heard)
        return ended.result() if ended.done() else None

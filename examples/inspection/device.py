"""What this example's two nodes share. They use ROS alone, and nothing of rrl_ros."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from typing import Any

import rclpy
from geometry_msgs.msg import TwistStamped
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future
from rrl_msgs.action import Act
from rrl_msgs.msg import Beliefs, Reading

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Failure(Exception):
    """Aborts a goal, with its cause."""


def seconds_of(message: Any) -> float:
    return message.header.stamp.sec + message.header.stamp.nanosec * 1e-9


class Device(Node):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._places: list[str] = []
        self._waiting: list[Future] = []
        self._wheels = self.create_publisher(TwistStamped, "cmd_vel", 1)
        self.create_subscription(Beliefs, "beliefs", self._on_beliefs, LATCHED)
        self.create_subscription(Reading, "reading", self.on_reading, 10)

    def _on_beliefs(self, beliefs: Beliefs) -> None:
        self._places = [each.objects[1] for each in beliefs.facts if each.predicate == "robot_at"]

    def on_reading(self, reading: Reading) -> None:
        while self._waiting:
            self._waiting.pop().set_result(reading)

    def serve(self, name: str, work: Callable[[Any], Awaitable[list[str] | None]]) -> None:
        """`work` takes the goal's handle, and may return some objects."""

        async def execute(handle: Any) -> Act.Result:
            try:
                objects = await work(handle)
            except Failure as cause:
                (handle.canceled if handle.is_cancel_requested else handle.abort)()
                return Act.Result(error_msg=str(cause))
            handle.succeed()
            return Act.Result(objects=objects or [])

        ActionServer(
            self, Act, name, execute, callback_group=ReentrantCallbackGroup(),
            cancel_callback=lambda handle: CancelResponse.ACCEPT,
        )  # fmt: skip

    def require_place(self, handle: Any) -> None:
        """The one that the goal names."""
        if self._places != list(handle.request.objects):
            raise Failure(f"the robot is not at {', '.join(handle.request.objects)}")

    async def readings(self, handle: Any, seconds: float) -> AsyncIterator[Reading]:
        """It holds the base still meanwhile, which also lets a simulator run ahead."""
        began = None
        while not handle.is_cancel_requested:
            self._waiting.append(arrival := Future(executor=self.executor))
            reading = await arrival
            began = seconds_of(reading) if began is None else began
            if seconds_of(reading) - began >= seconds:
                return
            stop = TwistStamped()
            stop.header.stamp, stop.header.frame_id = reading.header.stamp, "base_footprint"
            self._wheels.publish(stop)
            yield reading
        raise Failure("cancelled")

    async def pause(self, handle: Any, seconds: float) -> None:
        async for _ in self.readings(handle, seconds):
            pass


def run(device: Callable[[], Device]) -> None:
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(device())

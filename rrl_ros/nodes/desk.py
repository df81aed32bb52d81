"""The desk's node: requests from people, programs and `rrl request` in, orders and endings out."""

import time
from argparse import Namespace
from pathlib import Path
from typing import Any

import rclpy
from pydantic import TypeAdapter
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.task import Future
from rrl_msgs import action, msg, srv

from rrl_ros.errors import InputError
from rrl_ros.files import write_atomically
from rrl_ros.nodes import messages
from rrl_ros.nodes.shell import ORDERS, REQUESTS, STATE, conclude, run_node
from rrl_ros.reports.recorders import Clerk, Tracer
from rrl_ros.robot.desk import OPEN_LIMIT, Desk, Ending, Fate, Ledger
from rrl_ros.robot.geometry import Sort, Thing
from rrl_ros.robot.perceiving.beliefs import Beliefs
from rrl_ros.robot.senses import Request
from rrl_ros.robot.site import load_briefing

_LEDGER = TypeAdapter(Ledger)
_BURST = QoSProfile(depth=OPEN_LIMIT)
"""By default ROS keeps ten calls that wait, and drops the rest."""
_LONGEST_SILENCE = 90.0
"""Seconds on the wall clock. A robot that perceives nothing cannot even give up."""


class DeskNode:
    def __init__(self, node: Node, site: Path) -> None:
        self._node, self._file, briefing = node, site / "ledger.json", load_briefing(site)
        ledger = _LEDGER.validate_json(self._file.read_bytes()) if self._file.exists() else None
        self._desk, self._beliefs, self._clerk = Desk(briefing, ledger), Beliefs(), Clerk()
        self._saved, self._heard_at, self._server = b"", time.monotonic(), None
        self._waiting: dict[bytes, tuple[Any, Request, Future]] = {}
        self._orders = node.create_publisher(msg.Requests, ORDERS, STATE)
        self._endings = node.create_publisher(msg.Endings, "endings", STATE)
        node.create_subscription(msg.Requests, REQUESTS, self._on_requests, STATE)
        node.create_subscription(msg.Beliefs, "beliefs", self._on_beliefs, STATE)
        node.create_subscription(msg.GivenUp, "given_up", self._on_given_up, STATE)
        node.create_service(srv.Cancel, "cancel", self._on_cancel)
        node.create_timer(1.0, self._each_second, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self._tell()

    def _on_requests(self, message: msg.Requests) -> None:
        self._desk.hear(messages.from_requests(message))
        self._tell()

    def _on_beliefs(self, message: msg.Beliefs) -> None:
        self._beliefs, self._heard_at = messages.from_beliefs(message), time.monotonic()
        self._desk.believe(self._beliefs)
        if self._beliefs.served:
            self._tell()
        # A deadline needs the robot's time to count from.
        self._server = self._server or ActionServer(
            self._node, action.Deliver, "deliver", self._deliver,
            callback_group=ReentrantCallbackGroup(), cancel_callback=self._withdraw,
            result_timeout=30, goal_service_qos_profile=_BURST, result_service_qos_profile=_BURST,
            cancel_service_qos_profile=_BURST,
        )  # fmt: skip

    def _on_given_up(self, message: msg.GivenUp) -> None:
        self._desk.give_up(messages.from_given_up(message))
        self._tell()

    def _on_cancel(self, call: srv.Cancel.Request, reply: srv.Cancel.Response) -> Any:
        reply.cancelled = [*map(messages.to_request, self._desk.cancel(call.name))]
        self._tell()
        return reply

    async def _deliver(self, handle: Any) -> Any:
        goal, now = handle.request, self._beliefs.time
        try:
            request = self._desk.add(goal.item, goal.to, goal.within or None, goal.id)
        except InputError as error:
            ending = Ending(
                Request(goal.id, goal.item, goal.to, now), Fate.REFUSED, error.cause, now
            )
        else:
            ended = Future(executor=self._node.executor)
            self._waiting[bytes(handle.goal_id.uuid)] = handle, request, ended
            if handle.is_cancel_requested:
                self._desk.withdraw(request)
            self._report(handle, request)
            self._tell()
            ending = await ended
        conclude(handle, has_succeeded=ending.fate == Fate.SERVED)
        return action.Deliver.Result(ending=messages.to_ending(ending))

    def _withdraw(self, handle: Any) -> Any:
        if waiting := self._waiting.get(bytes(handle.goal_id.uuid)):
            self._desk.withdraw(waiting[1])
            self._tell()
        return CancelResponse.ACCEPT

    def _report(self, handle: Any, request: Request) -> None:
        held = {objects[1] for name, objects in self._beliefs.facts if name == "holding"}
        phase = "carrying" if request.item in held else "waiting"
        handle.publish_feedback(
            action.Deliver.Feedback(request=messages.to_request(request), phase=phase)
        )

    def _each_second(self) -> None:
        for handle, request, _ in self._waiting.values():
            self._report(handle, request)
        if self._server and time.monotonic() - self._heard_at > _LONGEST_SILENCE:
            self._desk.give_up_all(f"the robot has perceived nothing for {_LONGEST_SILENCE:g} s")
            self._tell()

    def _tell(self) -> None:
        """Nothing is made known before it is on disk."""
        if (content := _LEDGER.dump_json(self._desk.ledger)) == self._saved:
            return
        write_atomically(self._file, content)
        self._saved, endings = content, self._desk.ledger.endings
        self._clerk.copy(self._beliefs.time, self._desk.ledger)
        self._orders.publish(messages.to_requests(self._desk.orders))
        self._endings.publish(msg.Endings(endings=[*map(messages.to_ending, endings)]))
        by_request = {each.request: each for each in endings}
        for key, (_, request, ended) in [*self._waiting.items()]:
            if request in by_request:
                del self._waiting[key]
                ended.set_result(by_request[request])
        self._desk.forget_old_endings()


def _trace_beliefs(node: Node, robot: str) -> None:
    """For the report's replay, where there is no ground truth."""
    tracer = Tracer()

    def trace(message: msg.Beliefs) -> None:
        if tracer.is_due((now := messages.from_beliefs(message)).time):
            tracer.trace(now.time, [Thing(Sort.ROBOT, robot, now.pose), *now.things])

    node.create_subscription(msg.Beliefs, "beliefs", trace, STATE)


def work(node: Node, arguments: Namespace) -> None:
    DeskNode(node, arguments.folder)
    if arguments.traces:
        _trace_beliefs(node, load_briefing(arguments.folder).robot)
    rclpy.spin(node)


if __name__ == "__main__":
    run_node("desk", work, traces=bool)

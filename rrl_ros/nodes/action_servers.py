"""A robot's action servers. They share one body, so a new goal takes over from the last."""

import math
import time
from argparse import Namespace
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Path
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.task import Future
from rrl_msgs import msg, srv

from rrl_ros.nodes import messages
from rrl_ros.nodes.errands import Errands
from rrl_ros.nodes.fleet_messages import from_presence, to_presence
from rrl_ros.nodes.joints import Joints
from rrl_ros.nodes.shell import PRESENCE, STATE, StopSignal, conclude, run_node
from rrl_ros.robot.failures import ErrorCode, Outcome
from rrl_ros.robot.perceiving.beliefs import Beliefs
from rrl_ros.robot.site import Site, load_site
from rrl_ros.robot.skills.body import Body, Commands
from rrl_ros.robot.skills.execution import SKILLS, Execution
from rrl_ros.robot.skills.navigating import move_with

if TYPE_CHECKING:
    from rrl_ros.nodes.nav2 import Nav2

_SENSOR_DEADLINE = 10.0
"""Seconds on the wall clock, since a silent simulator stops the other."""
_HEARTBEAT, _ROBOTS_HEARD = 0.45, 20
_FAREWELL = 0.1
"""Seconds for the last commands to get out."""


@dataclass
class Goal:
    skill: str
    handle: Any
    done: Future
    execution: Execution | None = None
    heard_at: float = field(default_factory=time.monotonic)
    reported: tuple[str, int] = ("", 0)


class ActionServers:
    def __init__(self, node: Node, site: Site, joints: Joints, nav2: "Nav2 | None") -> None:
        self._node, self._body, self._joints, self._nav2 = node, Body(site), joints, nav2
        self._beliefs: Beliefs | None = None
        self._goal: Goal | None = None
        self._sensed_at = 0.0
        self._presence: Any = None
        self._announced: tuple[float, object] = 0.0, None
        self._wheels = node.create_publisher(TwistStamped, "cmd_vel", 1)
        self._plan = node.create_publisher(Path, "plan", STATE)
        self._talk = node.create_client(srv.Talk, "talk")
        node.create_subscription(msg.Beliefs, "beliefs", self._on_beliefs, STATE)
        node.create_subscription(msg.Reading, "reading", self._on_reading, 1)
        node.create_timer(1.0, self._check_sensors, clock=Clock(clock_type=ClockType.STEADY_TIME))
        for skill in SKILLS:
            ActionServer(
                node,
                messages.action_type(skill),
                skill,
                partial(self._execute, skill),
                callback_group=ReentrantCallbackGroup(),
                cancel_callback=lambda handle: CancelResponse.ACCEPT,
                result_timeout=30,
            )

    async def _execute(self, skill: str, handle: Any) -> Any:
        if not 0 <= handle.request.timeout < math.inf:
            outcome = Outcome(ErrorCode.INVALID_GOAL, "the timeout must be 0 or more seconds")
        elif skill not in (*self._body.site.briefing.skills, "wait"):
            outcome = Outcome(ErrorCode.INVALID_GOAL, f"this robot cannot {skill}")
        else:
            self._interrupt(ErrorCode.CANCELLED, "a newer goal took over")
            self._goal = goal = Goal(skill, handle, Future(executor=self._node.executor))
            outcome = await goal.done
        conclude(handle, has_succeeded=outcome.code == ErrorCode.NONE)
        return messages.action_type(skill).Result(
            error_code=int(outcome.code),
            error_msg=outcome.message,
            beliefs_stamp=messages.to_stamp(self._shown_from(outcome)),
        )

    def _shown_from(self, outcome: Outcome) -> float:
        """A skill succeeds on what perception says, but may fail on what it has yet to say."""
        return self._body.beliefs.time if outcome.code == ErrorCode.NONE else self._sensed_at

    def join_traffic(self) -> None:
        hear = self._body.traffic.hear
        self._presence = self._node.create_publisher(msg.Presence, PRESENCE, _ROBOTS_HEARD)
        self._node.create_subscription(
            msg.Presence, PRESENCE, lambda each: hear(from_presence(each)), _ROBOTS_HEARD
        )

    def _announce(self) -> None:
        """At each tick while it moves, and else only on a change, or often enough to be alive."""
        own, last = self._body.traffic.own, self._announced
        state = len(own.path), len(own.wish), own.wished_at, own.is_working, own.ready_for
        if self._presence and (state != last[1] or own.time > last[0] + _HEARTBEAT):
            self._presence.publish(to_presence(own))
            self._announced = own.time, state

    def _on_beliefs(self, message: msg.Beliefs) -> None:
        self._beliefs = messages.from_beliefs(message)

    def _on_reading(self, message: msg.Reading) -> None:
        reading = messages.from_reading(message)
        if not self._beliefs or self._joints.deaf:
            return
        self._body.sense(reading, self._beliefs)
        self._sensed_at = reading.time
        self._announce()
        if not (goal := self._goal):
            return
        request = goal.handle.request
        if not goal.execution:
            arguments = [getattr(request, name) for name in messages.argument_names(goal.skill)]
            steps = partial(move_with, self._nav2) if self._nav2 and goal.skill == "move" else None
            goal.execution = Execution(self._body, goal.skill, arguments, request.timeout, steps)
        if goal.handle.is_cancel_requested:
            self._interrupt(ErrorCode.CANCELLED, "cancelled")
            return
        outcome = goal.execution.tick()
        goal.heard_at = time.monotonic()
        # A simulator runs ahead of real time only for a command that answers its latest tick.
        self._send(self._beliefs.time if goal.execution.is_blind else reading.time)
        if outcome:
            self._finish(goal, outcome)
        elif goal.reported != (report := (goal.execution.phase, int(goal.execution.elapsed))):
            goal.reported, feedback = report, messages.action_type(goal.skill).Feedback
            goal.handle.publish_feedback(feedback(phase=report[0], elapsed=goal.execution.elapsed))

    def _check_sensors(self) -> None:
        if self._goal and self._goal.handle.is_cancel_requested:
            self._interrupt(ErrorCode.CANCELLED, "cancelled")
        elif self._goal and time.monotonic() - self._goal.heard_at > _SENSOR_DEADLINE:
            deaf = ", ".join(self._joints.deaf)
            cause = f"no controller for the {deaf}" if deaf else "no sensor data"
            self._interrupt(ErrorCode.SENSORS_SILENT, f"{cause} for {_SENSOR_DEADLINE:g} s")

    def halt(self) -> None:
        self._interrupt(ErrorCode.CANCELLED, "the action servers were stopped")

    def _interrupt(self, code: ErrorCode, message: str) -> None:
        if goal := self._goal:
            if goal.execution:
                self._body.commands = Commands()
                goal.execution.stop(code, message)
                self._send(self._body.reading.time)
            self._finish(goal, Outcome(code, message))

    def _finish(self, goal: Goal, outcome: Outcome) -> None:
        self._goal = None
        if self._nav2:
            self._nav2.cancel()
        goal.done.set_result(outcome)

    def _send(self, stamp: float) -> None:
        commands = self._body.commands
        for trajectory in commands.trajectories:
            self._joints.follow(trajectory)
        if commands.talk_to:
            self._talk.call_async(srv.Talk.Request(person=commands.talk_to))
        if commands.path is not None:
            self._plan.publish(messages.to_path(stamp, commands.path))
        if self._nav2 and self._nav2.has_the_base:
            return
        command = TwistStamped(header=messages.header(stamp, "base_footprint"))
        command.twist.linear.x, command.twist.angular.z = (
            float(commands.speed),
            float(commands.turn_rate),
        )
        self._wheels.publish(command)


def work(node: Node, arguments: Namespace) -> None:
    nav2 = None
    if arguments.navigation == "nav2":
        from rrl_ros.nodes.nav2 import Nav2  # nav2_msgs is needed for nothing else

        nav2 = Nav2(node)
    joints = Joints(node, by_action=arguments.joints == "action")
    servers, stop = ActionServers(node, load_site(arguments.folder), joints, nav2), StopSignal()
    if arguments.in_fleet:
        servers.join_traffic()
    errands = Errands(node)
    errands.wait_for(lambda: stop.has_come, math.inf)
    servers.halt()  # or Nav2 and the arm would carry on without us
    errands.wait_for(lambda: False, _FAREWELL)


if __name__ == "__main__":
    run_node("action_servers", work, navigation=str, joints=str, in_fleet=bool)

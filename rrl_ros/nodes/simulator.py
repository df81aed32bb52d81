"""The topics of a simulated robot, and the pace of its clock. Both simulators use it."""

import time
from collections.abc import Callable

from geometry_msgs.msg import TwistStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from rrl_msgs import msg, srv

from rrl_ros.nodes import messages
from rrl_ros.nodes.controllers import Controllers
from rrl_ros.nodes.shell import FACTS, GROUND_TRUTH, REQUESTS, STATE
from rrl_ros.robot.geometry import Sort, Thing
from rrl_ros.robot.senses import Requests
from rrl_ros.robot.tiago import TICK
from rrl_ros.simulation.world import World

_START_DEADLINE = 60.0
_PATIENCE_WHILE_DRIVING = 1.0


class SimulatorNode:
    """A tick lasts as long as in real life, unless the robot answers it sooner. So a run is as
    fast as the machine allows, and the clock still runs while the robot thinks.
    """

    def __init__(self, node: Node, world: World, pace: float, sense: Callable[[], None]) -> None:
        """`pace` is the most times real time to run at; 0 is no limit. `sense` publishes what the
        sensors read now.
        """
        self._sense = sense
        self._node, self._world, self._pace = node, world, pace
        self._answered, self._is_robot_up = -1.0, False
        self._told: Requests | None = None
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        self._clock = node.create_publisher(Clock, "/clock", 1)
        self._truth = node.create_publisher(msg.GroundTruth, GROUND_TRUTH, 100)
        self._requests = node.create_publisher(msg.Requests, REQUESTS, STATE)
        node.create_subscription(TwistStamped, "cmd_vel", self._on_command, 1)
        node.create_subscription(msg.Beliefs, FACTS, self._on_job, STATE)
        self._controllers = Controllers(node, world)
        node.create_service(srv.Talk, "talk", self._on_talk)

    def _on_command(self, command: TwistStamped) -> None:
        self._answered, self._is_robot_up = messages.from_stamp(command.header.stamp), True
        self._world.drives.drive(
            self._world.now.time, command.twist.linear.x, command.twist.angular.z
        )

    def _on_job(self, _: msg.Beliefs) -> None:
        """Its first action need not be one that drives."""
        self._is_robot_up = True

    def _on_talk(self, request: srv.Talk.Request, response: srv.Talk.Response) -> srv.Talk.Response:
        response.heard = self._world.talk(request.person)
        return response

    def run(self, after_tick: Callable[[], None] = lambda: None) -> None:
        self._hold_until_ready()
        while True:
            began = time.monotonic()
            self._world.tick()
            after_tick()
            self._publish()
            self._controllers.tick()
            # A busy machine must not leave a moving robot unsteered.
            patience = _PATIENCE_WHILE_DRIVING if self._world.drives.twist.any() else TICK
            self._spin(began + patience, lambda: self._answered == self._world.now.time)
            if self._pace:
                self._spin(began + TICK / self._pace, lambda: False)

    def _hold_until_ready(self) -> None:
        """Time starts once the robot and the referee are up, so starting costs no deadline."""
        deadline = time.monotonic() + _START_DEADLINE
        while time.monotonic() < deadline and not (
            self._is_robot_up and self._truth.get_subscription_count()
        ):
            self._publish()
            self._controllers.tick()
            self._spin(time.monotonic() + TICK, lambda: False)

    def _spin(self, deadline: float, is_done: Callable[[], bool]) -> None:
        while True:  # at least once, even when the physics has used up the tick
            self._executor.spin_once(timeout_sec=max(0.0, deadline - time.monotonic()))
            if is_done() or time.monotonic() >= deadline:
                return

    def _publish(self) -> None:
        world, now = self._world, self._world.now
        if world.requests != self._told:
            self._told = world.requests
            self._requests.publish(messages.to_requests(world.requests))
        self._sense()
        self._clock.publish(Clock(clock=messages.to_stamp(now.time)))
        self._truth.publish(
            msg.GroundTruth(
                header=messages.header(now.time),
                robot=messages.to_thing(Thing(Sort.ROBOT, "", now.robot)),
                joints=now.joints.tolist(),
                items=[*map(messages.to_thing, now.items)],
                held=now.held or "",
                others=[*map(messages.to_thing, now.others)],
            )
        )

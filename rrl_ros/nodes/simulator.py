"""The topics of the simulated robots, and the pace of their clock. Both simulators use it."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from geometry_msgs.msg import TwistStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from rrl_msgs import msg, srv

from rrl_ros.nodes import messages
from rrl_ros.nodes.controllers import Controllers
from rrl_ros.nodes.ideal_sensors import IdealSensors
from rrl_ros.nodes.shell import FACTS, GROUND_TRUTH, REQUESTS, STATE
from rrl_ros.robot.geometry import Sort, Thing
from rrl_ros.robot.senses import Requests
from rrl_ros.robot.tiago import TICK
from rrl_ros.robot_runs.processes import namespaces_for
from rrl_ros.simulation.avatar import Avatar
from rrl_ros.simulation.world import World

_START_DEADLINE = 60.0
_PATIENCE_WHILE_DRIVING = 1.0
_OUT_OF_SERVICE = 10.0
"""After so many seconds with no command, a robot no longer holds the others up."""

Sensing = Callable[[Node, Avatar], Callable[[], None]]
"""Gives what publishes a robot's sensors."""


def ideal_sensing(world: World, node: Node, robot: Avatar) -> Callable[[], None]:
    sensors = IdealSensors(node)
    return lambda: sensors.publish(robot.reading, world.silent)


class _Port:
    """One robot's topics."""

    def __init__(self, node: Node, world: World, robot: Avatar, sensing: Sensing) -> None:
        self._world, self.robot, self.sense = world, robot, sensing(node, robot)
        self.answered, self.is_up = 0.0, False
        node.create_subscription(TwistStamped, "cmd_vel", self._on_command, 1)
        node.create_subscription(msg.Beliefs, FACTS, self._on_job, STATE)
        self.controllers = Controllers(node, robot)
        node.create_service(srv.Talk, "talk", self._on_talk)

    def _on_command(self, command: TwistStamped) -> None:
        self.answered, self.is_up = messages.from_stamp(command.header.stamp), True
        twist = command.twist
        self.robot.drives.drive(self.robot.now.time, twist.linear.x, twist.angular.z)

    def _on_job(self, _: msg.Beliefs) -> None:
        """Its first action need not be one that drives."""
        self.is_up = True

    def _on_talk(self, request: srv.Talk.Request, response: srv.Talk.Response) -> srv.Talk.Response:
        response.heard = self._world.talk(self.robot, request.person)
        return response


class SimulatorNode:
    """A tick lasts as long as in real life, unless the robots answer it sooner. So a run is as
    fast as the machine allows, and the clock still runs while a robot thinks.
    """

    def __init__(
        self, node: Node, world: World, pace: float, sensing: Sensing | None = None
    ) -> None:
        """`pace` is the most times real time to run at; 0 is no limit."""
        self._world, self._pace = world, pace
        self._told: Requests | None = None
        namespaces = namespaces_for([each.name for each in world.robots]).values()
        bare = partial(
            Node, "simulator", use_global_arguments=False, start_parameter_services=False
        )
        nodes = [bare(namespace=each) for each in namespaces] if len(namespaces) > 1 else [node]
        self.first_robot = nodes[0]
        self._ports = [
            _Port(own, world, robot, sensing or partial(ideal_sensing, world))
            for own, robot in zip(nodes, world.robots, strict=True)
        ]
        self._executor = SingleThreadedExecutor()
        for each in nodes:
            self._executor.add_node(each)
        self._clock = node.create_publisher(Clock, "/clock", 1)
        self._truth = node.create_publisher(msg.GroundTruth, GROUND_TRUTH, 100)
        self._requests = node.create_publisher(msg.Requests, REQUESTS, STATE)

    def run(self, after_tick: Callable[[], None] = lambda: None) -> None:
        self._hold_until_ready()
        while True:
            began = time.monotonic()
            self._world.tick()
            after_tick()
            self._publish()
            # A busy machine must not leave a moving robot unsteered.
            self._spin(began + _PATIENCE_WHILE_DRIVING, self._is_steered)
            self._spin(began + TICK, self._is_answered)
            if self._pace:
                self._spin(began + TICK / self._pace, lambda: False)

    def _is_steered(self) -> bool:
        now = self._world.now.time
        return all(e.answered == now or not e.robot.drives.is_driven for e in self._ports)

    def _is_answered(self) -> bool:
        now = self._world.now.time
        return {e.answered for e in self._ports if e.answered > now - _OUT_OF_SERVICE} == {now}

    def _hold_until_ready(self) -> None:
        """Time starts once the robots and the referee are up, so starting costs no deadline."""
        deadline = time.monotonic() + _START_DEADLINE
        while time.monotonic() < deadline and not (
            all(each.is_up for each in self._ports) and self._truth.get_subscription_count()
        ):
            self._publish()
            self._spin(time.monotonic() + TICK, lambda: False)

    def _spin(self, deadline: float, is_done: Callable[[], bool]) -> None:
        while not is_done():  # at least once, even when the physics has used up the tick
            self._executor.spin_once(timeout_sec=max(0.0, deadline - time.monotonic()))
            if time.monotonic() >= deadline:
                return

    def _publish(self) -> None:
        world, now = self._world, self._world.now
        if world.requests != self._told:
            self._told = world.requests
            self._requests.publish(messages.to_requests(world.requests))
        for each in self._ports:
            each.sense()
        self._clock.publish(Clock(clock=messages.to_stamp(now.time)))
        peers = [
            msg.Figure(pose=np.array(pose, float), joints=joints.tolist(), held=held or "")
            for pose, joints, held in now.peers
        ]
        self._truth.publish(
            msg.GroundTruth(
                header=messages.header(now.time),
                robot=messages.to_thing(Thing(Sort.ROBOT, "", now.robot)),
                joints=now.joints.tolist(),
                items=[*map(messages.to_thing, now.items)],
                held=now.held or "",
                others=[*map(messages.to_thing, now.others)],
                peers=peers,
            )
        )
        for each in self._ports:
            each.controllers.tick()

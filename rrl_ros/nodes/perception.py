"""The perception node: sensor topics in, beliefs out."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import rclpy
from pydantic import TypeAdapter
from rclpy.node import Node
from rrl_msgs import msg

from rrl_ros.files import write_atomically
from rrl_ros.nodes.display import Display, publish_map
from rrl_ros.nodes.fleet_messages import from_assignment
from rrl_ros.nodes.frames import Edge, Frames, flat_edge, robot_edges
from rrl_ros.nodes.ideal_sensors import subscribe_to_readings
from rrl_ros.nodes.messages import from_requests, to_beliefs, to_reading
from rrl_ros.nodes.robot_sensors import RobotSensors
from rrl_ros.nodes.shell import ASSIGNMENT, ORDERS, STATE, run_node
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.perceiving.beliefs import Beliefs
from rrl_ros.robot.perceiving.perception import Perception
from rrl_ros.robot.perceiving.tracking import Memory
from rrl_ros.robot.senses import Reading, Requests
from rrl_ros.robot.sensing.bookmark import Bookmark
from rrl_ros.robot.sensing.fusion import Fusion
from rrl_ros.robot.sensing.localisation import ParticleFilter
from rrl_ros.robot.sensing.outside import OutsideLocaliser
from rrl_ros.robot.site import load_site

_HEARTBEAT = 0.95
_MEMORY = TypeAdapter(Memory)


class PerceptionNode:
    def __init__(
        self, node: Node, folder: Path, *, rendered: bool, outside: bool, in_fleet: bool
    ) -> None:
        """`outside` leaves the pose, the map and their frame to another localiser."""
        site = load_site(folder)
        self._memory_file = folder / "memory.json"
        remembered = self._memory_file.exists()
        memory = _MEMORY.validate_json(self._memory_file.read_bytes()) if remembered else None
        self._perception = Perception(site.briefing, memory)
        # A fleet has to hear from a robot before it has any orders for it.
        self._requests = Requests() if in_fleet else None
        self._is_assigned = False
        self._published = Beliefs()
        self._publisher = node.create_publisher(msg.Beliefs, "beliefs", STATE)
        self._readings = node.create_publisher(msg.Reading, "reading", 1)
        if in_fleet:
            node.create_subscription(msg.Assignment, ASSIGNMENT, self._on_assignment, STATE)
        else:
            node.create_subscription(msg.Requests, ORDERS, self._on_requests, STATE)
        self._display, self._frames = Display(node, site.briefing), Frames(node)
        if not outside:
            publish_map(node, site.floor)
        self._filter: ParticleFilter | None = None
        self._owns_the_tree = not (rendered or outside)
        if rendered:
            if not outside:
                self._filter = ParticleFilter(site, Bookmark(folder / "place.json"))
            fusion = Fusion(site, self._filter or OutsideLocaliser())
            RobotSensors(node, fusion, self._on_reading)
        else:  # with a backlog, since a glimpse must not be dropped
            subscribe_to_readings(node, self._on_reading, backlog=50)

    def _on_requests(self, message: msg.Requests) -> None:
        self._requests = from_requests(message)

    def _on_assignment(self, message: msg.Assignment) -> None:
        self._perception.hear(from_assignment(message))
        self._is_assigned = True

    def _on_reading(self, reading: Reading) -> None:
        if self._is_assigned:
            self._requests = self._perception.orders(reading.time)
        if self._requests is None:
            return
        beliefs = self._perception.update(reading, self._requests)
        if changed := beliefs.facts != self._published.facts:
            write_atomically(self._memory_file, _MEMORY.dump_json(self._perception.memory))
        if (
            changed
            or beliefs.berth != self._published.berth
            or beliefs.time - self._published.time >= _HEARTBEAT
        ):
            self._publisher.publish(to_beliefs(beliefs))
            self._published = beliefs
        self._readings.publish(to_reading(reading))
        self._display.show(reading, beliefs.things)
        self._frames.publish(reading.time, self._edges(reading))

    def _edges(self, reading: Reading) -> Iterator[Edge]:
        """Those that neither the robot nor an outside localiser publishes."""
        if self._filter:
            yield flat_edge("map", "odom", self._filter.correction)
        elif self._owns_the_tree:  # ideal sensors have no odometry
            yield flat_edge("map", "odom", Pose())
            yield from robot_edges(reading.pose, reading.joints)


def work(node: Node, arguments: Namespace) -> None:
    rendered, outside = arguments.sensors == "rendered", arguments.localiser == "outside"
    PerceptionNode(
        node,
        arguments.folder,
        rendered=rendered,
        outside=outside,
        in_fleet=bool(arguments.in_fleet),
    )
    rclpy.spin(node)


if __name__ == "__main__":
    run_node("perception", work, sensors=str, localiser=str, in_fleet=bool)

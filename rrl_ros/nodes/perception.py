"""The perception node: sensor topics in, beliefs out."""

from argparse import Namespace
from pathlib import Path

import rclpy
from pydantic import TypeAdapter
from rclpy.node import Node
from rrl_msgs import msg

from rrl_ros.files import write_atomically
from rrl_ros.nodes.ideal_sensors import subscribe_to_readings
from rrl_ros.nodes.messages import from_requests, to_beliefs, to_reading
from rrl_ros.nodes.shell import ORDERS, STATE, run_node
from rrl_ros.robot.perception import Beliefs, Memory, Perception
from rrl_ros.robot.senses import Reading, Requests
from rrl_ros.robot.site import load_briefing

_HEARTBEAT = 0.95
_MEMORY = TypeAdapter(Memory)


class PerceptionNode:
    def __init__(self, node: Node, site: Path) -> None:
        self._memory_file = site / "memory.json"
        remembered = self._memory_file.exists()
        memory = _MEMORY.validate_json(self._memory_file.read_bytes()) if remembered else None
        self._perception = Perception(load_briefing(site), memory)
        self._requests: Requests | None = None
        self._published = Beliefs()
        self._publisher = node.create_publisher(msg.Beliefs, "beliefs", STATE)
        self._readings = node.create_publisher(msg.Reading, "reading", 1)
        node.create_subscription(msg.Requests, ORDERS, self._on_requests, STATE)
        subscribe_to_readings(node, self._on_reading, backlog=50)  # a glimpse must not be dropped

    def _on_requests(self, message: msg.Requests) -> None:
        self._requests = from_requests(message)

    def _on_reading(self, reading: Reading) -> None:
        if self._requests is None:
            return
        beliefs = self._perception.update(reading, self._requests)
        if changed := beliefs.facts != self._published.facts:
            write_atomically(self._memory_file, _MEMORY.dump_json(self._perception.memory))
        if changed or beliefs.time - self._published.time >= _HEARTBEAT:
            self._publisher.publish(to_beliefs(beliefs))
            self._published = beliefs
        self._readings.publish(to_reading(reading))


def work(node: Node, arguments: Namespace) -> None:
    PerceptionNode(node, arguments.folder)
    rclpy.spin(node)


if __name__ == "__main__":
    run_node("perception", work, sensors=str, localiser=str)

"""The topics of the ideal sensors."""

from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseWithCovarianceStamped
from rclpy.node import Node
from rrl_msgs import msg
from sensor_msgs.msg import JointState

from rrl_ros.nodes.frames import VARIANCES, from_estimate, to_pose
from rrl_ros.nodes.messages import from_stamp, from_thing, header, to_thing
from rrl_ros.robot.senses import Reading
from rrl_ros.robot.tiago import JOINT_NAMES

SENSOR_TOPICS = {
    "amcl_pose": PoseWithCovarianceStamped,
    "joint_states": JointState,
    "detections": msg.Detections,
}


def to_sensor_messages(reading: Reading) -> tuple[Any, ...]:
    """One for each of SENSOR_TOPICS."""
    estimate = PoseWithCovarianceStamped(header=header(reading.time))
    estimate.pose.pose, (position, yaw) = to_pose(reading.pose), reading.spread
    estimate.pose.covariance[VARIANCES] = position**2, position**2, yaw**2
    local = header(reading.time, "base_footprint")
    joints = JointState(header=local, name=JOINT_NAMES, position=reading.joints.tolist())
    things, obstacles = [*map(to_thing, reading.things)], reading.obstacles.ravel().tolist()
    return estimate, joints, msg.Detections(header=local, things=things, obstacles=obstacles)


def _from_sensor_messages(
    estimate: PoseWithCovarianceStamped, joints: JointState, detections: msg.Detections
) -> Reading:
    pose, spread = from_estimate(estimate)
    positions = dict(zip(joints.name, joints.position, strict=True))
    return Reading(
        time=from_stamp(estimate.header.stamp),
        pose=pose,
        spread=spread,
        joints=np.array([positions[name] for name in JOINT_NAMES]),
        things=[*map(from_thing, detections.things)],
        obstacles=np.array(detections.obstacles, float).reshape(-1, 2),
    )


def subscribe_to_readings(node: Node, on_reading: Callable[[Reading], None], backlog: int) -> None:
    """Calls back once the three sensor topics have all given the same stamp."""
    waiting: dict[float, dict[str, Any]] = {}

    def receive(topic: str, message: Any) -> None:
        stamp = from_stamp(message.header.stamp)
        parts = waiting.setdefault(stamp, {})
        parts[topic] = message
        if len(parts) == len(SENSOR_TOPICS):
            for earlier in [each for each in waiting if each <= stamp]:
                del waiting[earlier]
            on_reading(_from_sensor_messages(*(parts[each] for each in SENSOR_TOPICS)))
        elif len(waiting) > 100:  # one sensor is silent
            del waiting[min(waiting)]

    for topic, kind in SENSOR_TOPICS.items():
        node.create_subscription(
            kind, topic, lambda message, name=topic: receive(name, message), backlog
        )


class IdealSensors:
    """A simulator's side of those topics."""

    def __init__(self, node: Node) -> None:
        topics = SENSOR_TOPICS.items()
        self._publishers = [node.create_publisher(kind, topic, 50) for topic, kind in topics]

    def publish(self, reading: Reading, silent: set[str]) -> None:
        for sensor, publisher, message in zip(
            ("laser", "joints", "camera"),
            self._publishers,
            to_sensor_messages(reading),
            strict=True,
        ):
            if sensor not in silent:
                publisher.publish(message)

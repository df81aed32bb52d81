"""Poses as ROS writes them, and the tree of frames on /tf."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, PoseWithCovarianceStamped, Quaternion, TransformStamped
from geometry_msgs.msg import Pose as PoseMessage
from rclpy.node import Node
from scipy.spatial.transform import Rotation

from rrl_ros.kernels import Floats
from rrl_ros.nodes.messages import header
from rrl_ros.nodes.shell import optional_interface
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.sensing.mounts import CAMERA_FRAME, LASER_FRAME, LASER_HEIGHT
from rrl_ros.robot.tiago import CAMERA_OFFSET, JOINTS, LASER, WHEEL_RADIUS

TFMessage = optional_interface("tf2_msgs.msg", "TFMessage")
VARIANCES = [0, 7, 35]
"""The places of x, y and yaw on the diagonal of a pose's covariance."""


def to_pose(pose: Pose, z: float = 0.0) -> PoseMessage:
    return PoseMessage(
        position=Point(x=float(pose.x), y=float(pose.y), z=float(z)),
        orientation=Quaternion(z=math.sin(pose.yaw / 2), w=math.cos(pose.yaw / 2)),
    )


def from_pose(message: PoseMessage) -> Pose:
    turn = message.orientation
    yaw = math.atan2(
        2 * (turn.w * turn.z + turn.x * turn.y), turn.w**2 + turn.x**2 - turn.y**2 - turn.z**2
    )
    return Pose(message.position.x, message.position.y, yaw)


def from_estimate(message: PoseWithCovarianceStamped) -> tuple[Pose, tuple[float, float]]:
    """The pose, and its spread."""
    x, y, yaw = np.sqrt(np.abs(message.pose.covariance[VARIANCES])).tolist()
    return from_pose(message.pose.pose), (max(x, y), yaw)


Edge = tuple[str, str, Any, Rotation]
"""The parent, the child, and the child's position and orientation."""


def flat_edge(parent: str, child: str, pose: Pose, z: float = 0.0) -> Edge:
    return parent, child, (pose.x, pose.y, z), Rotation.from_rotvec((0, 0, pose.yaw))


def robot_edges(odometry: Pose, joints: Floats) -> Iterator[Edge]:
    """What a real TIAGo publishes itself."""
    yield flat_edge("odom", "base_footprint", odometry)
    yield flat_edge("base_footprint", "base_link", Pose(), WHEEL_RADIUS)
    yield flat_edge("base_footprint", LASER_FRAME, LASER, LASER_HEIGHT)
    yield (
        "head_2_link",
        CAMERA_FRAME,
        CAMERA_OFFSET,
        Rotation.from_euler("zy", (180, 90), degrees=True),
    )
    for joint, position in zip(JOINTS, joints.tolist(), strict=True):
        at = np.add(joint.xyz, np.multiply(joint.slides or (0, 0, 0), position))
        turn = Rotation.from_rotvec((0, 0, 0 if joint.slides else position))
        yield joint.parent, joint.link, at, Rotation.from_euler("xyz", joint.rpy) * turn


class Frames:
    def __init__(self, node: Node) -> None:
        self._publisher = TFMessage and node.create_publisher(TFMessage, "/tf", 100)

    def publish(self, time: float, edges: Iterator[Edge]) -> None:
        """The edges are worked out only if someone listens."""
        wanted = edges if self._publisher and self._publisher.get_subscription_count() else ()
        if transforms := [_to_edge(time, *each) for each in wanted]:
            self._publisher.publish(TFMessage(transforms=transforms))


def _to_edge(time: float, parent: str, child: str, at: Any, turn: Rotation) -> TransformStamped:
    edge = TransformStamped(header=header(time, parent), child_frame_id=child)
    shift, rotation = edge.transform.translation, edge.transform.rotation
    shift.x, shift.y, shift.z = map(float, at)
    rotation.x, rotation.y, rotation.z, rotation.w = turn.as_quat().tolist()
    return edge

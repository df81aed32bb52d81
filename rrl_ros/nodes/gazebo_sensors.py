"""Gazebo's camera and laser, and the encoders, under the real TIAGo's topics."""

import math
import time
from array import array
from collections import deque
from typing import Any

import cv2
import numpy as np
from nav_msgs.msg import Odometry as OdometryMessage
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image, JointState, LaserScan

from rrl_ros.nodes.frames import Frames, robot_edges, to_pose
from rrl_ros.nodes.gazebo_api import Boolean
from rrl_ros.nodes.gazebo_api import Image as GazeboImage
from rrl_ros.nodes.gazebo_api import LaserScan as GazeboScan
from rrl_ros.nodes.gazebo_physics import GazeboPhysics
from rrl_ros.nodes.messages import header
from rrl_ros.nodes.robot_sensors import CAMERA_INFO, IMAGE, JOINT_STATES, ODOMETRY, SCAN
from rrl_ros.robot.sensing.mounts import CAMERA_FRAME, LASER_FRAME, camera_frame
from rrl_ros.robot.tiago import CAMERA_FIELD, JOINT_NAMES, TICK
from rrl_ros.scenario.sdf.rendering import CAMERA_TOPIC, IMAGE_SIZE, LASER_TOPIC, SCAN_PERIOD
from rrl_ros.scenario.snapshot import Snapshot
from rrl_ros.simulation.odometry import Odometry

_RANGE_NOISE = 0.01
_FRAME_PERIODS = (0.2, 0.5)
"""While the camera moves and for a second after, and at rest. Frames are what costs most."""
_WARM_UP_DEADLINE = 120.0


class GazeboSensors:
    """Rendering runs beside the physics, so frames and scans come a tick or two after their
    stamps, as a real robot's do.
    """

    def __init__(self, node: Node, physics: GazeboPhysics, seed: int) -> None:
        self._physics, self._random = physics, np.random.default_rng(seed)
        cv2.setNumThreads(1)
        self._images, self._scans = deque[Any](), deque[Any]()
        self._trigger = physics.node.advertise(f"{CAMERA_TOPIC}/trigger", Boolean)
        physics.node.subscribe(GazeboImage, CAMERA_TOPIC, self._images.append)
        physics.node.subscribe(GazeboScan, LASER_TOPIC, self._scans.append)
        self._publishers = {
            kind: node.create_publisher(kind, topic, 10)
            for kind, topic in (
                (CameraInfo, CAMERA_INFO), (Image, IMAGE), (LaserScan, SCAN),
                (OdometryMessage, ODOMETRY), (JointState, JOINT_STATES),
            )
        }  # fmt: skip
        self._frames, self._info = Frames(node), _camera_info()
        self._warm_up()
        self._began, self._odometry = physics.time, Odometry(physics.wheels, self._random)
        self._view = np.zeros(0)
        self._moved_at = self._triggered_at = 0.0

    def _warm_up(self) -> None:
        """The first frame and scan compile the shaders. They stand for the run's time zero."""
        deadline = time.monotonic() + _WARM_UP_DEADLINE
        while not (self._images and self._scans):
            if time.monotonic() > deadline:
                raise SystemExit("Gazebo rendered nothing: see docs/environment.md on EGL")
            self._trigger.publish(Boolean(data=True))
            self._physics.run(5)
            time.sleep(0.02)

    def publish(self, now: Snapshot, silent: set[str]) -> None:
        for sensor, arrived, send in (
            ("camera", self._images, self._send_image),
            ("laser", self._scans, self._send_scan),
        ):
            # Until the clock starts, whoever has only just come up needs them too.
            fresh = [arrived.popleft() for _ in range(len(arrived))] if now.time else [arrived[-1]]
            for message in fresh[-1:] if sensor not in silent else ():
                stamp = message.header.stamp
                send(max(0.0, stamp.sec + stamp.nsec * 1e-9 - self._began), message)
        self._send_odometry(now.time)
        if "joints" not in silent:
            local = header(now.time, "base_footprint")
            self._send(JointState(header=local, name=JOINT_NAMES, position=now.joints.tolist()))
        self._frames.publish(now.time, robot_edges(self._odometry.pose, now.joints))
        self._ask_for_a_frame(now)

    def _ask_for_a_frame(self, now: Snapshot) -> None:
        view = np.append(camera_frame(now.joints), now.robot)
        if not self._view.size or np.abs(view - self._view).max() > 0.01:
            self._view, self._moved_at = view, now.time
        if now.time - self._triggered_at > _FRAME_PERIODS[now.time - self._moved_at > 1] - TICK / 2:
            self._trigger.publish(Boolean(data=True))
            self._triggered_at = now.time

    def _send(self, message: Any) -> None:
        self._publishers[type(message)].publish(message)

    def _send_image(self, stamp: float, image: Any) -> None:
        """In grey: in colour it would overflow a stock Linux socket, and crowd out the rest."""
        self._info.header = header(stamp, CAMERA_FRAME)
        self._send(self._info)
        size = {"width": image.width, "height": image.height, "step": image.width}
        colour = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
        data = array("B", cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY).tobytes())
        self._send(Image(header=self._info.header, encoding="mono8", data=data, **size))

    def _send_scan(self, stamp: float, scan: Any) -> None:
        ranges = np.array(scan.ranges) + self._random.normal(0, _RANGE_NOISE, len(scan.ranges))
        self._send(
            LaserScan(
                header=header(stamp, LASER_FRAME),
                angle_min=scan.angle_min,
                angle_max=scan.angle_max,
                angle_increment=scan.angle_step,
                scan_time=SCAN_PERIOD,
                range_min=scan.range_min,
                range_max=scan.range_max,
                ranges=array("f", ranges.astype(np.float32).tobytes()),
            )
        )

    def _send_odometry(self, stamp: float) -> None:
        driven, turned = self._odometry.update(self._physics.wheels)
        message = OdometryMessage(header=header(stamp, "odom"), child_frame_id="base_footprint")
        message.pose.pose, twist = to_pose(self._odometry.pose), message.twist.twist
        twist.linear.x, twist.angular.z = driven / TICK, turned / TICK
        self._send(message)


def _camera_info() -> CameraInfo:
    width, height = IMAGE_SIZE
    focal = width / 2 / math.tan(CAMERA_FIELD[0] / 2)
    projection = np.array(
        [(focal, 0, (width - 1) / 2, 0), (0, focal, (height - 1) / 2, 0), (0, 0, 1, 0)]
    )
    return CameraInfo(
        width=width,
        height=height,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=projection[:, :3].ravel(),
        r=np.eye(3).ravel(),
        p=projection.ravel(),
    )

"""The sensor topics of a real TIAGo, as perception reads them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np
from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image, JointState, LaserScan

from rrl_ros.kernels import Floats
from rrl_ros.nodes.frames import from_estimate, from_pose
from rrl_ros.nodes.messages import from_stamp
from rrl_ros.nodes.shell import STATE
from rrl_ros.robot.senses import TRUSTED_SPREAD, Reading
from rrl_ros.robot.sensing.fusion import Frame, Fusion
from rrl_ros.robot.sensing.outside import OutsideLocaliser
from rrl_ros.robot.sensing.pictures import Pixels
from rrl_ros.robot.sensing.vision import Lens
from rrl_ros.robot.tiago import BASE_RADIUS, LASER

IMAGE, CAMERA_INFO = "head_front_camera/rgb/image_raw", "head_front_camera/rgb/camera_info"
SCAN, ODOMETRY, JOINT_STATES = "scan_raw", "mobile_base_controller/odom", "joint_states"
OUTSIDE_POSE = "amcl_pose"

_SENSOR = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
"""It suits a publisher of either reliability."""
_RESENT = QoSProfile(depth=10, reliability=ReliabilityPolicy.RELIABLE)
_ENCODINGS = {
    "mono8": (1, None),
    "rgb8": (3, cv2.COLOR_RGB2GRAY),
    "bgr8": (3, cv2.COLOR_BGR2GRAY),
    "rgba8": (4, cv2.COLOR_RGBA2GRAY),
    "bgra8": (4, cv2.COLOR_BGRA2GRAY),
}
_SECONDS_BETWEEN_WARNINGS = 5.0


def to_grey(image: Image) -> Pixels:
    channels, conversion = _ENCODINGS[image.encoding]
    rows = np.frombuffer(image.data, np.uint8).reshape(image.height, image.step)
    pixels = rows[:, : image.width * channels].reshape(image.height, image.width, channels)
    return pixels[..., 0] if conversion is None else cv2.cvtColor(pixels, conversion)


def to_points(scan: LaserScan) -> Floats:
    """In base_footprint, without the beams that met nothing, or the robot itself."""
    ranges = np.array(scan.ranges, float)
    angles = scan.angle_min + scan.angle_increment * np.arange(len(ranges))
    met = (ranges > scan.range_min) & (ranges < scan.range_max)
    ends = ranges[met] * np.exp(1j * angles[met])
    points = LASER.carry(np.column_stack((ends.real, ends.imag)))
    return points[np.hypot(*points.T) > BASE_RADIUS]


class RobotSensors:
    def __init__(self, node: Node, fusion: Fusion, on_reading: Callable[[Reading], None]) -> None:
        self._node, self._fusion, self._on_reading = node, fusion, on_reading
        cv2.setNumThreads(1)  # its idle threads spin, and the images are small
        self._info: CameraInfo | None = None
        self._last: Reading | None = None
        self._listen(CameraInfo, CAMERA_INFO, self._on_info)
        self._images = self._listen(Image, IMAGE, self._on_image)
        node.create_timer(0.25, self._match_the_camera)
        self._listen(LaserScan, SCAN, lambda time, scan: fusion.scans.add(time, to_points(scan)))
        self._listen(Odometry, ODOMETRY, self._on_odometry)
        self._listen(JointState, JOINT_STATES, self._on_joints)
        if isinstance(fusion.localiser, OutsideLocaliser):
            # AMCL keeps its last pose for newcomers, and is quiet at rest. Others keep nothing.
            for quality in (STATE, _SENSOR):
                self._listen(PoseWithCovarianceStamped, OUTSIDE_POSE, self._on_fix, quality)
        node.create_timer(_SECONDS_BETWEEN_WARNINGS, self._explain_a_standstill)

    def _listen(
        self, kind: Any, topic: str, take: Callable[[float, Any], None], quality: Any = _SENSOR
    ) -> Any:
        def receive(message: Any) -> None:
            try:
                take(from_stamp(message.header.stamp), message)
            except ValueError as error:
                self._node.get_logger().warning(
                    f"ignoring {topic}: {error}", throttle_duration_sec=_SECONDS_BETWEEN_WARNINGS
                )
            if reading := self._fusion.read():
                self._last = reading
                self._on_reading(reading)

        return self._node.create_subscription(kind, topic, receive, quality)

    def _match_the_camera(self) -> None:
        """An image overflows a socket's buffer, so it needs resending wherever that is offered."""
        cameras = self._node.get_publishers_info_by_topic(self._images.topic_name)
        offered = {each.qos_profile.reliability for each in cameras}
        quality = _RESENT if offered == {_RESENT.reliability} else _SENSOR
        if offered and quality.reliability != self._images.qos_profile.reliability:
            self._node.destroy_subscription(self._images)
            self._images = self._listen(Image, IMAGE, self._on_image, quality)

    def _on_info(self, _: float, info: CameraInfo) -> None:
        if not (info.k[0] > 0 and info.k[4] > 0 and np.isfinite([*info.k, *info.d]).all()):
            raise ValueError("the camera is not calibrated")
        if any(info.d) and info.distortion_model not in ("plumb_bob", "rational_polynomial"):
            raise ValueError("the distortion model must be plumb_bob or rational_polynomial")
        self._info = info

    def _on_image(self, time: float, image: Image) -> None:
        if image.encoding not in _ENCODINGS:
            raise ValueError(f"the encoding must be one of {', '.join(_ENCODINGS)}")
        row = image.width * _ENCODINGS[image.encoding][0]
        if not (0 < row <= image.step and 0 < len(image.data) == image.height * image.step):
            raise ValueError("its data is not of its size")
        if info := self._info:
            if (info.width, info.height) != (image.width, image.height):
                raise ValueError(f"it is not of the size that {CAMERA_INFO} gives")
            lens = Lens(info.k.reshape(3, 3), np.array([*info.d, *[0.0] * 8][:8]))
            self._fusion.frames.add(time, Frame(partial(to_grey, image), lens))

    def _on_odometry(self, time: float, message: Odometry) -> None:
        pose = from_pose(message.pose.pose)
        _require_finite(*pose)
        self._fusion.add_odometry(time, pose)

    def _on_joints(self, time: float, message: JointState) -> None:
        self._fusion.add_joints(time, dict(zip(message.name, message.position, strict=False)))

    def _on_fix(self, time: float, message: PoseWithCovarianceStamped) -> None:
        pose, spread = from_estimate(message)
        _require_finite(*pose, *spread)
        self._fusion.fixes.add(time, (pose, spread))

    def _explain_a_standstill(self) -> None:
        log, reading, self._last = self._node.get_logger(), self._last, None
        if not reading:
            sensors = ", ".join(self._fusion.silent) or "any sensor"
            log.warning(f"no readings: nothing recent from {sensors}")
        elif isinstance(self._fusion.localiser, OutsideLocaliser) and not reading.localised:
            spreads = (
                "{:.2f} m and {:.2f} rad".format(*e) for e in (reading.spread, TRUSTED_SPREAD)
            )
            cause = "has a spread of {}, and must be within {}".format(*spreads)
            is_silent = self._fusion.fixes.latest < 0
            log.warning(f"not localised: {OUTSIDE_POSE} {'is silent' if is_silent else cause}")


def _require_finite(*numbers: float) -> None:
    if not np.isfinite(numbers).all():
        raise ValueError("it holds a number that is not finite")

"""Where the TIAGo's sensors are, in base_footprint."""

import math

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.robot.arm.kinematics import camera_position
from rrl_ros.robot.tiago import HEAD

LASER_HEIGHT = 0.0945
LASER_FRAME = "base_laser_link"
CAMERA_FRAME = "head_front_camera_rgb_optical_frame"


def camera_frame(joints: Floats) -> Floats:
    """The optical frame: x to the right of the image, y down it, and z ahead."""
    pan, tilt = joints[HEAD]
    right = np.array((math.sin(pan), -math.cos(pan), 0))
    ahead = np.array(
        (math.cos(pan) * math.cos(tilt), math.sin(pan) * math.cos(tilt), math.sin(tilt))
    )
    frame = np.eye(4)
    frame[:3] = np.column_stack((right, np.cross(ahead, right), ahead, camera_position(joints)))
    return frame

"""Where the robot is, by the word of another localiser."""

import math

import numpy as np

from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.sensing.localisation import ANYWHERE, drift


class OutsideLocaliser:
    """Such as AMCL, which speaks only now and then. In between, the wheels' doubt adds up."""

    def __init__(self) -> None:
        self.tell(Pose(), Pose(), ANYWHERE)

    @property
    def spread(self) -> tuple[float, float]:
        x, y, yaw = np.sqrt(self._covariance.diagonal()).tolist()
        return max(x, y), yaw

    def tell(self, odometry: Pose, pose: Pose, spread: tuple[float, float]) -> None:
        """`odometry` is that of the moment for which `pose` holds."""
        self.correction, self._odometry = pose.then(odometry.inverse()), odometry
        self._covariance = np.diag(np.square((spread[0], *spread)))

    def follow(self, odometry: Pose) -> None:
        step = self._odometry.inverse().then(odometry)
        if math.hypot(*step) > 1e-3:  # less is the encoders' noise
            lever = np.eye(3)
            lever[:2, 2] = self._odometry.y - odometry.y, odometry.x - self._odometry.x
            self._covariance = lever @ self._covariance @ lever.T + np.diag(drift(step))
            self._odometry = odometry

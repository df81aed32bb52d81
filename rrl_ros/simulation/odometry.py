"""Dead reckoning from the wheels, with the errors of a real base."""

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.tiago import WHEEL_RADIUS, WHEEL_SEPARATION

_RADIUS_ERROR, _SEPARATION_ERROR = 0.003, 0.01
"""Standard deviations, as shares. They are drawn once for a robot."""
_SLIP = 0.003
"""The standard deviation that a wheel adds over one metre."""


class Odometry:
    def __init__(self, wheels: Floats, random: np.random.Generator) -> None:
        self.pose, self._wheels, self._random = Pose(), wheels, random
        self._radii = WHEEL_RADIUS * random.normal(1, _RADIUS_ERROR, 2)
        self._separation = WHEEL_SEPARATION * random.normal(1, _SEPARATION_ERROR)

    def update(self, wheels: Floats) -> tuple[float, float]:
        """From the angles of the left and the right wheel. Returns how far it drove and turned."""
        rolled, self._wheels = (wheels - self._wheels) * self._radii, wheels
        left, right = self._random.normal(rolled, _SLIP * np.sqrt(np.abs(rolled))).tolist()
        driven, turned = (left + right) / 2, (right - left) / self._separation
        self.pose = self.pose.after_arc(driven, turned)
        return driven, turned

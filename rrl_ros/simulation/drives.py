"""The robot's controllers: commands in, a speed for each wheel and joint out."""

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.robot.senses import Trajectory
from rrl_ros.robot.tiago import (
    ACCELERATION,
    COMMAND_TIMEOUT,
    HOME,
    LOWER,
    SPEED_RANGE,
    SPEEDS,
    TICK,
    TURN_ACCELERATION,
    TURN_RATE,
    UPPER,
)


class Drives:
    def __init__(self) -> None:
        self.twist = np.zeros(2)
        """The base's speed and turn rate."""
        self._wanted, self._wanted_at = np.zeros(2), 0.0
        self._courses = [(np.zeros(1), np.array([home])) for home in HOME]

    @property
    def is_driven(self) -> bool:
        """As opposed to standing, or braking as it was told to."""
        return bool(self.twist.any() and self._wanted.any())

    def drive(self, now: float, speed: float, turn_rate: float) -> None:
        limits = (SPEED_RANGE[0], -TURN_RATE), (SPEED_RANGE[1], TURN_RATE)
        self._wanted, self._wanted_at = np.clip(np.nan_to_num((speed, turn_rate)), *limits), now

    def follow(self, now: float, trajectory: Trajectory, joints: Floats) -> None:
        times = now + np.concatenate(([0.0], trajectory.times))
        for joint, positions in zip(trajectory.joints, trajectory.positions.T, strict=True):
            self._courses[joint] = times, np.concatenate(([joints[joint]], positions))

    def update_twist(self, now: float) -> None:
        wanted = self._wanted * (now - self._wanted_at <= COMMAND_TIMEOUT)
        most = np.array((ACCELERATION, TURN_ACCELERATION)) * TICK
        self.twist = self.twist + np.clip(wanted - self.twist, -most, most)

    def targets(self, time: float) -> Floats:
        return np.clip([np.interp(time, *course) for course in self._courses], LOWER, UPPER)


def joint_speeds(joints: Floats, targets: Floats) -> Floats:
    """What takes the joints to their targets in one tick, if they are that fast."""
    return np.clip((targets - joints) / TICK, -SPEEDS, SPEEDS)

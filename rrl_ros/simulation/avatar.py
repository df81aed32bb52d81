"""A simulated robot: its controllers, its gripper and its sensors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.robot.arm.kinematics import grasp_frame
from rrl_ros.robot.senses import Trajectory
from rrl_ros.robot.tiago import FINGERS, ITEM_SIZE, REACH, TICK, UPPER
from rrl_ros.scenario.scenario import Scenario
from rrl_ros.scenario.snapshot import Snapshot
from rrl_ros.simulation.drives import Drives, joint_speeds
from rrl_ros.simulation.saboteur import Saboteur
from rrl_ros.simulation.sensors import Sensors

GRASP_TOLERANCE = 0.02
"""How far an item's centre may be from the point between the fingertips."""


class Effort(NamedTuple):
    """For one tick: the speeds of the base and of the joints, and the item in the grip."""

    twist: Floats
    speeds: Floats
    held: str | None


class Avatar:
    def __init__(
        self, scenario: Scenario, name: str, saboteur: Saboteur, seed: int | Sequence[int]
    ) -> None:
        self.name, self._saboteur = name, saboteur
        self.sensors, self.drives = Sensors(scenario, seed, name), Drives()
        self._is_spoilt: bool | None = None
        """Whether the fingers will miss, once they have begun to close on an item."""

    def sense(self, now: Snapshot) -> None:
        self.now, self.reading = now, self.sensors.read(now)

    def follow(self, trajectory: Trajectory) -> None:
        self.drives.follow(self.now.time, trajectory, self.now.joints)

    def strive(self) -> Effort:
        if self.name in self._saboteur.suffering("stall"):
            self.drives.drive(self.now.time, 0.0, 0.0)
        self.drives.update_twist(self.now.time)
        targets = self.drives.targets(self.now.time + TICK)
        held = self._grip(targets)
        return Effort(self.drives.twist, joint_speeds(self.now.joints, targets), held)

    def _grip(self, targets: Floats) -> str | None:
        """The item held during the next tick. One between the fingers keeps them from closing."""
        gap, wanted = self.now.joints[FINGERS].sum(), targets[FINGERS].sum()
        if wanted > ITEM_SIZE or (self.now.held and wanted > gap) or self._saboteur.slipping:
            self._is_spoilt = None
            return None
        item = self.now.held or (self._between_the_fingers() if gap > ITEM_SIZE - 0.002 else None)
        if item and self._is_spoilt is None:
            self._is_spoilt = self._saboteur.spoils_grasp(item, self.now.time)
        if self._is_spoilt:  # Gazebo's fingers would carry it off by friction, were they to close
            targets[FINGERS] = UPPER[FINGERS]
            return None
        if item:
            targets[FINGERS] = ITEM_SIZE / 2
        return item if gap < ITEM_SIZE + 0.002 else None

    def _between_the_fingers(self) -> str | None:
        centre = self.now.robot.carry(grasp_frame(self.now.joints[REACH])[:3, 3])
        for item in self.now.items:
            if np.linalg.norm(centre - item.position) < GRASP_TOLERANCE:
                return item.name
        return None

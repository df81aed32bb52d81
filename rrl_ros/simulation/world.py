"""A simulated world, whichever physics moves it: controllers, the gripper, sensors and people."""

from collections import deque
from typing import Protocol

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.robot.geometry import Pose, Sort, Thing
from rrl_ros.robot.kinematics import grasp_frame
from rrl_ros.robot.senses import Request, Requests, Trajectory
from rrl_ros.robot.tiago import FINGERS, ITEM_SIZE, REACH, TICK, UPPER
from rrl_ros.scenario.referee import Snapshot
from rrl_ros.scenario.scenario import Scenario, Wish
from rrl_ros.simulation.drives import Drives, joint_speeds
from rrl_ros.simulation.saboteur import Saboteur
from rrl_ros.simulation.sensors import Sensors

GRASP_TOLERANCE = 0.02
"""How far an item's centre may be from the point between the fingertips."""
EARSHOT = 1.5


class Physics(Protocol):
    def advance(self, twist: Floats, speeds: Floats, held: str | None) -> None:
        """Run for a tick, with the base and the joints at these speeds and `held` in the grip."""

    def place(self, thing: Thing) -> None:
        """Teleport the robot, a person, an obstacle, or an item that is not held."""

    def observe(self) -> tuple[Pose, Floats, list[Thing]]:
        """The robot's true pose, its joints, and the items."""


class World:
    def __init__(self, scenario: Scenario, physics: Physics, seed: int) -> None:
        self._scenario, self._physics = scenario, physics
        self._sensors, self.drives = Sensors(scenario, seed), Drives()
        self._coming = deque(sorted(scenario.truth.wishes, key=lambda wish: wish.at))
        self._unheard: list[Wish] = []
        self._ticks, self.requests = 0, Requests()
        self._saboteur = Saboteur(scenario, self._place, seed)
        self._is_spoilt: bool | None = None
        """Whether the fingers will miss, once they have begun to close on an item."""
        self._observe(None)

    @property
    def silent(self) -> set[str]:
        """Those of camera, laser and joints that give no data now."""
        return self._saboteur.silent

    def follow(self, trajectory: Trajectory) -> None:
        self.drives.follow(self.now.time, trajectory, self.now.joints)

    def talk(self, person: str) -> bool:
        """Someone within earshot tells all that they have called about so far."""
        pose, robot = self._scenario.people_with(self.now.others).get(person), self.now.robot
        if pose is None or robot.distance(pose) > EARSHOT:
            return False
        if heard := bool(self._scenario.site.floor.in_sight(robot[:2], [pose[:2]])[0]):
            self._reveal(person)
        return heard

    def tick(self) -> None:
        self._saboteur.act(self.now)
        self.drives.update_twist(self.now.time)
        targets = self.drives.targets(self.now.time + TICK)
        held = self._grip(targets)
        self._physics.advance(self.drives.twist, joint_speeds(self.now.joints, targets), held)
        self._ticks += 1
        self._observe(held)

    def _place(self, thing: Thing) -> None:
        self._physics.place(thing)
        if thing.sort == Sort.ROBOT:
            self.drives.twist = np.zeros(2)  # it is put down at rest
            self._sensors.estimate.carry_off(thing.pose)

    def _observe(self, held: str | None) -> None:
        time = round(self._ticks * TICK, 6)
        self.now = Snapshot(time, *self._physics.observe(), held, self._saboteur.others)
        self.reading = self._sensors.read(self.now)
        if self._coming and self._coming[0].at <= time:
            while self._coming and self._coming[0].at <= time:
                self._unheard.append(self._coming.popleft())
            self._reveal(None)

    def _reveal(self, speaker: str | None) -> None:
        due = self._unheard
        told = [wish for wish in due if wish.by == speaker]
        self._unheard = [wish for wish in due if wish.by != speaker]
        self.requests = Requests(
            callers=tuple(dict.fromkeys(wish.by for wish in self._unheard if wish.by)),
            known=(
                *self.requests.known,
                *(Request(w.id, w.item, w.to, self.now.time, w.within) for w in told),
            ),
        )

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

"""Motion without forces, for machines without Gazebo. Nothing stops the robot, so the referee
counts what it drives through.
"""

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.robot.geometry import Pose, Sort, Thing
from rrl_ros.robot.kinematics import grasp_frame
from rrl_ros.robot.tiago import HOME, ITEM_SIZE, REACH, TICK
from rrl_ros.scenario.scenario import Scenario


class KinematicPhysics:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._pose, self._joints = scenario, scenario.site.briefing.start, HOME
        self._people: dict[str, Thing] = {}
        self._items = {item.name: item for item in scenario.truth.items}
        self._held: str | None = None

    def advance(self, twist: Floats, speeds: Floats, held: str | None) -> None:
        if self._held and not held:
            self._drop(self._items[self._held])
        distance, turn = (twist * TICK).tolist()
        self._pose = self._pose.then(Pose(yaw=turn / 2)).then(Pose(distance, 0, turn / 2))
        self._joints, self._held = self._joints + speeds * TICK, held
        if held:
            x, y, z = self._pose.carry(grasp_frame(self._joints[REACH])[:3, 3]).tolist()
            self._items[held] = self._items[held]._replace(pose=Pose(x, y, self._pose.yaw), z=z)

    def place(self, thing: Thing) -> None:
        if thing.sort == Sort.ROBOT:
            self._pose = thing.pose
        elif thing.sort == Sort.ITEM:
            self._items[thing.name] = thing
        elif thing.sort == Sort.PERSON:
            self._people[thing.name] = thing

    def _drop(self, item: Thing) -> None:
        boxes = self._scenario.site.boxes + self._scenario.unmapped([*self._people.values()])
        under = (box for box in boxes if box.distance(item.pose[:2]) < 0)
        top = np.max([box.height for box in under if box.height < item.z], initial=0.0)
        self._items[item.name] = item._replace(z=float(top) + ITEM_SIZE / 2)

    def observe(self) -> tuple[Pose, Floats, list[Thing]]:
        return self._pose, self._joints, list(self._items.values())

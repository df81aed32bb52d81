"""Motion without forces, for machines without Gazebo. Nothing stops the robot, so the referee
counts what it drives through.
"""

from collections.abc import Sequence

import numpy as np

from rrl_ros.robot.arm.kinematics import grasp_frame
from rrl_ros.robot.geometry import Pose, Sort, Thing
from rrl_ros.robot.tiago import HOME, ITEM_SIZE, REACH, TICK
from rrl_ros.scenario.scenario import Scenario
from rrl_ros.scenario.snapshot import Figure
from rrl_ros.simulation.avatar import Effort


class KinematicPhysics:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._figures = [Figure(each.start, HOME, None) for each in scenario.truth.robots.values()]
        self._people: dict[str, Thing] = {}
        self._items = {item.name: item for item in scenario.truth.items}

    def advance(self, efforts: Sequence[Effort]) -> None:
        self._figures = [*map(self._advanced, self._figures, efforts)]

    def _advanced(self, robot: Figure, effort: Effort) -> Figure:
        if robot.held and not effort.held:
            self._drop(self._items[robot.held])
        pose = robot.pose.after_arc(*(effort.twist * TICK).tolist())
        joints = robot.joints + effort.speeds * TICK
        if held := effort.held:
            x, y, z = pose.carry(grasp_frame(joints[REACH])[:3, 3]).tolist()
            self._items[held] = self._items[held]._replace(pose=Pose(x, y, pose.yaw), z=z)
        return Figure(pose, joints, held)

    def place(self, thing: Thing) -> None:
        if thing.sort == Sort.ROBOT:
            self._figures[0] = self._figures[0]._replace(pose=thing.pose)
        elif thing.sort == Sort.ITEM:
            self._items[thing.name] = thing
        elif thing.sort == Sort.PERSON:
            self._people[thing.name] = thing

    def _drop(self, item: Thing) -> None:
        boxes = self._scenario.site.boxes + self._scenario.unmapped([*self._people.values()])
        under = (box for box in boxes if box.distance(item.pose[:2]) < 0)
        top = np.max([box.height for box in under if box.height < item.z], initial=0.0)
        self._items[item.name] = item._replace(z=float(top) + ITEM_SIZE / 2)

    def observe(self) -> tuple[list[Figure], list[Thing]]:
        return self._figures, list(self._items.values())

"""Gazebo's server, stepped from this process so that it never runs ahead of the robot."""

import time
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.nodes.gazebo_api import Empty, Pose3d, sim, transport
from rrl_ros.robot.geometry import Pose, Sort, Thing
from rrl_ros.robot.tiago import HOME, JOINT_NAMES, TICK, WHEEL_RADIUS, WHEEL_SEPARATION
from rrl_ros.scenario.scenario import Scenario
from rrl_ros.scenario.sdf.tiago_model import WHEELS, robot_model
from rrl_ros.scenario.sdf.world import PHYSICS_STEP, grip_topic, model_name
from rrl_ros.scenario.snapshot import Figure
from rrl_ros.simulation.avatar import Effort

_STEPS_PER_TICK = round(TICK / PHYSICS_STEP)
_REPEATS = 3
"""A message to a grip has no answer, and repeating it does no harm."""


class GazeboPhysics:
    def __init__(self, scenario: Scenario, sdf: Path) -> None:
        self._items = scenario.truth.items
        self._models = {
            (sort, name): model_name(sort.name.lower(), number, name)
            for sort, names in (
                (Sort.ITEM, [item.name for item in self._items]),
                (Sort.PERSON, [*scenario.truth.people]),
                (Sort.OBSTACLE, [*scenario.truth.obstacles]),
            )
            for number, name in enumerate(names)
        }
        robots = range(len(scenario.truth.robots))
        self._speeds = [[0.0] * (len(JOINT_NAMES) + len(WHEELS)) for _ in robots]
        self._joints: list[list[Any]] = []
        self._held: list[str | None] = [None for _ in robots]
        self._to_repeat: list[list[Any]] = [[] for _ in robots]
        self._steps = 0
        self._fixture = sim.TestFixture(str(sdf))
        self._fixture.on_pre_update(self._before_step)
        self._fixture.finalize()
        self._server = self._fixture.server()
        self.node = transport.Node()
        self._grips = {
            (robot, item.name, attach): self.node.advertise(
                grip_topic(robot, number, attach=attach), Empty
            )
            for robot in robots
            for number, item in enumerate(self._items)
            for attach in (False, True)
        }
        self._set_up()

    def _set_up(self) -> None:
        """Every grip starts attached, and every joint at zero."""
        self.run(1)
        for _ in range(_REPEATS):
            self._send([grip for (*_, attach), grip in self._grips.items() if not attach], 0.02)
            self.run(1)
        for joints in self._joints:
            for joint, position in zip(joints, HOME.tolist(), strict=False):
                joint.reset_position(self.entities, [position])
        self.run(3 * _STEPS_PER_TICK)

    def _before_step(self, _: Any, entities: Any) -> None:
        if not self._joints:
            self._find_entities(entities)
        for joints, speeds in zip(self._joints, self._speeds, strict=True):
            for joint, speed in zip(joints, speeds, strict=True):
                joint.set_velocity(entities, [speed])
        self._steps += 1

    def _find_entities(self, entities: Any) -> None:
        self.entities = entities
        robots = [self.model(robot_model(number)) for number in range(len(self._held))]
        self._joints = [
            [sim.Joint(robot.joint_by_name(entities, name)) for name in (*JOINT_NAMES, *WHEELS)]
            for robot in robots
        ]
        for joint in chain(*self._joints):
            joint.enable_position_check(entities, True)
        items = [self.model(self._models[Sort.ITEM, item.name]) for item in self._items]
        self._links = [sim.Link(each.canonical_link(entities)) for each in (*robots, *items)]

    def model(self, name: str) -> Any:
        world = sim.World(sim.world_entity(self.entities))
        return sim.Model(world.model_by_name(self.entities, name))

    def run(self, steps: int) -> None:
        expected = self._steps + steps
        self._server.run(True, steps, False)
        if self._steps < expected:
            raise KeyboardInterrupt  # Gazebo has caught a signal, and stopped

    def _send(self, grips: list[Any], wait: float = 0.002) -> None:
        for grip in grips:
            grip.publish(Empty())
        time.sleep(wait)  # another thread delivers them

    def advance(self, efforts: Sequence[Effort]) -> None:
        for robot, (twist, speeds, held) in enumerate(efforts):
            if held != self._held[robot]:
                grip = self._grips[robot, held or self._held[robot] or "", held is not None]
                self._to_repeat[robot], self._held[robot] = [grip] * _REPEATS, held
            wheels = twist[0] + np.array((-0.5, 0.5)) * WHEEL_SEPARATION * twist[1]
            self._speeds[robot] = [*speeds.tolist(), *(wheels / WHEEL_RADIUS).tolist()]
        if grips := [each.pop() for each in self._to_repeat if each]:
            self._send(grips)
        self.run(_STEPS_PER_TICK)

    @property
    def time(self) -> float:
        """Gazebo's own, which began before the run's."""
        return self._steps * PHYSICS_STEP

    @property
    def wheels(self) -> Floats:
        return self._positions(self._joints[0][-len(WHEELS) :])

    def _positions(self, joints: list[Any]) -> Floats:
        return np.array([each.position(self.entities)[0] for each in joints])

    def place(self, thing: Thing) -> None:
        """It is there after the next step."""
        name = robot_model(0) if thing.sort == Sort.ROBOT else self._models[thing.sort, thing.name]
        pose = Pose3d(*thing.position, 0, 0, thing.pose.yaw)
        self.model(name).set_world_pose_cmd(self.entities, pose)

    def observe(self) -> tuple[list[Figure], list[Thing]]:
        poses = [link.world_pose(self.entities) for link in self._links]
        flat, count = [Pose(pose.x(), pose.y(), pose.yaw()) for pose in poses], len(self._held)
        joints = [self._positions(each[: len(JOINT_NAMES)]) for each in self._joints]
        items = [
            item._replace(pose=its, z=pose.z())
            for item, its, pose in zip(self._items, flat[count:], poses[count:], strict=True)
        ]
        return [*map(Figure, flat, joints, self._held)], items

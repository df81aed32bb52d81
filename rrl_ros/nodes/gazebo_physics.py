"""Gazebo's server, stepped from this process so that it never runs ahead of the robot."""

import time
from pathlib import Path
from typing import Any

import numpy as np
from gz.math8 import Pose3d
from gz.msgs11.empty_pb2 import Empty
from gz.sim9 import Joint, Link, Model, TestFixture, World, world_entity
from gz.transport14 import Node

from rrl_ros.kernels import Floats
from rrl_ros.robot.geometry import Pose, Sort, Thing
from rrl_ros.robot.tiago import HOME, JOINT_NAMES, TICK, WHEEL_RADIUS, WHEEL_SEPARATION
from rrl_ros.scenario.scenario import Scenario
from rrl_ros.scenario.sdf.tiago_model import MODEL, WHEELS
from rrl_ros.scenario.sdf.world import PHYSICS_STEP, grip_topic, model_name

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
        self._speeds = [0.0] * (len(JOINT_NAMES) + len(WHEELS))
        self._joints: list[Any] = []
        self._held: str | None = None
        self._to_repeat: list[Any] = []
        self._steps = 0
        self._fixture = TestFixture(str(sdf))
        self._fixture.on_pre_update(self._before_step)
        self._fixture.finalize()
        self._server = self._fixture.server()
        self.node = Node()
        self._grips = {
            (item.name, attach): self.node.advertise(grip_topic(number, attach=attach), Empty)
            for number, item in enumerate(self._items)
            for attach in (False, True)
        }
        self._set_up()

    def _set_up(self) -> None:
        """Every grip starts attached, and every joint at zero."""
        self.run(1)
        for _ in range(_REPEATS):
            self._send([self._grips[item.name, False] for item in self._items], wait=0.02)
            self.run(1)
        for joint, position in zip(self._joints, HOME.tolist(), strict=False):
            joint.reset_position(self.entities, [position])
        self.run(3 * _STEPS_PER_TICK)

    def _before_step(self, _: Any, entities: Any) -> None:
        if not self._joints:
            self._find_entities(entities)
        for joint, speed in zip(self._joints, self._speeds, strict=True):
            joint.set_velocity(entities, [speed])
        self._steps += 1

    def _find_entities(self, entities: Any) -> None:
        self.entities = entities
        robot = self.model(MODEL)
        self._joints = [
            Joint(robot.joint_by_name(entities, name)) for name in (*JOINT_NAMES, *WHEELS)
        ]
        for joint in self._joints:
            joint.enable_position_check(entities, True)
        names = [self._models[Sort.ITEM, item.name] for item in self._items]
        self._links = [Link(self.model(name).canonical_link(entities)) for name in (MODEL, *names)]

    def model(self, name: str) -> Any:
        return Model(World(world_entity(self.entities)).model_by_name(self.entities, name))

    def run(self, steps: int) -> None:
        expected = self._steps + steps
        self._server.run(True, steps, False)
        if self._steps < expected:
            raise KeyboardInterrupt  # Gazebo has caught a signal, and stopped

    def _send(self, grips: list[Any], wait: float = 0.002) -> None:
        for grip in grips:
            grip.publish(Empty())
        time.sleep(wait)  # another thread delivers them

    def advance(self, twist: Floats, speeds: Floats, held: str | None) -> None:
        if held != self._held:
            self._to_repeat = [self._grips[held or self._held or "", held is not None]] * _REPEATS
            self._held = held
        if self._to_repeat:
            self._send([self._to_repeat.pop()])
        wheels = (twist[0] + np.array((-0.5, 0.5)) * WHEEL_SEPARATION * twist[1]) / WHEEL_RADIUS
        self._speeds = [*speeds.tolist(), *wheels.tolist()]
        self.run(_STEPS_PER_TICK)

    @property
    def time(self) -> float:
        """Gazebo's own, which began before the run's."""
        return self._steps * PHYSICS_STEP

    @property
    def wheels(self) -> Floats:
        return np.array([each.position(self.entities)[0] for each in self._joints[-len(WHEELS) :]])

    def place(self, thing: Thing) -> None:
        """It is there after the next step."""
        name = MODEL if thing.sort == Sort.ROBOT else self._models[thing.sort, thing.name]
        pose = Pose3d(*thing.position, 0, 0, thing.pose.yaw)
        self.model(name).set_world_pose_cmd(self.entities, pose)

    def observe(self) -> tuple[Pose, Floats, list[Thing]]:
        poses = [link.world_pose(self.entities) for link in self._links]
        robot, *others = (Pose(pose.x(), pose.y(), pose.yaw()) for pose in poses)
        joints = [joint.position(self.entities)[0] for joint in self._joints[: len(JOINT_NAMES)]]
        items = [
            item._replace(pose=flat, z=pose.z())
            for item, flat, pose in zip(self._items, others, poses[1:], strict=True)
        ]
        return robot, np.array(joints), items

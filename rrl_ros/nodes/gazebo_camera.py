"""Films a run through a camera in Gazebo."""

from pathlib import Path
from queue import Empty, Queue
from typing import Any

from PIL import Image
from rclpy.node import Node
from rrl_msgs import msg

from rrl_ros.errors import InputError, message_of
from rrl_ros.nodes.gazebo_api import Boolean, Pose3d
from rrl_ros.nodes.gazebo_api import Image as ImageMessage
from rrl_ros.nodes.gazebo_physics import GazeboPhysics
from rrl_ros.nodes.shell import STATE
from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.deciding.decisions import Decision
from rrl_ros.robot_runs.processes import FILM_FAULT
from rrl_ros.scenario.scenario import Scenario
from rrl_ros.scenario.sdf.world import FILM_CAMERA
from rrl_ros.scenario.snapshot import Snapshot
from rrl_ros.simulation.film import Film

_ATTEMPTS = 60


class Camera:
    def __init__(self, node: Node, physics: GazeboPhysics, scenario: Scenario, path: Path) -> None:
        self._physics, self._path, self._film = physics, path, Film(scenario)
        self._images: Queue[Any] = Queue()
        self._trigger = physics.node.advertise(f"/{FILM_CAMERA}/trigger", Boolean)
        physics.node.subscribe(ImageMessage, f"/{FILM_CAMERA}", self._images.put)
        node.create_subscription(msg.Decision, "decision", self._on_decision, STATE)
        self._waiting = 0

    def __enter__(self) -> "Camera":
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._film.save(self._path)
        except (InputError, OSError) as error:
            print(FILM_FAULT + message_of(error), flush=True)
        else:
            print(FILM_FAULT, flush=True)

    def _on_decision(self, message: msg.Decision) -> None:
        self._film.cue(Decision(Ground(message.action, tuple(message.objects)), message.value))

    def shoot(self, now: Snapshot) -> None:
        """Call every tick. The camera moves in one, is triggered in the next, and then renders."""
        if not self._waiting and (pose := self._film.next_shot(now)):
            self._physics.model(FILM_CAMERA).set_world_pose_cmd(
                self._physics.entities, Pose3d(*pose)
            )
            self._waiting = 1
        elif self._waiting == 1:
            self._trigger.publish(Boolean(data=True))
            self._waiting = 2
        elif self._waiting:
            try:
                image = self._images.get(timeout=2.0)
            except Empty:
                self._waiting += 1
                if self._waiting > _ATTEMPTS:
                    raise SystemExit("Gazebo's camera gave no picture") from None
                self._trigger.publish(Boolean(data=True))
            else:
                self._film.add(
                    Image.frombytes("RGB", (image.width, image.height), image.data), now.time
                )
                self._waiting = 0

"""Surveys and inspects with the robot's camera, and reports by a radio that only prints."""

import math
from collections import Counter
from random import Random
from statistics import fmean
from typing import Any

from builtin_interfaces.msg import Duration
from control_msgs.action import FollowJointTrajectory
from device import LATCHED, Device, Failure, run
from rclpy.action import ActionClient
from rrl_msgs.msg import Reading, Thing
from std_msgs.msg import Float64
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

SWEEP = (0.4, -0.4, 0.0)
TILT = -0.65
REACH = 1.2
"""What is further away belongs to another place."""
DRIFT, TOLERABLE = 0.6, 1.0
"""Pixels. The simulated camera never drifts, so this node pretends that each inspection jolts it,
and that a camera which is out of true overlooks most things.
"""
CHANCE_OUT_OF_TRUE = 0.2


class Inspector(Device):
    def __init__(self) -> None:
        super().__init__("inspector")
        self._error, self._random = 0.0, Random(0)
        self._pans: dict[str, float] = {}
        self._findings: dict[str, str] = {}
        self._errors = self.create_publisher(Float64, "calibration_error", LATCHED)
        self._set_error(0.0)
        head = "head_controller/follow_joint_trajectory"
        self._head = ActionClient(self, FollowJointTrajectory, head)
        self.serve("survey", self._survey)
        self.serve("inspect", self._inspect)
        self.serve("calibrate", self._calibrate)
        self.serve("transmit", self._transmit)

    def _set_error(self, pixels: float) -> None:
        self._error = pixels
        self._errors.publish(Float64(data=pixels))

    async def _look(self, handle: Any, pan: float) -> list[tuple[Reading, Thing]]:
        """Each sight of an item, once the head has turned."""
        point = JointTrajectoryPoint(positions=[pan, TILT], time_from_start=Duration(sec=1))
        turn = JointTrajectory(joint_names=["head_1_joint", "head_2_joint"], points=[point])
        if not self._head.server_is_ready():
            raise Failure("the head has no controller")
        sent = await self._head.send_goal_async(FollowJointTrajectory.Goal(trajectory=turn))
        if not sent.accepted:
            raise Failure("the head's controller refused to turn it")
        ended = sent.get_result_async()
        while not ended.done():
            await self.pause(handle, 0.25)
        if ended.result().result.error_code:
            raise Failure(f"the head did not turn: {ended.result().result.error_string}")
        return [
            (reading, thing)
            async for reading in self.readings(handle, 1.5)
            for thing in reading.things
            if thing.kind == Thing.ITEM and math.hypot(thing.x, thing.y) < REACH
        ]

    async def _survey(self, handle: Any) -> list[str]:
        sights = Counter[str]()
        for pan in SWEEP:
            for _, thing in await self._look(handle, pan):
                sights[thing.name] += 1
                self._pans[thing.name] = math.atan2(thing.y, thing.x)
        chance = 1.0 if self._error < TOLERABLE else CHANCE_OUT_OF_TRUE
        return [name for name, n in sights.items() if n > 1 and self._random.random() < chance]

    async def _inspect(self, handle: Any) -> None:
        """It measures where the object is, in the map."""
        name, points = "".join(handle.request.objects), []
        for reading, thing in await self._look(handle, self._pans.get(name, 0.0)):
            if thing.name == name:
                x, y, yaw = reading.pose
                turn = complex(math.cos(yaw), math.sin(yaw))
                point = complex(x, y) + complex(thing.x, thing.y) * turn
                points.append((point.real, point.imag, thing.z))
        if not points:
            raise Failure(f"{name} is not in sight")
        position = ", ".join(f"{fmean(each):.2f}" for each in zip(*points, strict=True))
        self._findings[name] = f"{name} is at [{position}]"
        self._set_error(self._error + DRIFT)

    async def _calibrate(self, handle: Any) -> None:
        self.require_place(handle)
        await self.pause(handle, 3.0)
        self._set_error(0.0)

    async def _transmit(self, handle: Any) -> list[str]:
        self.require_place(handle)
        await self.pause(handle, 2.0)
        sent, self._findings = self._findings, {}
        for finding in sent.values():
            print(f"{'':11}report: {finding}", flush=True)
        return [*sent]


if __name__ == "__main__":
    run(Inspector)

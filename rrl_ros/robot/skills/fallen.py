"""Getting to an item that lies on the floor."""

import math

import numpy as np

from rrl_ros.robot.failures import ActionError, ErrorCode
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.navigation.paths import NARROWEST, reachable
from rrl_ros.robot.skills.arm import look
from rrl_ros.robot.skills.body import Body, Steps
from rrl_ros.robot.skills.driving import drive_to, turn_to
from rrl_ros.robot.tiago import TICK

_GAZES = ((-1.3, -1.04), (0.0, -1.0))
"""Pan and tilt. Only over its right shoulder does the robot see the floor beside its base."""
_BEARING_PER_PAN = 0.8
"""The head is ahead of the middle of the base."""
_SLOW_TURN = 0.6
_NEAR = 1.0
_STAND_OFF = 0.55
_SIDES = np.linspace(0, math.tau, 16, endpoint=False).tolist()


def go_to_fallen(body: Body, item: str) -> Steps[None]:
    """It has bounced, so the robot first looks for it round where it fell."""
    if body.reading.pose.distance(_position(body, item)) > _NEAR:
        yield from _stand_before(body, item)
    yield from _spot(body, item)
    yield from _stand_before(body, item)


def _position(body: Body, item: str) -> Pose:
    if not (thing := body.beliefs.fallen().get(item)):
        raise ActionError(ErrorCode.NOT_FOUND, f"{item} is not on the floor after all")
    return thing.pose


def _spot(body: Body, item: str) -> Steps[None]:
    for pan, tilt in _GAZES:
        yield from body.pause(look(body, pan, tilt), "looking down")
        bearing = body.reading.pose.bearing(*_position(body, item)[:2])
        for _ in range(math.ceil(math.tau / _SLOW_TURN / TICK)):
            if seen := [each.pose for each in body.reading.things if each.name == item]:
                # A frame comes late, so by now the item may have left the view.
                side = Pose().bearing(*seen[0][:2]) - _BEARING_PER_PAN * pan
                yield from turn_to(body, body.reading.pose.yaw + side)
                yield from body.pause(2.5, "looking down")  # for perception to be sure, and say so
                return
            body.commands.turn_rate = math.copysign(_SLOW_TURN, bearing - pan)
            yield "looking down"
    raise ActionError(ErrorCode.NOT_FOUND, f"{item} fell, and it cannot see where")


def _stand_before(body: Body, item: str) -> Steps[None]:
    x, y, _ = _position(body, item)
    stands = [Pose(x, y, yaw).then(Pose(-_STAND_OFF)) for yaw in _SIDES]
    floor, points = body.site.floor, np.array(stands)[:, :2]
    is_open = reachable(floor, body.site.clearance, body.reading.pose[:2])
    room = body.surroundings.room(points) * is_open[tuple(floor.nearest_cells(points).T)]
    if not (roomy := [each for each, its in zip(stands, room, strict=True) if its > NARROWEST]):
        raise ActionError(ErrorCode.OUT_OF_REACH, f"{item} fell where there is no room to stand")
    stand = min(roomy, key=body.reading.pose.distance)
    yield from drive_to(body, stand, item)
    yield from turn_to(body, stand.yaw)

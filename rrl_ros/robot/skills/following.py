"""Following a path."""

import math
from collections.abc import Callable

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.navigation.paths import NARROWEST, SPACING
from rrl_ros.robot.navigation.traffic import NOWHERE
from rrl_ros.robot.skills.body import Body, Steps
from rrl_ros.robot.tiago import BASE_RADIUS

TURN_RATE = 1.3
ARRIVED = 0.02
_BRAKING = 0.5
_HORIZON = 50
"""How many points of the path ahead are watched for something new in the way."""
_NOTICE = 0.4
"""Seconds for the other robots to hear of a path."""


def stand_still(body: Body) -> Steps[None]:
    """Before planning, which may take longer than a moving base can go unsteered."""
    yield "planning"
    yield from body.be_sure(TURN_RATE)


def follow_path(body: Body, path: Floats, stop: Callable[[], bool] = lambda: False) -> Steps[bool]:
    """False if it ended early: because `stop` said so, or because something is in the way."""
    body.traffic.say(path=path, reserved_at=body.reading.time)
    yield from body.pause(_NOTICE * bool(body.traffic.peers), "reserving the way")
    has_arrived = yield from _pursue(body, path, stop)
    body.traffic.say(path=NOWHERE)
    return has_arrived


def _pursue(body: Body, path: Floats, stop: Callable[[], bool]) -> Steps[bool]:
    """Pure pursuit, which looks less far ahead and slows down where it is tight."""
    body.commands.path = path
    planned = body.surroundings.room(path)
    # Noise alone takes a little room away, but where it is tight there is little to spare.
    least = np.minimum(planned - np.clip((planned - BASE_RADIUS) / 2, 0.01, 0.06), NARROWEST + 0.15)
    passed = 0
    while not stop() and body.reading.localised:
        pose = body.reading.pose
        passed += int(np.hypot(*(path[passed : passed + 12] - pose[:2]).T).argmin())
        ahead = slice(passed, passed + _HORIZON)
        if ((room := body.surroundings.room(path[ahead])) < least[ahead]).any():
            return False
        to_go = max((len(path) - 2 - passed) * SPACING, pose.distance(Pose(*path[-1])))
        if to_go < ARRIVED:
            return True
        if body.traffic.peers:
            body.traffic.say(path=path[passed:])
            if body.traffic.is_blocked(path[ahead]):
                return False
            if (free := body.traffic.free_points(path[ahead])) < len(room):
                to_go = min(to_go, max(free - 2, 0) * SPACING)
        gap = float(room[:12].min()) - BASE_RADIUS
        lookahead = min(max(2.0 * gap, 0.15), 0.45)
        aim = Pose(*path[min(passed + round(lookahead / SPACING), len(path) - 1)])
        bearing = pose.bearing(aim.x, aim.y)
        speed = min(
            body.site.briefing.speed,
            0.15 + 2.0 * max(gap, 0),
            math.sqrt(2 * _BRAKING * to_go),
            2 * to_go,
        )
        speed *= max(0.0, 1 - (bearing / 0.6) ** 2)
        steering = bearing * max(3.0, 2 * speed / max(pose.distance(aim), 0.1))
        body.commands.speed = speed
        body.commands.turn_rate = max(-TURN_RATE, min(steering, TURN_RATE))
        yield "driving" if to_go else "giving way"
    return False

"""Moving the joints."""

from collections.abc import Sequence

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.robot.arm.planning import TUCKED, Workspace, is_unfolded, torso_box
from rrl_ros.robot.failures import ActionError, ErrorCode
from rrl_ros.robot.geometry import Box
from rrl_ros.robot.senses import Trajectory
from rrl_ros.robot.skills.body import Body, Steps
from rrl_ros.robot.tiago import HEAD, LOWER, REACH, SPEEDS, TICK, UPPER

_TOLERANCE = 0.004


def workspace(body: Body, more: Sequence[Box] = ()) -> Workspace:
    """The base stands still while the arm is out, so a lost robot folds it as it was unfolded."""
    pose = body.trusted_pose or body.reading.pose
    robots = (torso_box(each.pose) for each in body.traffic.peers)
    boxes = [*body.site.boxes, *body.surroundings.boxes(pose), *robots, *more]
    return Workspace(body.site.floor, boxes, pose)


def command(body: Body, joints: slice, waypoints: Floats, pace: float = 0.6) -> float:
    """Start a motion at a share of top speed, and return how long it takes."""
    waypoints = np.clip(waypoints, LOWER[joints], UPPER[joints])
    strides = np.abs(np.diff(waypoints, axis=0, prepend=[body.reading.joints[joints]]))
    speeds = np.where(SPEEDS[joints] < 0.1, 0.95, pace) * SPEEDS[joints]  # slides are slow enough
    # Whole ticks, so that a controller that samples once a tick cuts no corner.
    times = np.cumsum(np.maximum(np.ceil((strides / speeds).max(axis=1) / TICK), 1)) * TICK
    numbers = list(range(joints.start, joints.stop))
    body.commands.trajectories.append(Trajectory(numbers, times, waypoints))
    return float(times[-1])


def follow(body: Body, waypoints: Floats, phase: str, pace: float = 0.6) -> Steps[None]:
    """Take the torso and the arm through postures."""

    def has_arrived() -> bool:
        return bool(np.abs(body.reading.joints[REACH] - waypoints[-1]).max() < _TOLERANCE)

    yield from body.pause(command(body, REACH, waypoints, pace), phase)
    if not (yield from body.until(has_arrived, 3.0, phase)):
        raise ActionError(ErrorCode.OUT_OF_REACH, "something stopped the arm")


def look(body: Body, pan: float, tilt: float) -> float:
    return command(body, HEAD, np.array([(pan, tilt)]), pace=0.8)


def tuck(body: Body) -> Steps[None]:
    """Bring the arm home, if an action that was cut short left it out."""
    posture = body.reading.joints[REACH]
    if is_unfolded(posture):
        if (route := workspace(body).connect(posture, TUCKED[None])) is None:
            raise ActionError(ErrorCode.OUT_OF_REACH, "there is no room to fold the arm")
        yield from follow(body, route, "folding the arm")

"""Between the core's values and ROS messages."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import Path
from rclpy.node import Node
from rrl_msgs import action, msg
from sensor_msgs.msg import JointState
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from rrl_ros.kernels import Floats
from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.geometry import Pose, Sort, Thing
from rrl_ros.robot.perception import Beliefs
from rrl_ros.robot.senses import Reading, Request, Requests, Trajectory
from rrl_ros.robot.tiago import JOINT_NAMES, JOINTS

SENSOR_TOPICS = {
    "amcl_pose": PoseWithCovarianceStamped,
    "joint_states": JointState,
    "detections": msg.Detections,
}
_X, _Y, _YAW = 0, 7, 35
"""Places on the diagonal of a pose's covariance."""


def action_type(skill: str) -> Any:
    return getattr(action, skill.title().replace("_", ""))


def argument_names(skill: str) -> list[str]:
    fields = action_type(skill).Goal.get_fields_and_field_types()
    return [name for name in fields if name != "timeout"]


def to_stamp(seconds: float, kind: Any = Time) -> Any:
    whole, nanoseconds = divmod(round(seconds * 1e9), 10**9)
    return kind(sec=whole, nanosec=nanoseconds)


def from_stamp(stamp: Time | Duration) -> float:
    return round(stamp.sec + stamp.nanosec * 1e-9, 9)


def header(seconds: float, frame: str = "map") -> Header:
    return Header(stamp=to_stamp(seconds), frame_id=frame)


def to_thing(thing: Thing) -> msg.Thing:
    x, y, yaw = map(float, thing.pose)
    return msg.Thing(kind=int(thing.sort), name=thing.name, x=x, y=y, z=float(thing.z), yaw=yaw)


def from_thing(thing: msg.Thing) -> Thing:
    return Thing(Sort(thing.kind), thing.name, Pose(thing.x, thing.y, thing.yaw), thing.z)


def _to_request(each: Request) -> msg.Request:
    return msg.Request(
        id=each.id, item=each.item, to=each.to, known_since=to_stamp(each.known_since)
    )


def _from_request(each: msg.Request) -> Request:
    return Request(each.id, each.item, each.to, from_stamp(each.known_since))


def to_requests(requests: Requests) -> msg.Requests:
    return msg.Requests(callers=requests.callers, requests=[*map(_to_request, requests.known)])


def from_requests(message: msg.Requests) -> Requests:
    return Requests(tuple(message.callers), tuple(map(_from_request, message.requests)))


def to_beliefs(beliefs: Beliefs) -> msg.Beliefs:
    return msg.Beliefs(
        header=header(beliefs.time),
        facts=[
            msg.Fact(predicate=name, objects=objects) for name, objects in sorted(beliefs.facts)
        ],
        things=[*map(to_thing, beliefs.things)],
        open_requests=[*map(_to_request, beliefs.open_requests)],
    )


def from_beliefs(message: msg.Beliefs) -> Beliefs:
    return Beliefs(
        from_stamp(message.header.stamp),
        frozenset(Ground(fact.predicate, tuple(fact.objects)) for fact in message.facts),
        tuple(map(from_thing, message.things)),
        tuple(map(_from_request, message.open_requests)),
    )


def to_sensor_messages(reading: Reading) -> tuple[Any, ...]:
    """One for each of SENSOR_TOPICS."""
    estimate = PoseWithCovarianceStamped(header=header(reading.time))
    pose, (position, yaw) = estimate.pose.pose, reading.spread
    pose.position.x, pose.position.y = reading.pose[:2]
    pose.orientation.z, pose.orientation.w = (
        math.sin(reading.pose.yaw / 2),
        math.cos(reading.pose.yaw / 2),
    )
    estimate.pose.covariance[[_X, _Y, _YAW]] = position**2, position**2, yaw**2
    local = header(reading.time, "base_footprint")
    joints = JointState(header=local, name=JOINT_NAMES, position=reading.joints.tolist())
    return estimate, joints, msg.Detections(header=local, things=[*map(to_thing, reading.things)])


def _from_sensor_messages(
    estimate: PoseWithCovarianceStamped, joints: JointState, detections: msg.Detections
) -> Reading:
    pose, variance = estimate.pose.pose, estimate.pose.covariance
    positions = dict(zip(joints.name, joints.position, strict=True))
    return Reading(
        time=from_stamp(estimate.header.stamp),
        pose=Pose(
            pose.position.x, pose.position.y, 2 * math.atan2(pose.orientation.z, pose.orientation.w)
        ),
        spread=(math.sqrt(max(variance[_X], variance[_Y])), math.sqrt(variance[_YAW])),
        joints=np.array([positions[name] for name in JOINT_NAMES]),
        things=[*map(from_thing, detections.things)],
    )


def subscribe_to_readings(node: Node, on_reading: Callable[[Reading], None], backlog: int) -> None:
    """Calls back once the three sensor topics have all given the same stamp."""
    waiting: dict[float, dict[str, Any]] = {}

    def receive(topic: str, message: Any) -> None:
        stamp = from_stamp(message.header.stamp)
        parts = waiting.setdefault(stamp, {})
        parts[topic] = message
        if len(parts) == len(SENSOR_TOPICS):
            for earlier in [each for each in waiting if each <= stamp]:
                del waiting[earlier]
            on_reading(_from_sensor_messages(*(parts[each] for each in SENSOR_TOPICS)))
        elif len(waiting) > 100:  # one sensor is silent
            del waiting[min(waiting)]

    for topic, kind in SENSOR_TOPICS.items():
        node.create_subscription(
            kind, topic, lambda message, name=topic: receive(name, message), backlog
        )


def to_trajectories(trajectory: Trajectory) -> Iterator[tuple[str, JointTrajectory]]:
    """One for each part of the robot that it moves."""
    parts = [JOINTS[joint].part for joint in trajectory.joints]
    for part in dict.fromkeys(parts):
        columns = [column for column, each in enumerate(parts) if each == part]
        points = [
            JointTrajectoryPoint(
                positions=row[columns].tolist(), time_from_start=to_stamp(time, Duration)
            )
            for time, row in zip(trajectory.times.tolist(), trajectory.positions, strict=True)
        ]
        names = [JOINT_NAMES[trajectory.joints[column]] for column in columns]
        yield part, JointTrajectory(joint_names=names, points=points)


def from_trajectory(message: JointTrajectory) -> Trajectory:
    """Raises ValueError for what a controller would reject."""
    positions = np.array([point.positions for point in message.points])
    if (
        positions.shape != (len(message.points), len(message.joint_names))
        or not np.isfinite(positions).all()
    ):
        raise ValueError("each point needs one finite position for each joint")
    times = np.array([from_stamp(point.time_from_start) for point in message.points])
    return Trajectory([*map(JOINT_NAMES.index, message.joint_names)], times, positions)


def to_path(seconds: float, points: Floats) -> Path:
    path = Path(header=header(seconds))
    for x, y in (*points[:-1:5].tolist(), points[-1].tolist()):
        path.poses.append(pose := PoseStamped(header=path.header))
        pose.pose.position.x, pose.pose.position.y = x, y
    return path

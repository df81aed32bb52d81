"""Between the core's values and ROS messages."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rrl_msgs import action, msg
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from rrl_ros.kernels import Floats
from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.deciding.decisions import Decision
from rrl_ros.robot.desk import Ending, Fate
from rrl_ros.robot.geometry import Pose, Sort, Thing
from rrl_ros.robot.navigation.berths import Berth
from rrl_ros.robot.perceiving.beliefs import Beliefs
from rrl_ros.robot.senses import Reading, Request, Requests, Trajectory
from rrl_ros.robot.tiago import JOINT_NAMES, JOINTS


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


def to_request(each: Request) -> msg.Request:
    since, within = to_stamp(each.known_since), float(each.within or 0)
    return msg.Request(
        id=each.id,
        item=each.item,
        to=each.to,
        known_since=since,
        within=within,
        together=each.together,
    )


def from_request(each: msg.Request) -> Request:
    return Request(
        each.id,
        each.item,
        each.to,
        from_stamp(each.known_since),
        each.within or None,
        each.together,
    )


def to_ending(ending: Ending) -> msg.Ending:
    request, fate, reason, time = ending
    return msg.Ending(
        request=to_request(request), fate=int(fate), reason=reason, stamp=to_stamp(time)
    )


def from_ending(ending: msg.Ending) -> Ending:
    return Ending(
        from_request(ending.request), Fate(ending.fate), ending.reason, from_stamp(ending.stamp)
    )


def to_requests(requests: Requests) -> msg.Requests:
    return msg.Requests(callers=requests.callers, requests=[*map(to_request, requests.known)])


def from_requests(message: msg.Requests) -> Requests:
    return Requests(tuple(message.callers), tuple(map(from_request, message.requests)))


def to_berths(berth: Berth | None) -> list[msg.Berth]:
    stands = np.ravel(berth.stands if berth else ()).tolist()
    return [msg.Berth(place=berth.place, parts=berth.parts, stands=stands)] if berth else []


def from_berths(berths: list[msg.Berth]) -> Berth | None:
    for each in berths:
        stands = np.reshape(each.stands, (-1, 3)).tolist()
        return Berth(each.place, each.parts, tuple(Pose(*stand) for stand in stands))
    return None


def to_beliefs(beliefs: Beliefs) -> msg.Beliefs:
    return msg.Beliefs(
        header=header(beliefs.time),
        facts=[
            msg.Fact(predicate=name, objects=objects) for name, objects in sorted(beliefs.facts)
        ],
        things=[*map(to_thing, beliefs.things)],
        open_requests=[*map(to_request, beliefs.open_requests)],
        served=[*map(to_request, beliefs.served)],
        lost_items=[item for item, _ in beliefs.lost],
        lost_reasons=[reason for _, reason in beliefs.lost],
        pose=np.array(beliefs.pose, float),
        berth=to_berths(beliefs.berth),
    )


def from_beliefs(message: msg.Beliefs) -> Beliefs:
    return Beliefs(
        from_stamp(message.header.stamp),
        frozenset(Ground(fact.predicate, tuple(fact.objects)) for fact in message.facts),
        tuple(map(from_thing, message.things)),
        tuple(map(from_request, message.open_requests)),
        tuple(map(from_request, message.served)),
        tuple(zip(message.lost_items, message.lost_reasons, strict=True)),
        Pose(*message.pose.tolist()),
        from_berths(message.berth),
    )


def to_decision(time: float, decision: Decision) -> msg.Decision:
    (name, objects), value, reason, seconds = decision
    return msg.Decision(
        stamp=to_stamp(time), action=name, objects=objects, value=value, reason=reason,
        seconds=seconds,
    )  # fmt: skip


def to_given_up(reasons: Mapping[tuple[str, str], str]) -> msg.GivenUp:
    ids, names = [task[0] for task in reasons], [task[1] for task in reasons]
    return msg.GivenUp(ids=ids, names=names, reasons=[*reasons.values()])


def from_given_up(message: msg.GivenUp) -> dict[tuple[str, str], str]:
    return dict(zip(zip(message.ids, message.names, strict=True), message.reasons, strict=True))


def to_reading(reading: Reading) -> msg.Reading:
    return msg.Reading(
        header=header(reading.time),
        pose=np.array(reading.pose, float),
        spread=np.array(reading.spread, float),
        joints=reading.joints.tolist(),
        things=[*map(to_thing, reading.things)],
        obstacles=reading.obstacles.ravel().tolist(),
        sight=float(reading.sight),
    )


def from_reading(message: msg.Reading) -> Reading:
    position, yaw = message.spread.tolist()
    return Reading(
        from_stamp(message.header.stamp),
        Pose(*message.pose.tolist()),
        (position, yaw),
        np.array(message.joints),
        [*map(from_thing, message.things)],
        np.array(message.obstacles, float).reshape(-1, 2),
        message.sight,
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

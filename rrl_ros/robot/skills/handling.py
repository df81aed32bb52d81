"""Picking items up and putting them down, at a table or at a person's tray."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.robot.arm.kinematics import camera_position
from rrl_ros.robot.arm.planning import TUCKED, Reach
from rrl_ros.robot.failures import ActionError, ErrorCode
from rrl_ros.robot.geometry import Pose, Sort, wrap
from rrl_ros.robot.perceiving.whereabouts import FLOOR
from rrl_ros.robot.skills.arm import command, follow, look, tuck, workspace
from rrl_ros.robot.skills.body import Body, Steps, guarded
from rrl_ros.robot.skills.driving import LEVEL_GAZE, shuffle_to
from rrl_ros.robot.skills.fallen import go_to_fallen
from rrl_ros.robot.skills.people import require_at, require_known, still_there
from rrl_ros.robot.skills.sharing import claim_arm_room, meet
from rrl_ros.robot.tiago import FINGERS, LOWER, REACH, UPPER

_FRAMES = 5
_LONGEST_LOOK = 1.6
"""Seconds, in which even a slow camera gives three frames."""
_SHUFFLES = (Pose(), Pose(-0.08), Pose(0.06), Pose(yaw=0.3), Pose(yaw=-0.3))
_SPACING = 0.085
_DROP = np.array((0, 0, 0.003))
"""An item is let go this far above a surface, so that it is never pressed into it."""
_Planner = Callable[[Floats, dict[str, Floats]], Iterator[Reach | None]]
"""From the spots and the items seen, one try after another. A try that fails can take seconds."""


def pick_up(body: Body, item: str) -> Steps[None]:
    yield from _grasp(body, item, FLOOR if item in body.beliefs.fallen() else _table_here(body))


def take(body: Body, item: str, person: str) -> Steps[None]:
    require_known(body, person)
    yield from _grasp(body, item, person)


def put_down(body: Body, item: str) -> Steps[None]:
    yield from _release(body, item, _table_here(body), "object_at")


def give(body: Body, item: str, person: str) -> Steps[None]:
    require_known(body, person)
    yield from _release(body, item, person, "object_with")


def _table_here(body: Body) -> str:
    for table in body.site.briefing.tables:
        if body.beliefs.hold("robot_at", body.name, table):
            return table
    raise ActionError(ErrorCode.OUT_OF_REACH, "it is not standing at a table")


def _grasp(body: Body, item: str, place: str) -> Steps[None]:
    if item not in body.site.briefing.items:
        raise ActionError(ErrorCode.INVALID_GOAL, f"there is no item called '{item}'")
    if not body.beliefs.hold("emptyhand", body.name):
        raise ActionError(ErrorCode.INVALID_GOAL, "its gripper is not empty")

    where = "on the floor" if place == FLOOR else f"at {place}"
    failure = unseen = ActionError(ErrorCode.NOT_FOUND, f"it does not see {item} {where}")
    was_wanted = _is_wanted(body, item)

    def plan(slots: Floats, seen: dict[str, Floats]) -> Iterator[Reach | None]:
        nonlocal failure
        if item not in seen:
            if not _is_expected(body, item, place):
                raise unseen
            return
        if was_wanted and not _is_wanted(body, item):
            raise ActionError(ErrorCode.CANCELLED, f"{item} need no longer be fetched")
        failure = ActionError(ErrorCode.OUT_OF_REACH, f"the arm cannot get to {item} {where}")
        yaw = math.remainder(seen[item][3], math.pi / 2)  # any pair of a cube's faces will do
        yield workspace(body).reach(body.reading.joints[REACH], seen[item][:3], yaw)

    is_there = still_there(body, place)
    if (reach := (yield from guarded(_find_reach(body, item, place, plan), is_there))) is None:
        raise failure
    command(body, FINGERS, UPPER[None, FINGERS])
    yield from guarded(_reach(body, reach), is_there)
    yield from _work_and_return(body, reach, LOWER[FINGERS], "closing the gripper")
    failure = ActionError(ErrorCode.GRASP_FAILED, f"the gripper missed {item}")
    yield from body.confirm(failure, "holding", body.name, item)


def _is_wanted(body: Body, item: str) -> bool:
    return any(each.item == item for each in body.beliefs.open_requests)


def _is_expected(body: Body, item: str, place: str) -> bool:
    if place == FLOOR:
        return item in body.beliefs.fallen()
    return body.beliefs.hold("object_at", item, place) or body.beliefs.hold(
        "object_with", item, place
    )


def _release(body: Body, item: str, place: str, relation: str) -> Steps[None]:
    if not body.beliefs.hold("holding", body.name, item):
        raise ActionError(ErrorCode.INVALID_GOAL, f"it is not holding {item}")

    def plan(slots: Floats, seen: dict[str, Floats]) -> Iterator[Reach | None]:
        others = np.array([each[:3] for name, each in seen.items() if name != item]).reshape(-1, 3)
        free = (each for each in slots if (np.linalg.norm(others - each, axis=1) > _SPACING).all())
        berth = body.berth_at(place)
        partitions = berth.partitions(body.surface(place).box) if berth else []
        space, posture = workspace(body, partitions), body.reading.joints[REACH]
        yaw = wrap(body.surface(place).stand.yaw - body.reading.pose.yaw)
        return (space.reach(posture, each + _DROP, yaw) for each in free)

    is_there = still_there(body, place)
    if (reach := (yield from guarded(_find_reach(body, item, place, plan), is_there))) is None:
        raise ActionError(ErrorCode.NO_ROOM, f"there is no free spot within reach at {place}")
    yield from guarded(meet(body, place), is_there)
    yield from guarded(_reach(body, reach), is_there)
    yield from _work_and_return(body, reach, UPPER[FINGERS], "opening the gripper")
    command(body, FINGERS, LOWER[None, FINGERS])
    failure = ActionError(ErrorCode.GRASP_FAILED, f"{item} did not come to rest at {place}")
    yield from body.confirm(failure, relation, item, place)


def _find_reach(body: Body, item: str, place: str, plan: _Planner) -> Steps[Reach | None]:
    """A small shuffle of the base often brings a spot within reach, or an item into view."""
    if place == FLOOR:
        yield from tuck(body)
        yield from go_to_fallen(body, item)
        lying = np.array([each.position for each in body.beliefs.things if each.name == item])
    else:
        require_at(body, place)
        yield from tuck(body)

    def spots() -> Floats:
        return lying if place == FLOOR else body.surface(place).slots()

    yield from claim_arm_room(body)
    start = body.reading.pose
    for shuffle in _SHUFFLES:
        yield from body.be_sure()
        yield from shuffle_to(body, start.then(shuffle))
        for reach in plan(*(yield from _inspect(body, spots))):
            if reach:
                return reach
            yield "planning"
    yield from shuffle_to(body, start)
    return None


def _inspect(body: Body, spots: Callable[[], Floats]) -> Steps[tuple[Floats, dict[str, Floats]]]:
    """The spots, and each item's x, y, z and yaw: in base_footprint, over a few frames."""

    def local_spots() -> Floats:
        return body.reading.pose.inverse().carry(spots())

    x, y, z = local_spots().mean(axis=0) - camera_position(body.reading.joints)
    yield from body.pause(look(body, math.atan2(y, x), math.atan2(z, math.hypot(x, y))), "looking")
    places, glimpses = [], dict[str, list[tuple[float, ...]]]()
    frames, deadline = 0, body.reading.time + _LONGEST_LOOK
    while frames < 3 or (frames < _FRAMES and body.reading.time < deadline):
        yield "looking"
        yield from body.be_sure()
        places.append(local_spots())
        frames += body.reading.sight > 0
        for thing in body.reading.things:
            if thing.sort == Sort.ITEM and thing.pose.distance(Pose()) < 1.2:
                glimpses.setdefault(thing.name, []).append((*thing.position, thing.pose.yaw))
    seen = {name: _most_typical(np.array(each)) for name, each in glimpses.items() if len(each) > 1}
    return np.mean(places, axis=0), seen


def _most_typical(glimpses: Floats) -> Floats:
    """The median, with the yaws as those of a cube, which repeat every quarter turn."""
    mean = np.angle(np.exp(4j * glimpses[:, 3]).sum()) / 4
    glimpses[:, 3] = mean + np.angle(np.exp(4j * (glimpses[:, 3] - mean))) / 4
    return np.median(glimpses, axis=0)


def _reach(body: Body, reach: Reach) -> Steps[None]:
    def check() -> None:
        if body.reading.is_lost:
            raise ActionError(ErrorCode.NOT_LOCALISED, "it lost its bearings as it reached out")

    yield from guarded(follow(body, reach.unfold, "reaching"), check)
    yield from guarded(follow(body, reach.approach, "approaching", pace=0.25), check)


def _work_and_return(body: Body, reach: Reach, fingers: Floats, phase: str) -> Steps[None]:
    yield from body.pause(command(body, FINGERS, fingers[None]) + 0.3, phase)
    yield from follow(body, reach.approach[::-1], "withdrawing", pace=0.3)
    look(body, 0.0, LEVEL_GAZE)
    yield from follow(body, np.vstack((reach.unfold[::-1], TUCKED)), "folding the arm")

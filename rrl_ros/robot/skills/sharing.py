"""Sharing the floor with other robots: going round them, queueing, making way, and meeting."""

from collections.abc import Callable, Iterable

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.robot.failures import ActionError, ErrorCode
from rrl_ros.robot.navigation.paths import COMFORTABLE, SPACING, STANDING_ROOM, Routes, plan_path
from rrl_ros.robot.navigation.traffic import (
    ARM_ROOM,
    ASIDE,
    NOWHERE,
    PASSING,
    Presence,
    clearance_with,
    gaps,
)
from rrl_ros.robot.skills.body import Body, Steps
from rrl_ros.robot.skills.following import follow_path, stand_still

_DETOUR = 8.0
"""Metres. Rather than drive so much further, it asks for the way."""
_QUEUEING = 2.0
"""It waits at least so far from the robot that is in its way."""
_REFUGES = 300
_THINKING_AGAIN = 1.5
_COURTESY, _LONGEST_MEETING = 20.0, 60.0
"""The seconds that it waits for another robot, and for the partners of a joint goal."""


def travel(body: Body, path: Floats, stop: Callable[[], bool] = lambda: False) -> Steps[bool]:
    """As `follow_path`, for a path that was planned as if the robot were alone."""
    if (free := _round_the_others(body, path)) is not None:
        body.traffic.say(wish=NOWHERE)
        return (yield from follow_path(body, free, stop))
    own = body.traffic.own
    body.traffic.say(wish=path, wished_at=own.wished_at if len(own.wish) else body.reading.time)
    yield from body.until(lambda: bool(body.traffic.asker()), _THINKING_AGAIN, "queueing")
    if not (yield from make_way(body)):
        yield from _draw_near(body, path, stop)
    return False


def _clearance(body: Body, robots: Iterable[Presence]) -> Floats:
    return clearance_with(body.site.floor, body.surroundings.clearance(), robots, body.reading.pose)


def _round_the_others(body: Body, path: Floats) -> Floats | None:
    standing = body.traffic.standing
    if all(gaps(path, np.array([e.pose[:2]])).min() > ASIDE + e.bulk for e in standing):
        return path
    way = plan_path(body.site.floor, _clearance(body, standing), path[0], path[-1])
    return way if way is not None and (len(way) - len(path)) * SPACING < _DETOUR else None


def _draw_near(body: Body, path: Floats, stop: Callable[[], bool]) -> Steps[None]:
    """To the last roomy spot that is well short of any robot that stands."""
    robots = np.array([each.pose[:2] for each in body.traffic.standing]).reshape(-1, 2)
    is_clear = np.minimum.accumulate(gaps(path, robots)) > _QUEUEING
    spots = np.flatnonzero(is_clear & (body.surroundings.room(path) > COMFORTABLE))
    if len(spots) and spots[-1] * SPACING > ASIDE:
        yield from follow_path(body, path[: spots[-1] + 1], stop)


def make_way(body: Body) -> Steps[bool]:
    """Whether it was asked to. If robots hem it in, it asks them in its turn, with precedence."""
    traffic = body.traffic
    if not traffic.asker() or not body.reading.localised:
        return False
    before, deadline = traffic.own, body.reading.time + 3 * _COURTESY
    asker = traffic.asker() or before
    while _is_in_the_way_of(body, asker.robot) and body.reading.time < deadline:
        yield from stand_still(body)
        if (way := _refuge(body, traffic.standing)) is not None:
            traffic.say(wish=NOWHERE)
            yield from follow_path(body, way)
            continue
        ways = (_refuge(body, each) for each in ([asker], []))
        wish = next((each for each in ways if each is not None), NOWHERE)
        traffic.say(wish=wish, wished_at=asker.wished_at - 0.01)
        yield from body.pause(_THINKING_AGAIN, "asking for room")
        if traffic.asker():  # with still more precedence
            break
    traffic.say(wish=NOWHERE)
    yield from body.until(
        lambda: bool(traffic.asker()) or not len(_wish_of(body, asker.robot)),
        _COURTESY,
        "making way",
    )
    traffic.say(wish=before.wish, wished_at=before.wished_at)
    return True


def _wish_of(body: Body, robot: str) -> Floats:
    return next((each.wish for each in body.traffic.peers if each.robot == robot), NOWHERE)


def _is_in_the_way_of(body: Body, robot: str) -> bool:
    return bool(gaps(np.array([body.reading.pose[:2]]), _wish_of(body, robot))[0] < ASIDE - 0.1)


def _refuge(body: Body, robots: list[Presence]) -> Floats | None:
    """The way round `robots` to the nearest spot that nobody has asked for."""
    floor, here, spots = body.site.floor, body.reading.pose[:2], body.search.spots
    peers, clearance = body.traffic.peers, _clearance(body, robots)
    taken = np.vstack([each for p in peers for each in (p.wish[::3], p.path[::3], p.pose[:2])])
    spots = spots[floor.sample(clearance, spots) > STANDING_ROOM]
    spots = spots[gaps(spots, taken) > ASIDE]
    spots = spots[np.argsort(np.hypot(*(spots - here).T))[:_REFUGES]]
    if not len(spots):
        return None
    costs = (routes := Routes(floor, clearance, here)).costs(spots)
    return routes.path(spots[costs.argmin()]) if np.isfinite(costs.min()) else None


def claim_arm_room(body: Body) -> Steps[None]:
    """It lets those nearby drive past, or end their own work."""

    def is_crowded() -> bool:
        near = (e for e in traffic.peers if e.pose.distance(traffic.own.pose) < PASSING + ARM_ROOM)
        return any(len(each.path) or (each.is_working and not each.ready_for) for each in near)

    traffic = body.traffic
    yield from body.until(lambda: not is_crowded(), _COURTESY, "waiting for room")
    traffic.say(is_working=True)


def meet(body: Body, place: str) -> Steps[None]:
    """Wait until all the robots of a joint goal could begin."""
    if not (berth := body.berth_at(place)):
        return
    traffic, goal = body.traffic, body.beliefs.open_requests[0].id

    def is_complete() -> bool:
        return sum(each.ready_for == goal for each in traffic.peers) >= berth.parts - 1

    traffic.say(is_working=False, ready_for=goal if berth.stands else "")
    yield from body.until(
        lambda: is_complete() or body.berth_at(place) != berth or bool(traffic.asker()),
        _LONGEST_MEETING, "waiting for its partners",
    )  # fmt: skip
    if not (is_complete() and berth.stands):
        traffic.say(ready_for="")
        yield from make_way(body)
        heard = ", ".join(each.robot for each in traffic.peers) or "no other robot"
        raise ActionError(ErrorCode.CANCELLED, f"its partners are not ready; it hears {heard}")
    traffic.say(is_working=True)

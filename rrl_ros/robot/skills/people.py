"""Finding people and talking to them."""

import math
from collections.abc import Callable
from itertools import chain

import numpy as np

from rrl_ros.robot.failures import ActionError, ErrorCode
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.skills.arm import look, tuck
from rrl_ros.robot.skills.body import Body, Steps, guarded
from rrl_ros.robot.skills.driving import LEVEL_GAZE, drive_to, localise, move, turn_to
from rrl_ros.robot.skills.following import TURN_RATE, stand_still
from rrl_ros.robot.skills.sharing import make_way, travel
from rrl_ros.robot.tiago import TICK

_SWEEP = 1.0
_SWEEP_PERIOD = 4.0
_TALK_SECONDS = 2.0
_DETOUR = 0.5
_FRESH = 15.0
"""Seconds for which it does not doubt where it saw someone."""


def find_person(body: Body, person: str) -> Steps[None]:
    require_known(body, person)
    yield from tuck(body)
    for phase in _explore(body, person):
        if body.beliefs.hold("person_at", person, person):
            break
        yield phase
    if not body.beliefs.hold("person_at", person, person):
        raise ActionError(ErrorCode.NOT_FOUND, f"it looked everywhere and did not see {person}")
    body.commands.speed = body.commands.turn_rate = 0.0
    look(body, 0.0, LEVEL_GAZE)


def move_or_seek(
    body: Body, place: str, move: Callable[[Body, str], Steps[None]] = move
) -> Steps[None]:
    """Someone who cannot be got to may no longer be where they were last seen."""
    try:
        yield from move(body, place)
    except ActionError as error:
        before, began = body.beliefs.people().get(place), body.reading.time
        is_fresh = began - body.checked_at.get(place, -math.inf) < _FRESH
        if error.outcome.code != ErrorCode.NO_PATH or not before or is_fresh:
            raise
        body.checked_at[place] = began
        body.search.forget()
        for phase in _explore(body, place):
            if body.checked_at[place] > began:
                break
            yield phase
        body.checked_at[place] = body.reading.time
        body.commands.speed = body.commands.turn_rate = 0.0
        if body.beliefs.people().get(place, before).distance(before) < _DETOUR:
            raise
        yield from move(body, place)


def _explore(body: Body, person: str) -> Steps[None]:
    """Look everywhere, and take a second look at anyone who is glimpsed on the way."""
    for _ in range(2):  # someone at the edge of a shadow may be missed once
        while True:
            yield from stand_still(body)
            if name := _worth_a_look(body, person):
                yield from _look_again(body, name)
                continue
            path = body.search.next_path(body.surroundings.clearance(), body.reading.pose)
            if path is None:
                break
            yield from _survey(body, path, person)
        body.search.forget()


def _worth_a_look(body: Body, person: str) -> str | None:
    """It goes back only for the one that it seeks."""
    for name, glimpse in body.glimpses.items():
        if name == person or glimpse.viewpoint.distance(body.reading.pose) < _DETOUR:
            return name
    return None


def _look_again(body: Body, name: str) -> Steps[None]:
    glimpse, began = body.glimpses[name], body.reading.time
    look(body, 0.0, LEVEL_GAZE)
    if glimpse.viewpoint.distance(body.reading.pose) > _DETOUR:
        del body.glimpses[name]  # even if there is no way back
        yield from drive_to(body, glimpse.viewpoint, name)
    pose = body.reading.pose
    for phase in chain(
        turn_to(body, pose.yaw + pose.bearing(*glimpse.of[:2])), body.pause(1.5, "looking")
    ):
        if body.checked_at.get(name, began) > began:
            break
        yield phase
    body.glimpses.pop(name, None)


def _survey(body: Body, path: np.ndarray, person: str) -> Steps[None]:
    """Drive to a viewpoint with the head sweeping, and turn there, until its view is seen."""
    wanted = body.search.in_view(Pose(*path[-1]))

    def is_seen() -> bool:
        return not (wanted & body.search.unseen).any()

    def sweep_and_check() -> bool:
        ahead = body.reading.time + 2 * TICK
        look(body, _SWEEP * math.sin(math.tau * ahead / _SWEEP_PERIOD), LEVEL_GAZE)
        return is_seen() or bool(_worth_a_look(body, person))

    if not (yield from travel(body, path, sweep_and_check)):
        return
    look(body, 0.0, LEVEL_GAZE)
    for _ in range(math.ceil(1.1 * math.tau / TURN_RATE / TICK)):
        if is_seen() or _worth_a_look(body, person) or not body.reading.localised:
            return
        body.commands.turn_rate = TURN_RATE
        yield "looking around"
    body.search.write_off(wanted)


def talk_to_person(body: Body, person: str) -> Steps[None]:
    require_known(body, person)
    require_at(body, person)
    yield from guarded(_ask(body, person), still_there(body, person))


def _ask(body: Body, person: str) -> Steps[None]:
    look(body, 0.0, 0.35)
    yield from body.pause(_TALK_SECONDS, "listening")
    for _ in range(5):
        body.commands.talk_to = person
        yield "asking"
        if (
            yield from body.until(
                lambda: not body.beliefs.hold("need_assistance", person), 2, "asking"
            )
        ):
            return
    raise ActionError(ErrorCode.NO_ANSWER, f"{person} did not answer")


def wait(body: Body) -> Steps[None]:
    facts = body.beliefs.facts
    yield "waiting"
    yield from body.until(
        lambda: body.beliefs.facts != facts or bool(body.traffic.asker()), 2.0, "waiting"
    )
    if body.traffic.asker():
        yield from tuck(body) if body.reading.localised else localise(body)
        yield from make_way(body)


def require_known(body: Body, person: str) -> None:
    if not body.knows(person):
        raise ActionError(ErrorCode.INVALID_GOAL, f"there is nobody called '{person}'")


def still_there(body: Body, place: str) -> Callable[[], None]:
    """A check that fails once the person of this name, if any, has walked off."""
    before = body.beliefs.people().get(place)

    def check() -> None:
        now = body.beliefs.people().get(place)
        if before and not (now and now.distance(before) < 0.3):
            raise ActionError(ErrorCode.NOT_FOUND, f"{place} has left")

    return check


def require_at(body: Body, place: str) -> None:
    if not body.beliefs.hold("robot_at", body.name, place):
        raise ActionError(ErrorCode.OUT_OF_REACH, f"it is not standing at {place}")

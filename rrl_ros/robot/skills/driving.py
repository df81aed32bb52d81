"""Driving the base: localise and move."""

from collections.abc import Callable

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.robot.failures import ActionError, ErrorCode
from rrl_ros.robot.geometry import Pose, wrap
from rrl_ros.robot.navigation.paths import NARROWEST, plan_path
from rrl_ros.robot.skills.arm import look, tuck
from rrl_ros.robot.skills.body import Body, Steps
from rrl_ros.robot.skills.following import ARRIVED, TURN_RATE, stand_still
from rrl_ros.robot.skills.sharing import travel
from rrl_ros.robot.surfaces import stands_before, tray_surface

LEVEL_GAZE = -0.1
_SETTLED = 0.04
_AFAR = 1.5
_PATIENCE = 20.0
"""Seconds to wait for a blocked way to clear."""


def localise(body: Body) -> Steps[None]:
    """Each new view narrows the estimate, and a round base can turn anywhere."""
    yield from tuck(body)
    while not body.reading.localised or body.reading.spread[0] > _SETTLED:
        body.commands.turn_rate = TURN_RATE
        yield "turning"
    failure = ActionError(ErrorCode.NOT_LOCALISED, "the estimate did not settle")
    yield from body.confirm(failure, "localised", body.name)


def move(body: Body, place: str) -> Steps[None]:
    yield from tuck(body)
    look(body, 0.0, LEVEL_GAZE)
    # A person's place is known better from close by, so it may take a second, short drive.
    for _ in range(3):
        goal = yield from _approach(body, place)
        yield from turn_to(body, goal.yaw)
        yield from body.pause(0.3, "settling")
        if body.reading.pose.distance(stand_for(body, place)) <= 2 * ARRIVED:
            break
    failure = ActionError(ErrorCode.NO_PATH, f"it did not come to rest at {place}")
    yield from body.confirm(failure, "robot_at", body.name, place)


def _approach(body: Body, place: str) -> Steps[Pose]:
    """It changes course for a person who is seen somewhere else, or better, on the way."""

    def has_moved() -> bool:
        now = body.beliefs.people().get(place)
        if not (person and now):
            return bool(person)
        return tray_surface(now).stand.distance(tray_surface(person).stand) > 0.12

    while True:
        goal, person = stand_for(body, place), body.beliefs.people().get(place)
        if (
            person
            and person.distance(body.reading.pose) > _AFAR
            and not body.search.can_reach(goal)
        ):
            # From afar, someone in a tight corner may only seem to be out of reach.
            goal = Pose(*body.search.viewpoint_near(goal), goal.yaw)
        if body.reading.pose.distance(goal) > 2 * ARRIVED:
            yield from drive_to(body, goal, place, has_moved)
        if not has_moved():
            return goal


def stand_for(body: Body, place: str) -> Pose:
    briefing, people = body.site.briefing, body.beliefs.people()
    berth = body.berth_at(place)
    if place in briefing.tables or (berth and berth.stands and place in people):
        return body.surface(place).stand
    if place == body.name:
        return briefing.start
    if place in people:
        stands = [each.stand for each in stands_before(people[place])]
        room = body.surroundings.room(np.array(stands)[:, :2])
        return stands[int(np.minimum(room, NARROWEST + 0.05).argmax())]
    if body.knows(place):
        raise ActionError(ErrorCode.NOT_FOUND, f"it does not know where {place} is")
    raise ActionError(ErrorCode.INVALID_GOAL, f"there is no place called '{place}'")


def drive_to(
    body: Body, goal: Pose, name: str, stop: Callable[[], bool] = lambda: False
) -> Steps[None]:
    """If all ways seem blocked it goes to look again, and then waits a while for one to clear."""

    def plan(clearance: Floats) -> Floats | None:
        return plan_path(body.site.floor, clearance, body.reading.pose[:2], goal[:2])

    has_doubted, waited = False, 0.0
    while not stop():
        yield from stand_still(body)
        if (path := plan(body.surroundings.clearance())) is not None:
            if (yield from travel(body, path, stop)):
                return
        elif waited >= _PATIENCE or plan(body.site.clearance) is None:
            raise ActionError(ErrorCode.NO_PATH, f"the way to {name} is blocked")
        elif has_doubted:
            yield from body.pause(2.0, "waiting for the way to clear")
            waited += 2.0
        else:
            body.surroundings.forget()
            has_doubted = True


def shuffle_to(body: Body, goal: Pose) -> Steps[None]:
    """A few centimetres straight ahead or back, if there is room, and a turn."""
    if body.surroundings.room(np.array([goal[:2]]))[0] >= NARROWEST:
        while abs(ahead := body.reading.pose.inverse().then(goal).x) > ARRIVED / 2:
            body.commands.speed = max(-0.1, min(2 * ahead, 0.1))
            yield "shuffling"
            yield from body.be_sure()
    yield from turn_to(body, goal.yaw)


def turn_to(body: Body, yaw: float) -> Steps[None]:
    while abs(error := wrap(yaw - body.reading.pose.yaw)) > 0.02:
        body.commands.turn_rate = max(-TURN_RATE, min(3.0 * error, TURN_RATE))
        yield "turning"
        yield from body.be_sure(TURN_RATE)

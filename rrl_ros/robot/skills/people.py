"""Finding people and talking to them."""

import math

import numpy as np

from rrl_ros.robot.failures import ActionError, ErrorCode
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.skills.arm import look, tuck
from rrl_ros.robot.skills.body import Body, Steps
from rrl_ros.robot.skills.driving import LEVEL_GAZE, TURN_RATE, follow_path, stand_still
from rrl_ros.robot.tiago import TICK

_SWEEP = 1.0
_SWEEP_PERIOD = 4.0
_TALK_SECONDS = 2.0


def find_person(body: Body, person: str) -> Steps[None]:
    require_known(body, person)
    yield from tuck(body)

    def is_found() -> bool:
        return body.beliefs.hold("person_at", person, person)

    for _ in range(2):  # someone at the edge of a shadow may be missed once
        while not is_found():
            yield from stand_still(body)
            if (path := body.search.next_path(body.clearance(), body.reading.pose)) is None:
                break
            for phase in _survey(body, path):
                if is_found():
                    break
                yield phase
        if is_found():
            look(body, 0.0, LEVEL_GAZE)
            return
        body.search.forget()
    raise ActionError(ErrorCode.NOT_FOUND, f"it looked everywhere and did not see {person}")


def _survey(body: Body, path: np.ndarray) -> Steps[None]:
    """Drive to a viewpoint with the head sweeping, and turn there, until its view is seen."""
    wanted = body.search.in_view(Pose(*path[-1]))

    def is_seen() -> bool:
        return not (wanted & body.search.unseen).any()

    def sweep_and_check() -> bool:
        ahead = body.reading.time + 2 * TICK
        look(body, _SWEEP * math.sin(math.tau * ahead / _SWEEP_PERIOD), LEVEL_GAZE)
        return is_seen()

    if not (yield from follow_path(body, path, sweep_and_check)):
        return
    look(body, 0.0, LEVEL_GAZE)
    for _ in range(math.ceil(1.1 * math.tau / TURN_RATE / TICK)):
        if is_seen():
            break
        body.commands.turn_rate = TURN_RATE
        yield "looking around"
    body.search.write_off(wanted)


def talk_to_person(body: Body, person: str) -> Steps[None]:
    require_known(body, person)
    require_at(body, person)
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
    yield from body.until(lambda: body.beliefs.facts != facts, 2.0, "waiting")


def require_known(body: Body, person: str) -> None:
    if not body.knows(person):
        raise ActionError(ErrorCode.INVALID_GOAL, f"there is nobody called '{person}'")


def require_at(body: Body, place: str) -> None:
    if not body.beliefs.hold("robot_at", body.name, place):
        raise ActionError(ErrorCode.OUT_OF_REACH, f"it is not standing at {place}")

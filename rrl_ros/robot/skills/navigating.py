"""`move`, with someone else's navigation doing the driving."""

from functools import partial
from typing import Protocol

from rrl_ros.robot.failures import ActionError, ErrorCode, Outcome
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.skills.arm import look, tuck
from rrl_ros.robot.skills.body import Body, Steps
from rrl_ros.robot.skills.driving import LEVEL_GAZE, move, stand_for
from rrl_ros.robot.skills.following import TURN_RATE
from rrl_ros.robot.skills.people import move_or_seek

_NEAR = 0.6
"""Nav2 stops within 0.25 m by default. The arm needs a few centimetres."""


class Navigator(Protocol):
    def start(self, goal: Pose) -> None: ...

    def outcome(self) -> Outcome | None:
        """None while it has the base."""


def move_with(navigator: Navigator, body: Body, place: str) -> Steps[None]:
    return move_or_seek(body, place, partial(_navigate, navigator))


def _navigate(navigator: Navigator, body: Body, place: str) -> Steps[None]:
    """Our own skill drives the last stretch."""
    goal = stand_for(body, place)
    yield from tuck(body)
    look(body, 0.0, LEVEL_GAZE)
    yield from body.be_sure(TURN_RATE)
    if body.reading.pose.distance(goal) > _NEAR:
        navigator.start(goal)
        while (outcome := navigator.outcome()) is None:
            yield "navigating"
            if not body.beliefs.hold("localised", body.name):
                raise ActionError(ErrorCode.NOT_LOCALISED, "it is no longer sure where it is")
        if outcome.code != ErrorCode.NONE:
            raise ActionError(*outcome)
        yield from body.until(lambda: body.reading.pose.distance(goal) <= _NEAR, 2, "settling")
        if (gap := body.reading.pose.distance(goal)) > _NEAR:
            raise ActionError(ErrorCode.NO_PATH, f"navigation ended {gap:.1f} m from {place}")
    yield from move(body, place)

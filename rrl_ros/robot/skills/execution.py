"""Runs one skill at a time, under a deadline."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rrl_ros.robot.failures import ActionError, ErrorCode, Outcome
from rrl_ros.robot.senses import Trajectory
from rrl_ros.robot.skills.body import Body, Steps
from rrl_ros.robot.skills.driving import localise
from rrl_ros.robot.skills.handling import give, pick_up, put_down, take
from rrl_ros.robot.skills.people import find_person, move_or_seek, talk_to_person, wait
from rrl_ros.robot.skills.traction import Traction
from rrl_ros.robot.tiago import REACH, TICK

STALE = 2.5
"""Beliefs this many seconds old mean that perception is down, and the robot holds still."""
_LONGEST_SILENCE = 60.0


class Skill(NamedTuple):
    steps: Callable[..., Steps[None]]
    seconds: float
    crossings: float = 0.0
    """Its default deadline is `seconds`, and the time to drive past every spot this often."""


SKILLS = {
    "localise": Skill(localise, 60),
    "move": Skill(move_or_seek, 120, 1),
    "find_person": Skill(find_person, 300, 2),
    "talk_to_person": Skill(talk_to_person, 30),
    "pick_up": Skill(pick_up, 120),
    "put_down": Skill(put_down, 120),
    "take": Skill(take, 120),
    "give": Skill(give, 120),
    "wait": Skill(wait, 120),
}


def default_timeout(name: str, floor_area: float, speed: float) -> float:
    """A path through every square metre is about as many metres long."""
    return SKILLS[name].seconds + SKILLS[name].crossings * floor_area / speed


class Execution:
    def __init__(
        self, body: Body, name: str, arguments: Sequence[str], timeout: float = 0.0,
        steps: Callable[..., Steps[None]] | None = None,
    ) -> None:  # fmt: skip
        """`steps` stands in for the skill's own."""
        self._body, self._steps = body, (steps or SKILLS[name].steps)(body, *arguments)
        self._timeout = timeout or default_timeout(
            name, body.site.floor.area, body.site.briefing.speed
        )
        self._began = body.reading.time
        self._carried: set[str] = set()
        self._traction = Traction(body.reading)
        self.phase = "starting"

    @property
    def elapsed(self) -> float:
        return self._body.reading.time - self._began

    @property
    def is_blind(self) -> bool:
        return self._body.reading.time - self._body.beliefs.time > STALE

    def tick(self) -> Outcome | None:
        """Fill in the body's commands. The outcome, once there is one."""
        if self.elapsed > self._timeout:
            return self.stop(ErrorCode.TIMED_OUT, f"still {self.phase} after {self._timeout:g} s")
        if self._body.reading.time - self._body.beliefs.time > _LONGEST_SILENCE:
            return self.stop(ErrorCode.SENSORS_SILENT, "perception has gone silent")
        if self.is_blind:
            return None
        if dropped := self._dropped():
            return self.stop(ErrorCode.GRASP_FAILED, f"it dropped {dropped}")
        try:
            self.phase = next(self._steps)
        except StopIteration:
            self._body.traffic.release()
            return Outcome()
        except ActionError as error:
            return self.stop(*error.outcome)
        commands = self._body.commands
        if self._traction.is_lost(self._body.reading, commands.speed, commands.turn_rate):
            return self.stop(ErrorCode.TIMED_OUT, "the base does not move")
        return None

    def _dropped(self) -> str | None:
        beliefs = self._body.beliefs
        before = self._carried
        self._carried = {objects[1] for name, objects in beliefs.facts if name == "holding"}
        return next((item for item in before - self._carried if item in beliefs.fallen()), None)

    def stop(self, code: ErrorCode, message: str) -> Outcome:
        """The base and the arm halt. The gripper keeps what it holds."""
        commands, posture = self._body.commands, self._body.reading.joints[REACH]
        commands.speed = commands.turn_rate = 0.0
        self._body.traffic.release()
        halt = Trajectory(list(range(REACH.stop)), np.array([TICK]), np.array([posture]))
        commands.trajectories.append(halt)
        return Outcome(code, message)

"""An action of Service Robot, as the skills and people take it."""

from typing import NamedTuple

from rrl_ros.rddl.names import NOTHING
from rrl_ros.rddl.syntax import Ground

_PHRASES = {
    "wait": "wait",
    "localise": "work out where it is",
    "move": "move to {0}",
    "find_person": "find {0}",
    "talk_to_person": "ask {0} what they want",
    "pick_up": "pick up {0}",
    "put_down": "put down {0}",
    "take": "take {0} from {1}",
    "give": "give {0} to {1}",
}


class Decision(NamedTuple):
    action: Ground
    value: float = 0.0
    reason: str = ""
    seconds: float = 0.0
    """That it took to choose."""

    @property
    def skill(self) -> str:
        return "wait" if self.action == NOTHING else self.action.name

    @property
    def arguments(self) -> tuple[str, ...]:
        """Without the robot, and without where a move starts."""
        return self.action.objects[2 if self.skill == "move" else 1 :]

    def __str__(self) -> str:
        if self.skill == "move" and self.action.objects[0] == self.action.objects[2]:
            return "move to where it started"
        return _PHRASES[self.skill].format(*self.arguments)

"""What the durations of a service robot's actions are estimated from."""

from collections.abc import Mapping, Sequence

import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.learning.timed.durations import Guess
from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.navigation.distances import Distances
from rrl_ros.robot.perceiving.beliefs import Beliefs
from rrl_ros.robot.site import Site
from rrl_ros.robot.surfaces import tray_surface

_SECONDS = {
    "localise": 4.0, "talk_to_person": 2.5, "pick_up": 14.0, "put_down": 13.0, "take": 16.0,
    "give": 16.0,
}  # fmt: skip
"""As a TIAGo takes them in Gazebo."""
_WITHDRAWING = {"put_down": 5.0, "give": 7.0}
_TURNING_AND_PARKING = 4.0
_SEARCHED_BY_A_METRE = 8.0
"""In square metres."""


def first_guesses(site: Site) -> dict[str, Guess]:
    briefing = site.briefing
    searching = site.floor.area / _SEARCHED_BY_A_METRE / briefing.speed
    return {
        **{
            name: Guess(seconds, spread=0.2)
            for name, seconds in (_SECONDS | briefing.durations).items()
        },
        "move": Guess(_TURNING_AND_PARKING, 1 / briefing.speed, 0.2),
        "find_person": Guess(briefing.durations.get("find_person", searching), spread=1.0),
    }


def withdrawing(site: Site, place: str) -> float:
    """The seconds for which a delivery goes on after the item lies there."""
    return _WITHDRAWING["put_down" if place in site.briefing.tables else "give"]


class Mileage:
    def __init__(self, site: Site) -> None:
        self._briefing, self.distances = site.briefing, Distances(site)

    def follow(self, actions: Sequence[Ground], waypoints: Sequence[str]) -> None:
        """Call with each new problem."""
        self._waypoints, self._size = [*waypoints], len(actions)
        self._moves = np.flatnonzero([each.name == "move" for each in actions])

    def __call__(self, beliefs: Beliefs) -> Floats:
        """The length of each action's path."""
        briefing, metres = self._briefing, np.zeros(self._size)
        is_between = beliefs.hold("robot_at", briefing.robot, briefing.robot)
        own = {briefing.robot: beliefs.pose if is_between else briefing.start}
        metres[self._moves] = self.among(self._waypoints, self.stands(beliefs) | own).ravel()
        return metres

    def stands(self, beliefs: Beliefs) -> dict[str, Pose]:
        stands = {name: table.stand for name, table in self._briefing.tables.items()}
        return stands | {name: tray_surface(pose).stand for name, pose in beliefs.people().items()}

    def among(self, places: Sequence[str], stands: Mapping[str, Pose]) -> Floats:
        """From each to each. Someone not yet found may well be near."""
        known = [number for number, name in enumerate(places) if name in stands]
        measured = self.distances.among({places[each]: stands[places[each]] for each in known})
        lengths = np.full((len(places),) * 2, measured.mean() / 2)
        lengths[np.ix_(known, known)] = measured
        return lengths

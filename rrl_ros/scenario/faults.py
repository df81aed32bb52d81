"""What a scenario makes go wrong, checked against its layout."""

from collections.abc import Callable
from typing import NamedTuple

from rrl_ros.documents import Document
from rrl_ros.errors import InputError
from rrl_ros.robot.geometry import Box, Pose
from rrl_ros.robot.surfaces import person_boxes
from rrl_ros.scenario.placement import Placement
from rrl_ros.scenario.schema import Mishap, ScenarioFile

ANNOUNCEMENT = " s  fault: "
"""In the simulator's log, between the time and what has happened."""


class Fault(NamedTuple):
    kind: str
    subject: str
    at: float = 0.0
    until: float | None = None
    place: str | None = None
    pose: Pose = Pose()
    chance: float | None = None
    after: float = 0.0


def lay_out_faults(
    spec: ScenarioFile, placement: Placement, document: Document
) -> tuple[list[Fault], dict[str, Box]]:
    """The faults in order of time, and the obstacles that they bring."""
    faults, obstacles, people = [], {}, dict(placement.people)

    def walk(each: Mishap) -> Pose:
        assert each.walk
        assert isinstance(each.to, tuple)
        people[each.walk] = placement.moved(people, each.walk, each.to)
        return people[each.walk]

    def put(each: Mishap, check: Callable[[Pose, list[Box]], str | None]) -> Pose:
        pose = each.obstacle.pose if each.obstacle else Pose(*map(float, each.to or ()))
        if cause := check(pose, [box for its in people.values() for box in person_boxes(its)]):
            raise InputError(f"[{pose.x:g}, {pose.y:g}] {cause}")
        return pose

    for number, each in sorted(enumerate(spec.faults), key=lambda pair: pair[1].at):
        subject, place, pose = getattr(each, each.kind), None, Pose()
        try:
            if each.walk:
                pose = walk(each)
            elif each.kidnap:
                pose = put(each, placement.unfit_for_the_robot)
            elif each.obstacle:
                subject, pose = f"obstacle {number + 1}", put(each, placement.occupied)
                obstacles[subject] = Box(pose, *each.size)
            elif isinstance(each.to, str):
                place = each.to
            elif each.move:
                pose = put(each, placement.occupied)
        except InputError as error:
            cause = f"{each.kind}: {error.cause}"
            raise InputError(cause, document.at("faults", number, "to")) from None
        faults.append(
            Fault(each.kind, subject, each.at, each.until, place, pose, each.chance, each.after)
        )
    return faults, obstacles

"""Checks that everything has room, and works out where the robot stands and people face."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from rrl_ros.documents import Document
from rrl_ros.errors import InputError
from rrl_ros.kernels import Flags, Floats
from rrl_ros.robot.arm.planning import TUCKED, Workspace
from rrl_ros.robot.geometry import Box, Pose
from rrl_ros.robot.navigation.floor import Floor
from rrl_ros.robot.navigation.paths import COMFORTABLE, NARROWEST, STANDING_ROOM, reachable
from rrl_ros.robot.surfaces import (
    STAND_DISTANCES,
    Surface,
    person_boxes,
    stands_around,
    stands_before,
    tray_surface,
)
from rrl_ros.robot.tiago import BASE_RADIUS
from rrl_ros.scenario.overlaps import conflict_with_map, core
from rrl_ros.scenario.schema import Placed, ScenarioFile

_FACINGS = np.linspace(-math.pi, math.pi, 24, endpoint=False).tolist()
_TRIES = 12
_PARKING_ERRORS = (Pose(-0.03, 0.015), Pose(0.0, -0.015))
_OWN_PATCH = 1.5
"""Square metres that a person takes from the robot just by standing there."""
_NOUNS = {"tables": "table", "furniture": "furniture", "people": "person", "robots": "robot"}


class Workplace(NamedTuple):
    surface: Surface
    slots: Floats
    """As many as the scenario needs, all within the arm's reach."""


@dataclass(frozen=True)
class _Layout:
    """The floor, with the things placed so far."""

    floor: Floor
    starts: list[Pose]
    things: list[tuple[str, Box]]
    clearance: Floats

    def adding(self, name: str, *boxes: Box) -> "_Layout":
        things = self.things + [(name, box) for box in boxes]
        return _Layout(self.floor, self.starts, things, self.floor.clearance(boxes, self.clearance))

    @cached_property
    def driveable(self) -> Flags:
        found = np.zeros(self.clearance.shape, np.bool_)
        for start in self.starts:
            if not found[tuple(self.floor.nearest_cells(start[:2]))]:
                found |= reachable(self.floor, self.clearance, start[:2])
        return found

    def room_at(self, pose: Pose) -> float:
        return float(self.floor.sample(self.clearance, pose[:2]))

    def standable(self, surfaces: list[Surface]) -> list[Surface]:
        return [
            each
            for each in surfaces
            if self.room_at(each.stand) >= STANDING_ROOM
            and self.driveable[tuple(self.floor.nearest_cells(each.stand[:2]))]
        ]

    def slots_in_reach(self, surface: Surface, wanted: int) -> list[Floats]:
        boxes = [box for _, box in self.things]
        stands = [surface.stand.then(error) for error in _PARKING_ERRORS]
        spaces = [(Workspace(self.floor, boxes, each), each.inverse()) for each in stands]
        found = (
            slot
            for slot in surface.slots()
            if all(space.reach(TUCKED, local.carry(slot), 0.0) for space, local in spaces)
        )
        return [*islice(found, wanted)]

    def conflict(self, box: Box) -> str | None:
        if cause := conflict_with_map(self.floor, box):
            return cause
        points = core(box).outline(max(0.02, math.sqrt(box.length * box.width) / 100))
        near = (each for each in self.things if each[1].is_within(box.radius, box.pose))
        under = (name for name, other in near if (other.distance(points) < 0).any())
        return next((f"overlaps '{name}'" for name in under), None)


class Placement:
    def __init__(
        self, spec: ScenarioFile, floor: Floor, document: Document, demand: dict[str, int]
    ) -> None:
        """`demand` is the most items that each table and person may hold at once."""
        self._spec, self._document, self._demand = spec, document, demand
        starts = [robot.pose for robot in spec.robots.values()]
        self._layout = _Layout(floor, starts, [], floor.bare_clearance)
        self.people: dict[str, Pose] = {}
        self.workplaces: dict[str, Workplace] = {}
        for section in ("furniture", "tables"):
            for name, thing in getattr(spec, section).items():
                self._require_room(section, name, thing.box)
                self._layout = self._layout.adding(name, thing.box)
        for name, robot in spec.robots.items():
            self._place_robot(name, robot.pose)
        self._without_people = self._layout
        for name in spec.people:
            self._place_person(name)
        for name, table in spec.tables.items():
            self._choose("tables", name, sorted(stands_around(table.box), key=self._discomfort))
        for name, pose in self.people.items():
            self._choose("people", name, stands_before(pose))

    def moved(self, people: dict[str, Pose], name: str, at: tuple[float, ...]) -> Pose:
        """Where one of `people` stands at `at`. They must leave everything within reach."""
        spots = {each: Placed.model_validate([*its]) for each, its in (people | {name: at}).items()}
        spec = self._spec.model_copy(update={"people": spots})
        after = Placement(spec, self._layout.floor, self._document, self._demand)
        for table in spec.tables:
            if not after._layout.standable([self.workplaces[table].surface]):
                raise InputError(f"person '{name}' would keep the robot from '{table}'")
        return after.people[name]

    def occupied(self, pose: Pose, people: list[Box]) -> str | None:
        return self._without_people.adding("a person", *people).conflict(Box(pose, 0.1, 0.1, 1))

    def unfit_for_the_robot(self, pose: Pose, people: list[Box]) -> str | None:
        layout = self._without_people.adding("a person", *people)
        if layout.standable([Surface(Box(pose, 0, 0, 0), pose)]):
            return None
        return self.occupied(pose, people) or "is too tight for the base, or cut off from the start"

    def _refusal(self, section: str, name: str, cause: str) -> InputError:
        return InputError(f"{_NOUNS[section]} '{name}' {cause}", self._document.at(section, name))

    def _unreachable(self, section: str, name: str, options: list[Surface]) -> InputError:
        cause = f"no path {2 * NARROWEST:.2f} m wide leads to a place to stand in front"
        floor, things = self._layout.floor, self._layout.things
        known = replace(floor, free=~floor.walls)
        if _Layout(
            known, self._layout.starts, things, known.clearance(box for _, box in things)
        ).standable(options):
            cause = "cells that the map marks as unknown are in the way"
        elif self._without_people.standable(options):
            for person, pose in self.people.items():
                blocked = self._without_people.adding(person, *person_boxes(pose))
                if not blocked.standable(options):
                    cause = f"'{person}' is in the way, and leaves the robot no gap to pass"
        return self._refusal(section, name, f"cannot be reached: {cause}")

    def _require_room(self, section: str, name: str, box: Box) -> None:
        if cause := self._layout.conflict(box):
            raise self._refusal(section, name, cause)

    def _place_robot(self, name: str, pose: Pose) -> None:
        self._require_room("robots", name, Box(pose, 0.1, 0.1, 1))
        if (room := self._layout.room_at(pose)) < BASE_RADIUS + 0.01:
            near = (
                each for each, box in self._layout.things if box.distance(pose[:2]) < room + 0.01
            )
            what = next((f"'{each}'" for each in near), "a wall")
            raise self._refusal("robots", name, f"is too close to {what} for a base 0.55 m wide")
        for other, its in self._spec.robots.items():
            if other != name and pose.distance(its.pose) < 2 * BASE_RADIUS + 0.05:
                raise self._refusal("robots", name, f"is too close to '{other}'")

    def _facings(self, name: str) -> list[Pose]:
        """Those that fit, with the most room in front first. The file may have chosen one."""
        layout, at = self._layout, self._spec.people[name].at
        poses = [Pose(*at)] if len(at) == 3 else [Pose(at[0], at[1], yaw) for yaw in _FACINGS]
        self._require_room("people", name, Box(poses[0], 0.24, 0.24, 1))
        robots = [(robot, Box(its.pose, 0.7, 0.7, 1)) for robot, its in self._spec.robots.items()]
        layout = replace(layout, things=layout.things + robots)
        causes = [
            next(filter(None, map(layout.conflict, person_boxes(each))), None) for each in poses
        ]
        if all(causes):
            raise self._refusal("people", name, f"has no room to hold a tray: it {causes[0]}")
        others = [each.pose for other, each in self._spec.people.items() if other != name]

        def preference(pose: Pose) -> tuple[float, float]:
            stand = tray_surface(pose).stand
            gaps = (stand.distance(other) - 0.2 for other in others)
            room = min(self._layout.room_at(stand), 2 * COMFORTABLE, *gaps)
            return -round(room, 1), abs(pose.bearing(*layout.starts[0][:2]))

        return sorted(
            (pose for pose, cause in zip(poses, causes, strict=True) if not cause), key=preference
        )

    def _place_person(self, name: str) -> None:
        """The first facing that can be served and blocks no doorway, or else the least bad."""
        facings, wanted = self._facings(name), self._demand.get(name, 0)
        area, options = self._layout.driveable.sum(), []
        for pose in facings:
            layout = self._layout.adding(name, *person_boxes(pose))
            if stands := layout.standable(stands_before(pose)):
                cut_off = sum(not layout.standable(stands_before(p)) for p in self.people.values())
                is_short = len(layout.slots_in_reach(stands[0], wanted)) < wanted
                lost = (area - layout.driveable.sum()) * layout.floor.resolution**2
                options.append(((cut_off, is_short, lost), pose, layout))
                if options[-1][0] < (0, False, _OWN_PATCH) or len(options) == _TRIES:
                    break
        if not options:
            raise self._unreachable(
                "people", name, [s for pose in facings for s in stands_before(pose)]
            )
        _, self.people[name], self._layout = min(options, key=lambda option: option[0])

    def _discomfort(self, surface: Surface) -> tuple[float, float]:
        """Room comes first, then standing opposite the middle."""
        room = min(self._layout.room_at(surface.stand), STAND_DISTANCES[0] - 0.03)
        return -round(room, 2), surface.stand.distance(surface.box.pose)

    def _choose(self, section: str, name: str, options: list[Surface]) -> None:
        if not (standable := self._layout.standable(options)):
            raise self._unreachable(section, name, options)
        wanted, most = self._demand.get(name, 0), 0
        for surface in standable[:_TRIES]:
            if len(slots := self._layout.slots_in_reach(surface, wanted)) == wanted:
                self.workplaces[name] = Workplace(surface, np.array(slots))
                return
            most = max(most, len(slots))
        why = "too high, too small, or too hemmed in" if section == "tables" else "too hemmed in"
        cause = f"may have to hold {wanted} items, but the arm can reach only {most} spots there"
        raise self._refusal(section, name, cause if most else f"is out of the arm's reach: {why}")

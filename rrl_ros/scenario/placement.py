"""Checks that everything has room, and works out where the robot stands and people face."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rrl_ros.documents import Document
from rrl_ros.errors import InputError
from rrl_ros.kernels import Flags, Floats
from rrl_ros.robot.arm_planning import TUCKED, Workspace
from rrl_ros.robot.floor import Floor
from rrl_ros.robot.geometry import Box, Pose
from rrl_ros.robot.paths import COMFORTABLE, NARROWEST, reachable
from rrl_ros.robot.surfaces import STAND_DISTANCES, Surface, person_boxes, tray_surface
from rrl_ros.robot.tiago import BASE_RADIUS
from rrl_ros.scenario.schema import ScenarioFile

_TOUCHING = 0.04
"""Things may overlap this much: a map is no more exact."""
_STANDING_ROOM = NARROWEST + 0.03
_FACINGS = np.linspace(-math.pi, math.pi, 24, endpoint=False).tolist()
_TRIES = 12
_NOUNS = {"tables": "table", "furniture": "furniture", "people": "person", "robots": "robot"}


class Workplace(NamedTuple):
    surface: Surface
    slots: Floats
    """Those that the arm can reach: as many as the scenario needs, if there are that many."""


class Placement:
    def __init__(
        self, spec: ScenarioFile, floor: Floor, document: Document, demand: dict[str, int]
    ) -> None:
        """`demand` is the most items that each table and person may hold at once."""
        self._spec, self._floor, self._document, self._demand = spec, floor, document, demand
        self._boxes: list[tuple[str, Box]] = []
        self.people: dict[str, Pose] = {}
        self.workplaces: dict[str, Workplace] = {}
        for section in ("furniture", "tables"):
            for name, thing in getattr(spec, section).items():
                self._require_room(section, name, thing.box)
                self._boxes.append((name, thing.box))
        self._clearance = floor.clearance(box for _, box in self._boxes)
        for name, robot in spec.robots.items():
            self._require_room("robots", name, Box(robot.pose, 2 * _TOUCHING, 2 * _TOUCHING, 1))
            if floor.sample(self._clearance, robot.at[:2]) < BASE_RADIUS + 0.01:
                cause = f"is too close to {self._nearest(robot.pose)} for a base 0.55 m wide"
                raise self._refusal("robots", name, cause)
        for name in spec.people:
            self._place_person(name)
        self._driveable = self._reachable(self._clearance)
        for name, table in spec.tables.items():
            self._choose("tables", name, sorted(_stands_around(table.box), key=self._discomfort))
        for name, pose in self.people.items():
            trays = [tray_surface(pose, distance) for distance in STAND_DISTANCES]
            self._choose("people", name, trays)

    def _refusal(self, section: str, name: str, cause: str) -> InputError:
        return InputError(f"{_NOUNS[section]} '{name}' {cause}", self._document.at(section, name))

    def _require_room(self, section: str, name: str, box: Box) -> None:
        if cause := self._conflict(box):
            raise self._refusal(section, name, cause)

    def _conflict(self, box: Box) -> str | None:
        core = box.grown(-min(_TOUCHING, box.length / 2, box.width / 2))
        points = core.outline(
            max(self._floor.resolution / 2, math.sqrt(box.length * box.width) / 300)
        )
        cells = self._floor.cells(points)
        if (cells < -0.5).any() or (cells > np.array(self._floor.walls.shape) - 0.5).any():
            return "is off the map"
        under = tuple(self._floor.nearest_cells(points).T)
        if self._floor.walls[under].any():
            return "is inside a wall, or an obstacle on the map"
        if not self._floor.free[under].all():
            return "is in space that the map marks as unknown"
        return next(
            (
                f"overlaps '{name}'"
                for name, other in self._boxes
                if (other.distance(points) < 0).any()
            ),
            None,
        )

    def _nearest(self, pose: Pose) -> str:
        near = (name for name, box in self._boxes if box.distance(pose[:2]) < BASE_RADIUS + 0.02)
        return f"'{name}'" if (name := next(near, None)) else "a wall"

    def _reachable(self, clearance: Floats) -> Flags:
        starts = (robot.at[:2] for robot in self._spec.robots.values())
        return np.logical_or.reduce([reachable(self._floor, clearance, start) for start in starts])

    def _can_stand(self, stand: Pose, clearance: Floats, driveable: Flags) -> bool:
        has_room = self._floor.sample(clearance, stand[:2]) >= _STANDING_ROOM
        return bool(has_room and driveable[tuple(self._floor.nearest_cells(stand[:2]))])

    def _discomfort(self, surface: Surface) -> tuple[float, float]:
        """Room comes first, then standing opposite the middle."""
        room = min(
            float(self._floor.sample(self._clearance, surface.stand[:2])), STAND_DISTANCES[0] - 0.03
        )
        return -round(room, 2), surface.stand.distance(surface.box.pose)

    def _place_person(self, name: str) -> None:
        """Unless the file says which way they face, it is the way with the most room."""
        at = self._spec.people[name].at
        poses = [Pose(*at)] if len(at) == 3 else [Pose(at[0], at[1], yaw) for yaw in _FACINGS]
        self._require_room("people", name, Box(poses[0], 0.24, 0.24, 1))
        others = [
            Box(each.pose, 0.4, 0.4, 1)
            for other, each in self._spec.people.items()
            if other != name
        ]
        robots = [robot.at[:2] for robot in self._spec.robots.values()]

        def room(pose: Pose) -> float:
            stand = tray_surface(pose).stand[:2]
            return min(
                float(self._floor.sample(self._clearance, stand)),
                *(float(box.distance(stand)) for box in others),
                2 * COMFORTABLE,
            )

        fitting = [pose for pose in poses if not any(map(self._conflict, person_boxes(pose)))]
        if not fitting:
            causes = filter(None, map(self._conflict, person_boxes(poses[0])))
            raise self._refusal(
                "people", name, f"has no room to stand and hold a tray: it {next(causes)}"
            )
        fitting = [
            pose
            for pose in fitting
            if all(box.distance(robots).min() > NARROWEST for box in person_boxes(pose))
        ]
        if not fitting:
            raise self._refusal("people", name, "stands where a robot starts")
        best: tuple[float, Pose, Floats] | None = None
        area = self._reachable(self._clearance).sum()
        for pose in sorted(
            fitting,
            key=lambda each: (
                -round(room(each), 1),
                each.distance(Pose(*robots[0])) + abs(each.bearing(*robots[0])),
            ),
        )[:_TRIES]:
            clearance = self._floor.clearance(person_boxes(pose), self._clearance)
            driveable = self._reachable(clearance)
            if all(
                any(
                    self._can_stand(tray_surface(each, d).stand, clearance, driveable)
                    for d in STAND_DISTANCES
                )
                for each in (*self.people.values(), pose)
            ):
                lost = (area - driveable.sum()) * self._floor.resolution**2
                best = min(
                    best or (lost, pose, clearance),
                    (lost, pose, clearance),
                    key=lambda each: each[0],
                )
                if lost < 1.5:  # no more than they stand on, so they block no doorway
                    break
        if best is None:
            raise self._refusal("people", name, _UNREACHABLE)
        _, self.people[name], self._clearance = best
        self._boxes += [(name, box) for box in person_boxes(self.people[name])]

    def _choose(self, section: str, name: str, options: list[Surface]) -> None:
        standable = [
            each
            for each in options
            if self._can_stand(each.stand, self._clearance, self._driveable)
        ]
        if not standable:
            raise self._refusal(section, name, _UNREACHABLE)
        wanted, most = self._demand.get(name, 0), 0
        for surface in standable[:_TRIES]:
            slots = (
                [
                    slot
                    for slot, _ in zip(self._slots_in_reach(surface), range(wanted), strict=False)
                ]
                if wanted
                else []
            )
            if len(slots) == wanted:
                self.workplaces[name] = Workplace(surface, np.array(slots))
                return
            most = max(most, len(slots))
        raise self._refusal(
            section, name,
            f"may have to hold {wanted} items, but the arm can reach only {most} spots there"
            if most else "is out of the arm's reach: too high, too small, or too hemmed in",
        )  # fmt: skip

    def _slots_in_reach(self, surface: Surface) -> Iterator[Floats]:
        space = Workspace(self._floor, [box for _, box in self._boxes], surface.stand)
        for slot in surface.slots():
            if space.reach(TUCKED, surface.stand.inverse().carry(slot), 0.0):
                yield slot


_UNREACHABLE = (
    f"cannot be reached: no path {2 * NARROWEST:.2f} m wide leads to a place to stand in front"
)


def _stands_around(box: Box) -> Iterator[Surface]:
    for quarter in range(4):
        depth, span = (box.width, box.length) if quarter % 2 else (box.length, box.width)
        side = box.pose.then(Pose(yaw=quarter * math.pi / 2))
        steps = int(max(span / 2 - 0.1, 0) / 0.1)
        for distance in STAND_DISTANCES:
            for along in range(-steps, steps + 1):
                yield Surface(box, side.then(Pose(depth / 2 + distance, 0.1 * along, math.pi)))

"""Follows people and items from one reading to the next."""

import math
from dataclasses import dataclass, field

import numpy as np

from rrl_ros.robot.arm.kinematics import grasp_frame, in_frame
from rrl_ros.robot.arm.planning import is_unfolded
from rrl_ros.robot.geometry import Pose, Sort, Thing
from rrl_ros.robot.perceiving.evidence import Absences, Sightings, Steady
from rrl_ros.robot.perceiving.whereabouts import FLOOR, Whereabouts
from rrl_ros.robot.senses import Reading, Request
from rrl_ros.robot.site import Briefing
from rrl_ros.robot.surfaces import STAND_DISTANCES, Surface, tray_surface
from rrl_ros.robot.tiago import ITEM_SIZE, REACH

ITEM_PATIENCE, _PERSON_PATIENCE = 3.0, 1.0
"""Seconds of looking in vain, after which one is no longer believed to be there."""
_CLOSE_ENOUGH_TO_PLACE = 1.5
"""Further off, the error of the pose estimate could put an item on the wrong surface."""
_PERSON_RADIUS = 0.5
_UNKNOWN_DISTANCE = 1e6


@dataclass
class Memory:
    """What cannot be read off the sensors again. It outlives a restart of the node."""

    items: Whereabouts
    seen: dict[str, Thing] = field(default_factory=dict)
    met: set[str] = field(default_factory=set)
    called: set[str] = field(default_factory=set)
    served: set[Request] = field(default_factory=set)


class Tracker:
    def __init__(self, briefing: Briefing, memory: Memory) -> None:
        self._briefing, self._memory = briefing, memory
        self._seen, self._items = memory.seen, memory.items
        self._sightings, self._grips = Sightings(memory.seen), Steady[bool]()
        self._missing_people, self._missing_items = Absences(), Absences()
        self.surfaces = dict(briefing.tables)
        """The tables, and the trays of the people whose places are known."""
        for thing in memory.seen.values():
            self._note_tray(thing)

    @property
    def held(self) -> str | None:
        return next(iter(self._items.at(self._briefing.robot)), None)

    def update(self, reading: Reading, here: str) -> None:
        """`here` is the place at which the robot stands."""
        if reading.localised:
            self._see(reading)
            self._miss_person(reading, here)
            if reading.sight:
                self._miss_items(reading, here)
        self._feel(reading)

    def look_elsewhere(self, item: str, reading: Reading) -> None:
        """Nearest first: to where it was glimpsed from afar, or else to the robot."""
        origin = self._seen[item].pose if item in self._seen else reading.pose
        distances = {name: origin.distance(each.stand) for name, each in self.surfaces.items()}
        people = sorted({*self._briefing.people, *self._memory.met, *self._memory.called})
        self._items.look_elsewhere(
            item,
            [*self._briefing.tables, *people],
            lambda place: distances.get(place, _UNKNOWN_DISTANCE),
            reading.time,
        )

    def hear_of(self, person: Thing) -> None:
        self._seen[person.name] = person
        self._note_tray(person)

    def _note_tray(self, thing: Thing) -> None:
        if thing.sort == Sort.PERSON:
            self._memory.met.add(thing.name)
            self.surfaces[thing.name] = tray_surface(thing.pose, STAND_DISTANCES[1])

    def _see(self, reading: Reading) -> None:
        for local in reading.things:
            if local.sort == Sort.ITEM:
                if local.name not in self._briefing.items or local.name == self.held:
                    continue
            elif local.sort != Sort.PERSON:
                continue
            reach = local.pose.distance(Pose())
            if self._sightings.add(local.carried(reading.pose), reach, reading.time):
                self._note_tray(thing := self._seen[local.name])
                if thing.sort == Sort.ITEM and reach < _CLOSE_ENOUGH_TO_PLACE:
                    self._place(thing, reading.time)

    def _place(self, item: Thing, time: float) -> None:
        under = {
            name: float(surface.box.distance(item.position[:2]))
            for name, surface in self.surfaces.items()
            if surface.holds(item.position, tolerance=0.1)
        }
        if under or item.is_on_the_floor:
            self._items.find(item.name, min(under, key=under.__getitem__, default=FLOOR), time)

    def _miss_person(self, reading: Reading, here: str) -> None:
        """From their stand, the laser meets a person even while the camera looks elsewhere."""
        missed = set()
        if (person := self._seen.get(here)) and all(each.name != here for each in reading.things):
            x, y, _ = reading.pose.inverse().then(person.pose)
            if (
                x > abs(y)
                and not (np.hypot(*(reading.obstacles - (x, y)).T) < _PERSON_RADIUS).any()
            ):
                missed.add(here)
        self._missing_people.update(reading.time, missed, missed)
        for name in self._missing_people.longer_than(_PERSON_PATIENCE):
            for each in (name, *self._items.at(name)):
                self._seen.pop(each, None)
            del self.surfaces[name]

    def _miss_items(self, reading: Reading, here: str) -> None:
        expected = self._items.at(here) - {each.name for each in reading.things}
        surface = self.surfaces.get(here)
        if not surface or self._missing_people.seconds:
            expected = set()
        is_looking = bool(expected and surface and _is_looking_at(reading, surface))
        self._missing_items.update(reading.time, expected, expected if is_looking else set())
        for item in self._missing_items.longer_than(ITEM_PATIENCE):
            last = self._seen.get(item)
            if last and self.surfaces[here].holds(last.position, tolerance=0.3):
                del self._seen[item]
            self.look_elsewhere(item, reading)

    def _feel(self, reading: Reading) -> None:
        """Fingers that rest an item's width apart hold the item last seen there."""
        held = self.held
        if self._grips.update(reading.fingers_span_an_item, reading.time) == bool(held):
            return
        if not (reading.localised or is_unfolded(reading.joints[REACH])):
            return  # where it fell can be told once the robot has found its bearings, on the spot
        x, y, z = reading.pose.carry(grasp_frame(reading.joints[REACH])[:3, 3]).tolist()
        if held:
            self._let_go(Thing(Sort.ITEM, held, Pose(x, y, reading.pose.yaw), z), reading.time)
            return
        distances = {
            name: math.dist(thing.position, (x, y, z))
            for name, thing in self._seen.items()
            if thing.sort == Sort.ITEM
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        if nearest and distances[nearest] < 2 * ITEM_SIZE:
            self._items.find(nearest, self._briefing.robot, reading.time)
            del self._seen[nearest]

    def _let_go(self, item: Thing, time: float) -> None:
        """It falls on what is below it. That is no tray if its bearer cannot be sensed."""
        gone = self._missing_people.longer_than(0.15)
        below = {
            name: box.height
            for name, (box, _) in self.surfaces.items()
            if name not in gone and box.height < item.z and box.distance(item.position[:2]) < 0.04
        }
        place = max(below, key=below.__getitem__, default=FLOOR)
        self._items.find(item.name, place, time)
        self._seen[item.name] = item._replace(z=below.get(place, 0.0) + ITEM_SIZE / 2)


def _is_looking_at(reading: Reading, surface: Surface) -> bool:
    """With the arm out of the way."""
    middle = reading.pose.inverse().carry(surface.slots().mean(axis=0))
    return not is_unfolded(reading.joints[REACH]) and in_frame(reading.joints, middle, share=0.5)

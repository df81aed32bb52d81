"""Turns sensor readings into facts."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.geometry import Pose, Sort, Thing, wrap
from rrl_ros.robot.kinematics import grasp_frame
from rrl_ros.robot.senses import Reading, Request, Requests
from rrl_ros.robot.site import Briefing
from rrl_ros.robot.surfaces import STAND_DISTANCES, Surface, tray_surface
from rrl_ros.robot.tiago import FINGERS, ITEM_SIZE, REACH

_CLOSE_ENOUGH_TO_PLACE = 1.5
"""Further off, the error of the pose estimate could put an item on the wrong surface."""
_NAMES_A_PERSON = {
    "person_at": 0, "need_assistance": 0, "needed_assistance": 0,
    "object_with": 1, "goal_object_with": 1,
}  # fmt: skip
"""Which of a fact's objects is a person."""


class Beliefs(NamedTuple):
    time: float = 0.0
    facts: frozenset[Ground] = frozenset()
    things: tuple[Thing, ...] = ()
    open_requests: tuple[Request, ...] = ()
    served: tuple[Request, ...] = ()
    """Those that are still among the orders."""
    lost: tuple[tuple[str, str], ...] = ()
    """Each item that it has stopped looking for, and why."""
    pose: Pose = Pose()
    """Where the robot is estimated to be."""

    def hold(self, predicate: str, *objects: str) -> bool:
        return Ground(predicate, objects) in self.facts

    def people(self) -> dict[str, Pose]:
        return {thing.name: thing.pose for thing in self.things if thing.sort == Sort.PERSON}

    def known_people(self) -> frozenset[str]:
        """Whoever is in sight or was, has called, has an item, or is to get one."""
        return frozenset(
            objects[_NAMES_A_PERSON[name]]
            for name, objects in self.facts
            if name in _NAMES_A_PERSON
        )


@dataclass
class Memory:
    """What cannot be read off the sensors again. It outlives a restart of the node."""

    whereabouts: dict[str, str]
    """The table, person or robot that has each item."""
    seen: dict[str, Thing] = field(default_factory=dict)
    called: set[str] = field(default_factory=set)
    served: set[Request] = field(default_factory=set)


class Perception:
    def __init__(self, briefing: Briefing, memory: Memory | None = None) -> None:
        self._briefing = briefing
        self.memory = memory or Memory(dict(briefing.items))
        self._finger_gap = 0.0

    def update(self, reading: Reading, requests: Requests) -> Beliefs:
        if reading.localised:
            self._see(reading)
        self._feel(reading)
        self.memory.called.update(requests.callers)
        latest, waiting = self._review(requests)
        facts = {
            *self._about_the_robot(reading),
            *self._about_people(requests),
            *self._about_items(latest),
        }
        seen, served = self.memory.seen.values(), self.memory.served
        done = tuple(each for each in requests.known if each in served)
        return Beliefs(
            reading.time, frozenset(facts), tuple(seen), waiting, done, pose=reading.pose
        )

    def _people(self) -> dict[str, Pose]:
        return Beliefs(things=tuple(self.memory.seen.values())).people()

    def _surfaces(self) -> dict[str, Surface]:
        trays = {
            name: tray_surface(pose, STAND_DISTANCES[1]) for name, pose in self._people().items()
        }
        return self._briefing.tables | trays

    def _see(self, reading: Reading) -> None:
        for local in reading.things:
            if (
                local.sort == Sort.OBSTACLE
                or self.memory.whereabouts.get(local.name) == self._briefing.robot
            ):
                continue
            thing, before = local.carried(reading.pose), self.memory.seen.get(local.name)
            if before and thing.sort == Sort.PERSON:  # average the noise away
                shift = before.pose.inverse().then(thing.pose)
                thing = thing._replace(pose=before.pose.then(Pose(*(0.2 * each for each in shift))))
            self.memory.seen[thing.name] = thing
            if thing.sort == Sort.ITEM and local.pose.distance(Pose()) < _CLOSE_ENOUGH_TO_PLACE:
                self._place(thing)

    def _place(self, item: Thing) -> bool:
        under = {
            name: float(surface.box.distance(item.position[:2]))
            for name, surface in self._surfaces().items()
            if surface.holds(item.position, tolerance=0.1)
        }
        if under:
            self.memory.whereabouts[item.name] = min(under, key=under.__getitem__)
        return bool(under)

    def _feel(self, reading: Reading) -> None:
        """Fingers that come to rest an item's width apart hold the item last seen there."""
        gap, before = float(reading.joints[FINGERS].sum()), self._finger_gap
        self._finger_gap, held = gap, self._held()
        grips = reading.fingers_span_an_item
        if grips == bool(held) or (grips and abs(gap - before) > 1e-3):
            return
        x, y, z = reading.pose.carry(grasp_frame(reading.joints[REACH])[:3, 3])
        if held:
            self.memory.seen[held] = item = Thing(Sort.ITEM, held, Pose(x, y, reading.pose.yaw), z)
            if not self._place(item):
                del self.memory.whereabouts[held]
            return
        distances = {
            name: float(np.linalg.norm(np.subtract(thing.position, (x, y, z))))
            for name, thing in self.memory.seen.items()
            if thing.sort == Sort.ITEM
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        if nearest and distances[nearest] < 2 * ITEM_SIZE:
            self.memory.whereabouts[nearest] = self._briefing.robot
            del self.memory.seen[nearest]

    def _held(self) -> str | None:
        robot = self._briefing.robot
        return next((item for item, at in self.memory.whereabouts.items() if at == robot), None)

    def _review(self, requests: Requests) -> tuple[dict[str, Request], tuple[Request, ...]]:
        """Each item's first open request or else its last, and all the open ones."""
        latest: dict[str, Request] = {}
        served = self.memory.served
        served.intersection_update(requests.known)
        for request in requests.known:
            if request.item not in latest or latest[request.item] in served:
                latest[request.item] = request
                if self.memory.whereabouts.get(request.item) == request.to:
                    served.add(request)
        return latest, tuple(each for each in requests.known if each not in served)

    def _about_the_robot(self, reading: Reading) -> list[Ground]:
        robot, pose = self._briefing.robot, reading.pose
        offsets = {
            name: pose.distance(surface.stand) + 0.5 * abs(wrap(pose.yaw - surface.stand.yaw))
            for name, surface in self._surfaces().items()
        } | {robot: 0.25}
        facts = [Ground("robot_at", (robot, min(offsets, key=offsets.__getitem__)))]
        if reading.localised:
            facts.append(Ground("localised", (robot,)))
        held = self._held()
        return [*facts, Ground("holding", (robot, held)) if held else Ground("emptyhand", (robot,))]

    def _about_people(self, requests: Requests) -> list[Ground]:
        return [
            *(Ground("person_at", (name, name)) for name in self._people()),
            *(Ground("need_assistance", (name,)) for name in requests.callers),
            *(
                Ground("needed_assistance", (name,))
                for name in self.memory.called - {*requests.callers}
            ),
        ]

    def _about_items(self, latest: dict[str, Request]) -> list[Ground]:
        def located(prefix: str, item: str, place: str) -> Ground:
            relation = "object_at" if place in self._briefing.tables else "object_with"
            return Ground(prefix + relation, (item, place))

        whereabouts = self.memory.whereabouts.items()
        facts = [located("", item, at) for item, at in whereabouts if at != self._briefing.robot]
        for item, request in latest.items():
            facts.append(located("goal_", item, request.to))
            if request in self.memory.served:
                facts += [Ground("goal_attempted", (item,)), Ground("reward_received", (item,))]
        return facts

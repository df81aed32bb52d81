"""Makes a scenario's faults happen, each at its time or as soon after as it can."""

import logging
import math
from collections.abc import Callable

import numpy as np

from rrl_ros.robot.arm.planning import is_unfolded
from rrl_ros.robot.geometry import Box, Pose, Sort, Thing
from rrl_ros.robot.surfaces import person_boxes, tray_surface
from rrl_ros.robot.tiago import BASE_RADIUS, ITEM_SIZE, REACH
from rrl_ros.scenario.faults import ANNOUNCEMENT, Fault
from rrl_ros.scenario.scenario import Scenario
from rrl_ros.scenario.snapshot import Snapshot

_BERTH = 1.0
"""Nothing appears closer than this to the middle of the robot, which needs room to brake."""
_LEFT_ALONE = 5.0
"""Seconds after the robot lets go of an item in which nobody moves it."""
_BOUNCE = BASE_RADIUS + 0.12
_BOUNCES = (-math.pi / 2, math.pi / 2, math.pi, 0.0)
_OFF_THE_MAP = Pose(-50, -50)


class Saboteur:
    def __init__(self, scenario: Scenario, place: Callable[[Thing], None], seed: int) -> None:
        self._scenario, self._place = scenario, place
        self._random = np.random.default_rng((seed, 1))
        self._misses = [each for each in scenario.truth.faults if each.kind == "miss"]
        self._pending = [each for each in scenario.truth.faults if each.kind != "miss"]
        self._lasting: list[Fault] = []
        self._others: dict[tuple[Sort, str], Thing] = {}
        self._gripped_at = 0.0
        self._held_at: dict[str, float] = {}
        self.slipping: str | None = None
        """An item that the gripper is losing."""

    @property
    def others(self) -> tuple[Thing, ...]:
        return tuple(self._others.values())

    def suffering(self, kind: str) -> set[str]:
        """The subjects of the faults of a kind that last now."""
        return {each.subject for each in self._lasting if each.kind == kind}

    def spoils_grasp(self, item: str, time: float) -> bool:
        """Asked once for each grasp that would hold."""
        for fault in self._misses:
            is_due = fault.at <= time < (fault.until or math.inf)
            if is_due and (fault.chance is None or self._random.random() < fault.chance):
                if fault.chance is None:
                    self._misses.remove(fault)
                _announce(time, f"miss {item}")
                return True
        return False

    def act(self, now: Snapshot) -> None:
        """One fault a tick, so that each finds the world as the last has left it."""
        if now.held:
            self._held_at[now.held] = now.time
        else:
            self._gripped_at = now.time
            if self.slipping:
                self._bounce(self.slipping, now)
                self.slipping = None
                return
        for fault in [each for each in self._lasting if now.time >= (each.until or math.inf)]:
            self._lasting.remove(fault)
            if thing := self._others.pop((Sort.OBSTACLE, fault.subject), None):
                self._place(
                    thing._replace(pose=self._scenario.site.floor.origin.then(_OFF_THE_MAP))
                )
            whose = f" {fault.subject}" * (fault.kind in ("kill", "stall"))
            _announce(now.time, f"end of {fault.kind}{whose}")
        for fault in self._pending:
            if fault.at > now.time:
                return
            if now.time < (fault.until or math.inf) and self._strike(fault, now):
                self._pending.remove(fault)
                to = f" to {fault.place or f'[{fault.pose.x:g}, {fault.pose.y:g}]'}"
                what = (
                    fault.subject if fault.kind == "obstacle" else f"{fault.kind} {fault.subject}"
                )
                _announce(now.time, what + to * (fault.kind in ("move", "walk", "kidnap")))
                return

    def _strike(self, fault: Fault, now: Snapshot) -> bool:
        """False if it cannot happen yet. A `kill` is left to the supervisor, who reads the log."""
        match fault.kind:
            case "drop":
                if now.held != fault.subject or now.time - self._gripped_at < fault.after:
                    return False
                self.slipping = now.held
            case "move":
                return self._move(fault, now)
            case "walk":
                return self._walk(fault, now)
            case "kidnap":
                others = self._scenario.unmapped(now.others)
                if is_unfolded(now.joints[REACH]) or not _clear(others, fault.pose, BASE_RADIUS):
                    return False
                self._place(Thing(Sort.ROBOT, fault.subject, fault.pose))
            case "obstacle":
                if not _clear([self._scenario.truth.obstacles[fault.subject]], now.robot, _BERTH):
                    return False
                self._bring(Thing(Sort.OBSTACLE, fault.subject, fault.pose))
                self._lasting.append(fault)
            case "silence" | "kill" | "stall":
                self._lasting.append(fault)
        return True

    def _bring(self, thing: Thing) -> None:
        self._others[thing.sort, thing.name] = thing
        self._place(thing)

    def _move(self, fault: Fault, now: Snapshot) -> bool:
        if now.time - self._held_at.get(fault.subject, -math.inf) < _LEFT_ALONE:
            return False
        pose, z = fault.pose, ITEM_SIZE / 2
        if fault.place:
            surface = self._scenario.surfaces_with(now.others)[fault.place]
            taken = [each.position for each in now.items if each.name != fault.subject]
            free = [
                slot.tolist()
                for slot in surface.slots()
                if all(math.dist(slot, each) > 1.5 * ITEM_SIZE for each in taken)
            ]
            if not free:
                return False
            x, y, z = free[0]
            pose = Pose(x, y, surface.stand.yaw)
        self._place(Thing(Sort.ITEM, fault.subject, pose, z))
        return True

    def _walk(self, fault: Fault, now: Snapshot) -> bool:
        if not _clear(list(person_boxes(fault.pose)), now.robot, _BERTH):
            return False
        before = self._scenario.people_with(now.others)[fault.subject]
        self._bring(Thing(Sort.PERSON, fault.subject, fault.pose))
        for item in now.items:
            if item.name != now.held and tray_surface(before).holds(item.position):
                self._place(item.carried(fault.pose.then(before.inverse())))
        return True

    def _bounce(self, name: str, now: Snapshot) -> None:
        """What falls on the base goes on to the floor beside it."""
        item = next(each for each in now.items if each.name == name)
        if item.pose.distance(now.robot) < _BOUNCE:
            site, others = self._scenario.site, self._scenario.unmapped(now.others)
            spots = [now.robot.then(Pose(yaw=side)).then(Pose(_BOUNCE)) for side in _BOUNCES]
            room = site.floor.sample(site.clearance, [spot[:2] for spot in spots])
            room *= [_clear(others, spot, ITEM_SIZE) for spot in spots]
            spot = spots[int(np.minimum(room, 0.2).argmax())]
            self._place(item._replace(pose=spot, z=ITEM_SIZE / 2))


def _clear(boxes: list[Box], of: Pose, by: float) -> bool:
    return all(box.distance(of[:2]) > by for box in boxes)


def _announce(time: float, what: str) -> None:
    logging.getLogger(__name__).warning("%7.1f%s%s", time, ANNOUNCEMENT, what)

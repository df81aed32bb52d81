"""A simulated world, whichever physics moves it: the robots, the people and the faults."""

from collections import deque
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from rrl_ros.robot.geometry import Sort, Thing
from rrl_ros.robot.senses import Request, Requests
from rrl_ros.robot.tiago import TICK
from rrl_ros.scenario.scenario import Scenario, Wish
from rrl_ros.scenario.snapshot import Figure, Snapshot
from rrl_ros.simulation.avatar import Avatar, Effort
from rrl_ros.simulation.saboteur import Saboteur

EARSHOT = 1.5


class Physics(Protocol):
    def advance(self, efforts: Sequence[Effort]) -> None:
        """Run for a tick."""

    def place(self, thing: Thing) -> None:
        """Teleport the first robot, a person, an obstacle, or an item that is not held."""

    def observe(self) -> tuple[list[Figure], list[Thing]]:
        """The robots and the items."""


class World:
    def __init__(self, scenario: Scenario, physics: Physics, seed: int) -> None:
        self._scenario, self._physics = scenario, physics
        self._coming = deque(sorted(scenario.truth.wishes, key=lambda wish: wish.at))
        self._unheard: list[Wish] = []
        self._ticks, self.requests = 0, Requests()
        self._saboteur = Saboteur(scenario, self._place, seed)
        self.robots = [
            Avatar(scenario, name, self._saboteur, (seed, 2, number) if number else seed)
            for number, name in enumerate(scenario.truth.robots)
        ]
        self._observe()

    @property
    def now(self) -> Snapshot:
        return self.robots[0].now

    @property
    def silent(self) -> set[str]:
        """Those of camera, laser and joints that give no data now."""
        return self._saboteur.suffering("silence")

    def talk(self, robot: Avatar, person: str) -> bool:
        """Someone within earshot tells all that they have called about so far."""
        pose, at = self._scenario.people_with(self.now.others).get(person), robot.now.robot
        if pose is None or at.distance(pose) > EARSHOT:
            return False
        if heard := bool(self._scenario.site.floor.in_sight(at[:2], [pose[:2]])[0]):
            self._reveal(person)
        return heard

    def tick(self) -> None:
        self._saboteur.act(self.now)
        self._physics.advance([each.strive() for each in self.robots])
        self._ticks += 1
        self._observe()

    def _place(self, thing: Thing) -> None:
        self._physics.place(thing)
        if thing.sort == Sort.ROBOT:
            self.robots[0].drives.twist = np.zeros(2)  # it is put down at rest
            self.robots[0].sensors.estimate.carry_off(thing.pose)

    def _observe(self) -> None:
        time, (figures, items) = round(self._ticks * TICK, 6), self._physics.observe()
        for robot, own in zip(self.robots, figures, strict=True):
            peers, others = tuple(e for e in figures if e is not own), self._saboteur.others
            robot.sense(Snapshot(time, own.pose, own.joints, items, own.held, others, peers))
        if self._coming and self._coming[0].at <= time:
            while self._coming and self._coming[0].at <= time:
                self._unheard.append(self._coming.popleft())
            self._reveal(None)

    def _reveal(self, speaker: str | None) -> None:
        due = self._unheard
        told = [wish for wish in due if wish.by == speaker]
        self._unheard = [wish for wish in due if wish.by != speaker]
        self.requests = Requests(
            callers=tuple(dict.fromkeys(wish.by for wish in self._unheard if wish.by)),
            known=(
                *self.requests.known,
                *(Request(w.id, w.item, w.to, self.now.time, w.within, w.together) for w in told),
            ),
        )

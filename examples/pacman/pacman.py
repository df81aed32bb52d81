"""One level of Ms. Pac-Man, with the facts, actions and points of Sarjant 2013, §3.4.

The maze, the ghosts and the timers are our own, so scores do not compare with the thesis's.

rrl train --env examples/pacman/pacman.py:MsPacMan --out player
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from random import Random
from typing import Any, ClassVar

from maze import (
    DISTANCE,
    DOOR,
    DOTS,
    EXITS,
    JUNCTIONS,
    POWER_DOTS,
    START,
    TOWARDS,
    WIDTH,
    Cell,
    Direction,
)

from rrl_ros.cerrla.environment import Fact, Observation

DOT_POINTS, POWER_DOT_POINTS, GHOST_POINTS = 10, 50, 200
EDIBLE_STEPS, BLINKING_STEPS = 36, 10
EDIBLE_SPEED, WHIM = 0.6, 0.25
STEPS_IN_THE_CAGE = 10
LONGEST_GAME = 1000
LEADS = {"blinky": 0, "pinky": 4, "inky": -4, "clyde": 0}
"""How far ahead of her each ghost aims. Clyde loses his nerve when he comes close."""
SHY_DISTANCE = 6


@dataclass
class Ghost:
    name: str
    caged: int
    """Steps until it comes out."""
    cell: Cell = DOOR
    heading: Direction = (0, -1)
    edible: int = 0


class MsPacMan:
    predicates: ClassVar = dict.fromkeys(
        ("ghost", "dot", "power_dot", "ghost_centre", "junction", "edible", "blinking"), 1
    )
    numbers: ClassVar = {"distance": 1, "junction_safety": 1}
    actions: ClassVar = {"move_to": 1, "move_from": 1, "to_junction": 1}

    def __init__(self, lives: int = 3) -> None:
        self._first_lives, self._random = lives, Random()
        self._food = {f"dot {cell}": cell for cell in DOTS}
        self._food |= {f"power_dot {cell}": cell for cell in POWER_DOTS}
        self._distances = {
            here: {cell: ("distance", name, far[cell]) for name, cell in self._food.items()}
            for here, far in DISTANCE.items()
        }

    def reset(self, seed: int) -> Observation:
        self._random.seed(seed)
        self.lives, self.score, self._steps = self._first_lives, 0, 0
        self.food = {cell: (name.partition(" ")[0], name) for name, cell in self._food.items()}
        """What is left: by cell, the fact of its type."""
        self._list_food()
        self._begin_life()
        return self._observe(0)

    def _begin_life(self) -> None:
        self.cell, self.heading, self._bounty = START, (-1, 0), GHOST_POINTS
        self.ghosts = [Ghost(name, STEPS_IN_THE_CAGE * rank) for rank, name in enumerate(LEADS)]

    def _list_food(self) -> None:
        names = [name for _, name in self.food.values()]
        self._food_actions = [(way, name) for way in ("move_to", "move_from") for name in names]

    def combine(self, proposals: Sequence[Sequence[Fact]]) -> tuple[Direction, list[int]]:
        """Each rule in turn narrows the directions that are left, by its nearest things first."""
        left, heeded = {*EXITS[self.cell]}, []
        for rule, actions in enumerate(proposals):
            for wished in self._wishes(actions) if len(left) > 1 else ():
                if set() < left & wished < left:
                    left &= wished
                    heeded.append(rule)
                if len(left) == 1:
                    break
        back = _reversed(self.heading)
        ways = [self.heading] if self.heading in left else sorted(left - {back}) or [back]
        return self._random.choice(ways), heeded

    def _wishes(self, actions: Sequence[Fact]) -> Iterator[set[Direction]]:
        """The nearest things first, or the safest junctions. Equals speak together."""
        towards, far, places = TOWARDS[self.cell], DISTANCE[self.cell], self._places

        def urgency(action: Fact) -> int:
            name = action[1]
            return -self._safety[name] if action[0] == "to_junction" else far[places[name]]

        for _, equals in groupby(sorted(actions, key=urgency), urgency):
            wanted, shunned = set(), set()
            for kind, name in equals:
                (shunned if kind == "move_from" else wanted).update(towards[places[name]])
            yield (wanted or {*EXITS[self.cell]}) - shunned

    def step(self, direction: Direction) -> Observation:
        before, self._steps = self.score, self._steps + 1
        self.cell, self.heading = EXITS[self.cell][direction], direction
        self._eat()
        if not self._is_caught():
            for ghost in self.ghosts:
                self._move(ghost)
        if self._is_caught():
            self.lives -= 1
            self._begin_life()
        return self._observe(self.score - before)

    def _eat(self) -> None:
        if not (eaten := self.food.pop(self.cell, None)):
            return
        self._list_food()
        self.score += DOT_POINTS if eaten[0] == "dot" else POWER_DOT_POINTS
        if eaten[0] == "power_dot":
            self._bounty = GHOST_POINTS
            for ghost in self._abroad():
                ghost.edible, ghost.heading = EDIBLE_STEPS, _reversed(ghost.heading)

    def _abroad(self) -> list[Ghost]:
        return [each for each in self.ghosts if not each.caged]

    def _is_caught(self) -> bool:
        """She first eats the edible ghosts in her cell, each for twice the last."""
        met = [each for each in self._abroad() if each.cell == self.cell]
        for ghost in met:
            if ghost.edible:
                self.score, self._bounty = self.score + self._bounty, 2 * self._bounty
                ghost.cell, ghost.edible, ghost.caged = DOOR, 0, STEPS_IN_THE_CAGE
        return any(not each.caged for each in met)

    def _move(self, ghost: Ghost) -> None:
        ghost.edible = max(0, ghost.edible - 1)
        if ghost.caged:
            ghost.caged -= 1
        elif not ghost.edible or self._random.random() < EDIBLE_SPEED:
            exits = EXITS[ghost.cell]
            ways = [each for each in exits if each != _reversed(ghost.heading)]
            if len(ways) > 1 and self._random.random() >= WHIM:
                ways = [self._preferred(ghost, ways)]
            ghost.heading = self._random.choice(ways)
            ghost.cell = exits[ghost.heading]

    def _preferred(self, ghost: Ghost, ways: list[Direction]) -> Direction:
        aim = [
            at + LEADS[ghost.name] * along
            for at, along in zip(self.cell, self.heading, strict=True)
        ]
        is_shy = ghost.name == "clyde" and DISTANCE[ghost.cell][self.cell] < SHY_DISTANCE

        def gap(way: Direction) -> int:
            x, y = EXITS[ghost.cell][way]
            return (x - aim[0]) ** 2 + (y - aim[1]) ** 2

        return (max if ghost.edible or is_shy else min)(ways, key=gap)

    def _observe(self, reward: int) -> Observation:
        if not (self.lives and self.food) or self._steps == LONGEST_GAME:
            return Observation((), (), reward, done=True)
        ghosts, far = self._abroad(), DISTANCE[self.cell]
        moving: dict[Any, Cell] = {each.name: each.cell for each in ghosts}
        facts: list[Fact] = [*self.food.values(), *map(self._distances[self.cell].get, self.food)]
        for each in ghosts:
            facts.append(("ghost", each.name))
            facts += [("edible", each.name)] * (each.edible > 0)
            facts += [("blinking", each.name)] * (0 < each.edible <= BLINKING_STEPS)
        if ghosts:
            cells = [each.cell for each in ghosts]
            moving["centre"] = min(cells, key=lambda a: sum(DISTANCE[a][b] for b in cells))
            facts.append(("ghost_centre", "centre"))
        facts += [("distance", name, far[cell]) for name, cell in moving.items()]
        hostile = [each.cell for each in ghosts if not each.edible]
        self._safety = {
            cell: min((DISTANCE[cell][each] for each in hostile), default=WIDTH) - far[cell]
            for cell in JUNCTIONS[self.cell]
        }
        for cell, safety in self._safety.items():
            facts += [("junction", cell), ("junction_safety", cell, safety)]
        self._places = self._food | moving | {cell: cell for cell in self._safety}
        actions = [(way, name) for way in ("move_to", "move_from") for name in moving]
        actions += [("to_junction", cell) for cell in self._safety]
        return Observation(facts, actions + self._food_actions, reward)


def _reversed(direction: Direction) -> Direction:
    return -direction[0], -direction[1]

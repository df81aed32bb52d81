"""Blocks World as in Sarjant 2013, §3.3, with the variants of §6.2.5 and §6.2.6.

rrl train --env examples/blocks_world/blocks.py:On --out on
rrl evaluate on --env 'examples/blocks_world/blocks.py:On(blocks=100)'
"""

from abc import ABC, abstractmethod
from random import Random

from rrl_ros.cerrla.environment import Fact, Observation
from rrl_ros.domains.blocks_world import random_towers

FLOOR = "floor"
Tower = list[str]


class BlocksWorld(ABC):
    """Without a `floor`, it is no object: there is `on_floor(X)`, and `move_floor(X)`. With
    `noise`, that share of moves goes wrong: half do nothing, and half are another at random.
    """

    goal_size = 0

    def __init__(self, blocks: int = 10, floor: bool = True, noise: float = 0.0) -> None:
        if blocks < 3 or not 0 <= noise < 1:
            raise ValueError("it takes at least 3 blocks, and noise from 0 to below 1")
        self.predicates = {"on": 2, "above": 2, "clear": 1, "highest": 1, "block": 1}
        self.predicates |= {"floor": 1} if floor else {"on_floor": 1}
        self.actions = {"move": 2} if floor else {"move": 2, "move_floor": 1}
        self.names = [f"b{number + 1}" for number in range(blocks)]
        self._has_floor, self._noise, self._limit = floor, noise, round(2 * blocks / (1 - noise))
        self._constant: list[Fact] = [("block", name) for name in self.names]
        self._constant += [("floor", FLOOR), ("clear", FLOOR)] * floor
        self._random = Random()

    @abstractmethod
    def fewest_moves(self) -> int:
        """To the goal, so 0 if it holds. The agent never sees this."""

    def reset(self, seed: int) -> Observation:
        self._random.seed(seed)
        self._steps = self._fewest = 0
        while not self._fewest:
            self.towers = random_towers(self._random, self.names)
            self.goal = tuple(self._random.sample(self.names, self.goal_size))
            self._fewest = self.fewest_moves()
        self._support = {
            block: self._facts_of(block, tower[:height])
            for tower in self.towers
            for height, block in enumerate(tower)
        }
        return self._observe()

    def step(self, action: Fact | None) -> Observation:
        if action is None:
            return Observation((), (), done=True)
        luck = self._random.random() if self._noise else 1.0
        if luck >= self._noise / 2:
            self._move(*(action if luck >= self._noise else self._random.choice(self._legal))[1:])
        self._steps += 1
        if self._steps == self._limit or not self.fewest_moves():
            reward = 1 - (self._steps - self._fewest) / (self._limit - self._fewest)
            return Observation((), (), reward, done=True)
        return self._observe()

    def _move(self, block: str, to: str = FLOOR) -> None:
        tops = [tower[-1] for tower in self.towers]
        source = self.towers[tops.index(block)]
        if to == FLOOR:
            self.towers.append(target := [])
        else:
            target = self.towers[tops.index(to)]
        self._support[block] = self._facts_of(block, target)
        target.append(source.pop())
        if not source:
            self.towers.remove(source)

    def _facts_of(self, block: str, below: Tower) -> list[Fact]:
        if self._has_floor:
            below = [FLOOR, *below]
        if not below:
            return [("on_floor", block)]
        return [("on", block, below[-1]), *[("above", block, each) for each in below]]

    def _observe(self) -> Observation:
        facts, tops = [*self._constant], [tower[-1] for tower in self.towers]
        for own in self._support.values():
            facts += own
        self._legal = legal = [
            ("move", one, other) for one in tops for other in tops if one != other
        ]
        highest = max(map(len, self.towers))
        for tower in self.towers:
            facts.append(("clear", top := tower[-1]))
            if len(tower) == highest:
                facts.append(("highest", top))
            if len(tower) > 1:
                legal.append(("move", top, FLOOR) if self._has_floor else ("move_floor", top))
        return Observation(facts, legal, 0.0, False, self.goal)

    def from_up(self, block: str) -> Tower:
        """It, and the blocks above it."""
        tower = next(each for each in self.towers if block in each)
        return tower[tower.index(block) :]


class Stack(BlocksWorld):
    def fewest_moves(self) -> int:
        return len(self.names) - max(map(len, self.towers))


class Unstack(BlocksWorld):
    def fewest_moves(self) -> int:
        return len(self.names) - len(self.towers)


class Clear(BlocksWorld):
    goal_size = 1

    def fewest_moves(self) -> int:
        return len(self.from_up(self.goal[0])) - 1


class On(BlocksWorld):
    goal_size = 2

    def fewest_moves(self) -> int:
        upper, lower = map(self.from_up, self.goal)
        return 0 if lower[1:2] == upper[:1] else len({*upper[1:], *lower[1:]}) + 1

"""Environments written in Python, for the tests of rule lists."""

from random import Random
from typing import ClassVar

from support import ROOT

from rrl_ros.cerrla.environment import Observation, load_environment

BLOCKS = f"{ROOT}/examples/blocks_world/blocks.py"
PACMAN = f"{ROOT}/examples/pacman/pacman.py:MsPacMan"
OPTIMAL_ON = """\
clear(G0), clear(G1), block(G0) → move(G0, G1)
above(X, G1), clear(X), floor(Y) → move(X, Y)
above(X, G0), clear(X), floor(Y) → move(X, Y)
"""
"""Sarjant §4.1.1."""


def blocks(call):
    return load_environment(f"{BLOCKS}:{call}")


class Still:
    """Shows one state for one step, and notes what is proposed in it."""

    def __init__(self, like, facts, actions, goal=()):
        self.predicates, self.actions = like.predicates, like.actions
        self.numbers, self.goal_size = getattr(like, "numbers", {}), len(goal)
        self._seen = Observation(facts, actions, goal=goal)

    def reset(self, seed):
        return self._seen

    def combine(self, proposals):
        self.proposals = proposals
        return None, []

    def step(self, action):
        return Observation((), (), done=True)


class Orchard:
    """New fruit at each step. What weighs 6 or more is ripe."""

    predicates: ClassVar = {"red": 1}
    numbers: ClassVar = {"weight": 1}
    actions: ClassVar = {"pick": 1}

    def reset(self, seed):
        self._random, self._steps = Random(seed), 0
        return self._observe(0)

    def step(self, action):
        self._steps += 1
        return self._observe(0 if not action else 1 if self._weights[action[1]] >= 6 else -1)

    def _observe(self, reward):
        self._weights = {self._random.random(): self._random.randint(0, 12) for _ in range(3)}
        facts = [("weight", *each) for each in self._weights.items()]
        facts += [("red", each) for each in self._weights if self._random.random() < 0.5]
        return Observation(facts, [("pick", e) for e in self._weights], reward, self._steps == 8)

"""Plays rule lists in an environment written in Python, calling the kernels a step at a time."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from math import isfinite, prod
from typing import Any, NamedTuple

import numpy as np

from rrl_ros.cerrla.arena import Arena, Moment, Onlooker, Scene
from rrl_ros.cerrla.board import MISPLACED, Board, consult, vocabulary_of
from rrl_ros.cerrla.environment import Environment, Fact, Observation
from rrl_ros.errors import InputError
from rrl_ros.kernels import Flags, Floats, Words, pinned
from rrl_ros.learning.episodes import draw_seeds
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.rule_lists.proposing import RuleTable
from rrl_ros.learning.rule_lists.rules import GOAL, THING
from rrl_ros.logic.concepts import Concept
from rrl_ros.rddl.rollouts import summarise

LONGEST_EPISODE = 100_000
_SAME = f"same:{THING}"


class _State(NamedTuple):
    facts: list[Fact]
    actions: list[Fact]
    objects: list[Any]


def _checked(seen: object) -> Observation:
    if not isinstance(seen, Observation):
        raise InputError("an environment's reset and step must return an Observation")
    return seen


class Game(Arena):
    step_limit, is_rddl = 1_000_000, False

    def __init__(self, environment: Environment) -> None:
        super().__init__(vocabulary_of(environment))
        self._environment, self._board = environment, Board(self.vocabulary)
        self.combines = hasattr(environment, "combine")
        self._goal_names = [name for name in self.vocabulary.fluents if name.startswith(GOAL)]
        self._same = [*self.vocabulary.predicates, _SAME].index(_SAME)
        self._proposed: Flags = np.zeros((1, 1), np.bool_)
        self._consult = pinned(
            consult, self._encoder.table([])[0], self._board.arrays, self._board.rows(()),
            0, self._proposed, True,
        )  # fmt: skip

    def _play(
        self, table: RuleTable, concepts: list[Concept], seeds: Words, onlooker: Onlooker | None
    ) -> tuple[Floats, Floats]:
        if concepts:
            raise InputError("derived relations need RDDL; here the environment has to give them")
        compares = self._same in table.literals.predicates.tolist()
        returns = np.array([self._episode(table, e, onlooker, compares) for e in seeds.tolist()])
        return returns, returns

    def _episode(
        self, table: RuleTable, seed: int, onlooker: Onlooker | None, compares: bool
    ) -> float:
        self._board.arrays.stream[0], total, steps = seed, 0.0, 0
        seen = _checked(self._environment.reset(seed >> 32))
        while not seen.done:
            facts: Iterable[Fact] = chain(
                seen.facts, zip(self._goal_names, seen.goal, strict=False)
            )
            if onlooker or compares:
                facts = (state := self._state([*facts], [*seen.actions])).facts
            move = self._decide(table, facts, seen.actions, self.combines)
            if self.combines:
                move = self._combined(table, seen.actions)
            if onlooker and seen.actions:
                option = onlooker(self._moment(table, state, seen.reward))
                move = move if option is None else seen.actions[option]
            seen = _checked(self._environment.step(move))
            total, steps = total + seen.reward, steps + 1
            if steps > LONGEST_EPISODE:
                raise InputError(f"an episode has not ended after {LONGEST_EPISODE:,} steps")
        if not isfinite(total):
            raise InputError(f"the environment's rewards add up to {total}")
        self.steps += steps
        return total

    def _decide(
        self, table: RuleTable, facts: Iterable[Fact], actions: Sequence[Fact], is_thorough: bool
    ) -> Fact | None:
        board, (most_rules, most_actions) = self._board, self._proposed.shape
        if len(table.blocks) > most_rules or len(actions) > most_actions:
            shape = max(most_rules, len(table.blocks)), max(most_actions, len(actions))
            self._proposed = np.zeros(shape, np.bool_)
        rows = board.rows(chain(facts, actions))
        row = self._consult(table, board.arrays, rows, len(actions), self._proposed, is_thorough)
        if row == MISPLACED:
            raise InputError(
                "the environment gave an action among its facts, or a fact as an action"
            )
        return board.known[row] if row >= 0 else None

    def _combined(self, table: RuleTable, actions: Sequence[Fact]) -> Any:
        proposals = [
            [actions[option] for option in row.nonzero()[0].tolist()]
            for row in self._proposed[: len(table.blocks), : len(actions)]
        ]
        move, heeded = self._environment.combine(proposals)  # type: ignore[attr-defined]
        table.used[[*heeded]] = True
        return move

    def _state(self, facts: list[Fact], actions: list[Fact]) -> _State:
        """With the facts of equality, which are too dear to give where no rule needs them."""
        self._board.rows(facts + actions)  # refuses what is malformed
        numeric = self.vocabulary.numeric
        objects = {
            *chain(*(each[1 : -1 if each[0] in numeric else None] for each in facts + actions))
        }
        return _State(facts + [(_SAME, each, each) for each in objects], actions, [*objects])

    def _moment(self, table: RuleTable, state: _State, reward: float) -> Moment:
        size, arrays = len(state.actions), self._board.arrays
        rows = (*self._proposed[: len(table.blocks), :size], np.ones(size, np.bool_))
        rule = next(place for place, each in enumerate(rows) if each.any())
        blocks = arrays.blocks[arrays.actions[:size]]
        return Moment(
            state, np.arange(size, dtype=np.int32), blocks, rows[rule].copy(), rule, reward
        )

    def imagine(self, scene: Scene, block: int, count: int, random: np.random.Generator) -> Scene:
        (facts, actions, objects), bindings = scene
        name, signature = [*self.vocabulary.blocks.items()][block]
        shape = (len(objects),) * len(signature)
        objects = sorted(objects, key=repr)  # a set has another order in each process
        drawn = random.choice(prod(shape), min(count, prod(shape)), replace=False)
        more = [(name, *(objects[e] for e in np.unravel_index(each, shape))) for each in drawn]
        places = np.arange(len(more), dtype=np.int32) + len(actions)
        return Scene(_State(facts, actions + more, objects), np.append(bindings, places))

    def numbers_in(self, scene: Scene) -> Iterator[tuple[str, float]]:
        numeric = self.vocabulary.numeric
        return ((each[0], float(each[-1])) for each in scene.state.facts if each[0] in numeric)

    def _proposals(
        self, table: RuleTable, concepts: list[Concept], scenes: Sequence[Scene]
    ) -> Iterator[Flags]:
        for (facts, actions, _), bindings in scenes:
            self._decide(table, facts, [actions[each] for each in bindings.tolist()], True)
            yield self._proposed[: len(table.blocks), : len(bindings)]


def evaluate(
    policy: Policy, environment: Environment, episodes: int, seed: int = 0
) -> dict[str, float]:
    """Plays a rule list without learning. The keys are those of `rrl evaluate`."""
    game, random = Game(environment), np.random.default_rng([seed, 3])
    if not policy.rule_list or policy.vocabulary != game.vocabulary:
        raise InputError("the policy was trained on another environment")
    began = time.perf_counter()
    played = game.play(policy.rule_list.rules, draw_seeds(random, episodes))
    pace = (time.perf_counter() - began) / max(1, game.steps)
    return summarise(played.returns) | {"seconds_per_decision": pace}

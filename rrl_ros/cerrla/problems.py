"""Plays rule lists on RDDL problems, in the compiled episode loop."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import pairwise

import numpy as np

from rrl_ros.cerrla.arena import Arena, Moment, Onlooker, Scene
from rrl_ros.kernels import Flags, Floats, Ints, Words
from rrl_ros.learning.approximation import blank
from rrl_ros.learning.choice import Habit
from rrl_ros.learning.episodes import Player
from rrl_ros.learning.observation import Task
from rrl_ros.learning.q_function import Manner
from rrl_ros.learning.rule_lists.proposing import RuleTable
from rrl_ros.learning.rule_lists.ranking import Perception, consult, new_perception, new_ranking
from rrl_ros.learning.validation import LONGEST_EPISODE, scores_of
from rrl_ros.logic.concepts import Concept
from rrl_ros.rddl.syntax import Kind


class Problems(Arena):
    """An episode's seed also says which problem it is on."""

    step_limit, is_rddl = 4_000_000, True

    def __init__(self, tasks: list[Task], wandering: float = 0.0) -> None:
        super().__init__(tasks[0].vocabulary)
        self._players = [Player(each, blank(each), Manner()) for each in tasks]
        self.combines = any(each.options.manner.takes_sets for each in self._players)
        fixed = tasks[0].problem.domain.of_kind(Kind.NON_FLUENT)
        self.constants = (
            frozenset(e.name for e in fixed if not e.parameters) & self.vocabulary.numeric
        )
        self._habit = Habit(wandering=wandering)
        self._perception = lru_cache(8 * len(tasks))(self._new_perception)

    def _new_perception(self, task: int, concepts: tuple[Concept, ...]) -> Perception:
        return new_perception(self._players[task].task, concepts)

    def _play(
        self, table: RuleTable, concepts: list[Concept], seeds: Words, onlooker: Onlooker | None
    ) -> tuple[Floats, Floats]:
        scores, returns = np.zeros((2, len(seeds)))
        tasks = seeds % np.uint64(len(self._players))
        for task in sorted({*tasks.tolist()}):
            player, own = self._players[task], (tasks == task).nonzero()[0]
            perception = self._perception(task, tuple(concepts))
            ranking = new_ranking(table, perception, is_thorough=self.combines)
            player.options = player.options._replace(ranking=ranking)
            player.guide = onlooker and partial(self._guide, task, len(table.blocks), onlooker)
            outcomes = player.play(len(own), seeds[own], self._habit, horizon=LONGEST_EPISODE)
            scores[own], returns[own] = scores_of([outcomes]), outcomes.returns
            self.steps += int(outcomes.steps.sum())
        return scores, returns

    def _guide(
        self, task: int, rules: int, onlooker: Onlooker, steps_left: int, taken: Ints, reward: float
    ) -> Floats:
        player = self._players[task]
        (actions, ranks, _), simulator = player.appraise(), player.task.simulator
        blocks, top = player.task.world.sight.blocks[actions], ranks.max()
        rule = rules - max(0, int(top))
        option = onlooker(
            Moment((task, simulator.state), actions.copy(), blocks, ranks == top, rule, reward)
        )
        values = np.zeros(simulator.action_count)
        values[actions] = ranks if option is None else np.arange(len(actions)) == option
        return values

    def imagine(self, scene: Scene, block: int, count: int, random: np.random.Generator) -> Scene:
        own = np.flatnonzero(self._players[scene.state[0]].task.world.sight.blocks == block)
        more = random.choice(own, min(count, len(own)), replace=False).astype(np.int32)
        return scene._replace(bindings=np.append(scene.bindings, more))

    def numbers_in(self, scene: Scene) -> Iterator[tuple[str, float]]:
        task = self._enter(scene)
        starts, values = task.world.sight.fact_starts, task.world.engine.circuit.values
        for name, (start, stop) in zip(self.vocabulary.predicates, pairwise(starts), strict=True):
            if name in self.vocabulary.numeric and start < stop:
                numbers = values[task.number_nodes[start:stop]]
                yield from ((name, float(numbers.min())), (name, float(numbers.max())))

    def _enter(self, scene: Scene) -> Task:
        task = self._players[scene.state[0]].task
        task.simulator.state = scene.state[1]
        return task

    def _proposals(
        self, table: RuleTable, concepts: list[Concept], scenes: Sequence[Scene]
    ) -> Iterator[Flags]:
        room = max(len(each.bindings) for each in scenes)
        rankings = {
            task: new_ranking(table, self._new_perception(task, tuple(concepts)), room=room)
            for task in {each.state[0] for each in scenes}
        }
        for scene in scenes:
            ranking = rankings[scene.state[0]]
            consult(ranking, self._enter(scene).world.engine.circuit.values, scene.bindings)
            yield ranking.proposed[:, : len(scene.bindings)]

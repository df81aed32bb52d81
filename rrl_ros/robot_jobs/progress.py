"""How far a job has come, by the goals and the endings that its policy knows of."""

from typing import NamedTuple

import numpy as np

from rrl_ros.learning.vocabulary import Vocabulary
from rrl_ros.rddl.formulas import substituted
from rrl_ros.rddl.parser import parse_formula
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.rddl.syntax import Constant, Expr, Ground, Variable
from rrl_ros.rddl.writer import formula_text


class Standing(NamedTuple):
    goals: int
    unmet: list[str]
    is_over: bool
    is_dead_end: bool


class Progress:
    def __init__(self, problem: Problem, vocabulary: Vocabulary) -> None:
        self._problem, self._goals, known = problem, vocabulary.goals, vocabulary.knowledge
        probes = [(parse_formula(each or "false"), ()) for each in (known.terminal, known.dead_end)]
        self._simulator = Simulator(
            problem,
            probes=[
                *probes,
                *((e, goal.variables) for goal in self._goals for e in (goal.given, goal.target)),
            ],
        )

    def standing(self, facts: frozenset[Ground]) -> Standing:
        simulator = self._simulator
        simulator.state = np.array([each in facts for each in simulator.names.variables], float)
        values = simulator.engine.circuit.values
        at_rest, is_dead_end, *scores = (values[each] == 1 for each in simulator.probes)
        goals, unmet = 0, []
        for goal, given, met in zip(self._goals, scores[::2], scores[1::2], strict=True):
            goals += int(given.sum())
            for place in np.argwhere(given & ~met):
                objects: dict[Expr, Expr] = {
                    Variable(name): Constant(self._problem.objects[type_][number])
                    for (name, type_), number in zip(goal.variables, place, strict=True)
                }
                unmet.append(formula_text(substituted(goal.target, objects)).replace("@", ""))
        is_over = simulator.terminal or at_rest or is_dead_end
        has_succeeded = goals and not unmet  # even if it can go no further
        return Standing(goals, unmet, bool(is_over), bool(is_dead_end and not has_succeeded))

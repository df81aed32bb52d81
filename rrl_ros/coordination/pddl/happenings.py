"""What one action of a plan reads and changes."""

from collections.abc import Iterator

from unified_planning.model import Effect, FNode, Problem
from unified_planning.model.walkers import Simplifier

from rrl_ros.coordination.pddl.mapping import PddlMapping
from rrl_ros.coordination.pddl.plans import Step, Timed


class Happening:
    def __init__(self, timed: Timed, problem: Problem, mapping: PddlMapping) -> None:
        self.timed, self._action = timed, problem.action(timed.name)
        parameters, environment = self._action.parameters, problem.environment
        self._bound = dict(zip(parameters, map(problem.object, timed.objects), strict=True))
        names = {parameter.name: each.name for parameter, each in self._bound.items()}
        self.steps: list[Step] = [mapping.step(e, names) for e in mapping.patterns[timed.name]]
        # Without what the static facts make irrelevant, such as all of a `forall` but one.
        simplify = Simplifier(environment, problem).simplify
        self.reads: set[FNode] = {
            fluent
            for own in self._action.conditions.values()
            for each in own
            for fluent in environment.free_vars_extractor.get(simplify(self._ground(each)))
        }
        self.writes: set[FNode] = {effect.fluent for _, effect in self.effects()}

    def _ground(self, expression: FNode) -> FNode:
        return expression.substitute(self._bound)

    def effects(self) -> Iterator[tuple[float, Effect]]:
        """Of two at one instant, PDDL has the deletion first."""
        for timing, own in self._action.effects.items():
            for each in sorted(own, key=lambda each: not each.value.is_false()):
                ground = map(self._ground, (each.fluent, each.value, each.condition))
                time = self.timed.start if timing.is_from_start() else self.timed.end
                yield time, Effect(*ground, each.kind)

    def needs(self, earlier: "Happening") -> bool:
        """Whether the two could not be swapped."""
        return bool(earlier.writes & (self.reads | self.writes) or earlier.reads & self.writes)

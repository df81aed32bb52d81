"""Restates a problem in what Aries takes: no quantifiers, and only whole numbers."""

import math
from collections.abc import Iterator
from itertools import product

from unified_planning.engines.compilers import QuantifiersRemover
from unified_planning.model import (
    Action,
    DurationInterval,
    DurativeAction,
    Effect,
    Fluent,
    FNode,
    Parameter,
    Problem,
    StartTiming,
    Timing,
)
from unified_planning.model.metrics import MinimizeMakespan
from unified_planning.model.walkers import AnyGetter, Simplifier
from unified_planning.model.walkers.fluents_substituter import FluentsSubstituter

from rrl_ros.errors import InputError, Location


def groundings(problem: Problem, parameters: list[Parameter]) -> Iterator[tuple[FNode, ...]]:
    as_node = problem.environment.expression_manager.ObjectExp
    return product(*([*map(as_node, problem.objects(each.type))] for each in parameters))


def simplified(problem: Problem, at: Location) -> Problem:
    """All its actions are durative, and the best plan is the shortest."""
    problem.clear_quality_metrics()
    remover = QuantifiersRemover()
    remover.skip_checks = True  # it would refuse a function that some objects have no value for
    return _Restatement(remover.compile(problem).problem).finished(at)


class _Restatement:
    def __init__(self, old: Problem) -> None:
        self._old, self._new, environment = old, Problem(old.name), old.environment
        self._integer = environment.type_manager.IntType()
        self._twins = {
            each: Fluent(each.name, self._integer, each.signature)
            for each in old.fluents
            if each.type.is_real_type()
        }
        self._substituter = FluentsSubstituter(self._twins, environment)
        self._simplifier = Simplifier(environment, old)

    def finished(self, at: Location) -> Problem:
        old, new = self._old, self._new
        new.add_objects(old.all_objects)
        for each in old.fluents:
            if each.type.is_bool_type():
                new.add_fluent(each, default_initial_value=False)
        new.add_actions(map(self._action, old.actions))
        for goal in old.goals:
            new.add_goal(self._whole(goal))
        for timing, effects in old.timed_effects.items():
            for each in effects:
                new.add_timed_effect(timing, self._whole(each.fluent), self._whole(each.value))
        for fluent, value in old.explicit_initial_values.items():
            if not new.has_fluent(fluent.fluent().name):  # only durations need it
                continue
            if value.is_real_constant():
                cause = f"{fluent} is {float(value.constant_value()):g}"
                raise InputError(f"{cause}, and Aries takes fractions only in durations", at)
            new.set_initial_value(self._whole(fluent), value)
        new.add_quality_metric(MinimizeMakespan())
        return new

    def _whole(self, expression: FNode) -> FNode:
        expression = self._substituter.substitute_fluents(expression)
        for each in self._old.environment.free_vars_extractor.get(expression):
            if not self._new.has_fluent(each.fluent().name):
                self._new.add_fluent(each.fluent())
        return expression

    def _action(self, old: Action) -> DurativeAction:
        """One that takes no time gets a second."""
        new = DurativeAction(old.name, **{each.name: each.type for each in old.parameters})
        if isinstance(old, DurativeAction):
            conditions, effects = old.conditions, old.effects
            bounds = (self._seconds(new, e) for e in (old.duration.lower, old.duration.upper))
            new.set_duration_constraint(DurationInterval(*bounds))
        else:
            conditions, effects = {StartTiming(): old.preconditions}, {StartTiming(): old.effects}
            new.set_fixed_duration(1)
        for interval, own in conditions.items():
            for each in own:
                new.add_condition(interval, self._whole(self._simplifier.simplify(each)))
        for timing, changes in effects.items():
            for each in changes:
                self._add_effect(new, timing, each)
        return new

    def _add_effect(self, action: DurativeAction, timing: Timing, effect: Effect) -> None:
        add = action.add_increase_effect if effect.is_increase() else action.add_decrease_effect
        add = action.add_effect if effect.is_assignment() else add
        add(timing, *map(self._whole, (effect.fluent, effect.value, effect.condition)))

    def _seconds(self, action: DurativeAction, formula: FNode) -> FNode:
        """Rounded up. If it depends only on the action's objects, it becomes a table."""
        environment, formula = self._old.environment, self._simplifier.simplify(formula)
        if formula.is_constant():
            return environment.expression_manager.Int(math.ceil(formula.constant_value()))
        used = {each.fluent() for each in environment.free_vars_extractor.get(formula)}
        if not used <= self._old.get_static_fluents():
            return self._whole(formula)
        named = {e.parameter() for e in AnyGetter(FNode.is_parameter_exp).get(formula)}
        parameters = [each for each in action.parameters if each in named]
        table = Fluent(f"seconds:{formula}:{action.name}", self._integer, parameters)
        if not self._new.has_fluent(table.name):
            self._new.add_fluent(table)
            for objects in groundings(self._old, parameters):
                ground = formula.substitute(dict(zip(parameters, objects, strict=True)))
                if (value := self._simplifier.simplify(ground)).is_constant():
                    self._new.set_initial_value(table(*objects), math.ceil(value.constant_value()))
        return table(*parameters)

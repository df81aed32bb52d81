"""Brings a PDDL problem up to date with the robots' feedback (§5.7.2, step 4)."""

from fractions import Fraction

from unified_planning.model import Effect, Fluent, FNode, GlobalStartTiming, Problem, StartTiming
from unified_planning.model.state import UPState
from unified_planning.model.walkers import StateEvaluator

from rrl_ros.coordination.pddl.happenings import Happening
from rrl_ros.coordination.pddl.mapping import Pattern, PddlMapping
from rrl_ros.coordination.pddl.plans import Feedback, Setting, Step
from rrl_ros.coordination.pddl.simplifying import groundings


def updated(
    original: Problem, mapping: PddlMapping, setting: Setting, feedback: Feedback
) -> tuple[Problem, set[str]]:
    """Its time 0 is now. Also the items that no robot can deliver, whose goals it has lost."""
    problem = original.clone()
    _advance(problem, mapping, feedback)
    _move_items(problem, mapping, feedback)
    deliverable = _Permits(problem, mapping, setting, feedback).add()
    hopeless = {*mapping.names.values()} & {*setting.items} - deliverable
    goals = [each for goal in problem.goals for each in (goal.args if goal.is_and() else [goal])]
    problem.clear_goals()
    for goal in goals:
        if not any(each & hopeless for each in _subjects(goal, mapping)):
            problem.add_goal(goal)
    return problem, hopeless


def _subjects(formula: FNode, mapping: PddlMapping) -> list[set[str]]:
    """For each of its atoms, the scenario's names."""
    atoms = formula.environment.free_vars_extractor.get(formula)
    return [{mapping.names.get(str(each), "") for each in atom.args} for atom in atoms]


def _advance(problem: Problem, mapping: PddlMapping, feedback: Feedback) -> None:
    actions = (Happening(e, problem, mapping) for own in feedback.history for e in own.actions)
    past = [effect for each in actions for effect in each.effects()]
    literals, now = dict(problem.timed_effects), Fraction(round(feedback.time))
    problem.clear_timed_effects()
    for timing, effects in literals.items():
        for each in effects:
            if timing.delay <= now:
                past.append((float(timing.delay), each))
            else:
                later = GlobalStartTiming(timing.delay - now)
                problem.add_timed_effect(later, each.fluent, each.value)
    for _, effect in sorted(past, key=lambda each: each[0]):
        _apply(effect, problem)


def _apply(effect: Effect, problem: Problem) -> None:
    value = effect.value
    if not effect.is_assignment():
        value = effect.fluent + value if effect.is_increase() else effect.fluent - value
    state = UPState(problem.explicit_initial_values, problem)
    problem.set_initial_value(effect.fluent, StateEvaluator(problem).evaluate(value, state))


def _move_items(problem: Problem, mapping: PddlMapping, feedback: Feedback) -> None:
    """To where the robots last saw them, if the PDDL can say so."""
    for item, place in feedback.places.items():
        atoms = {}
        for fluent in (problem.fluent(each.lower()) for each in mapping.spec.whereabouts):
            for objects in groundings(problem, fluent.signature):
                if item in (names := {mapping.names.get(str(each)) for each in objects}):
                    atoms[fluent(*objects)] = place in names
        holds = [atom for atom, is_so in atoms.items() if is_so]
        if holds and not any(problem.initial_value(each).is_true() for each in holds):
            for atom in atoms:
                problem.set_initial_value(atom, atom == holds[0])


class _Permits:
    """Keeps the planner to steps that the robots can take, whatever the domain allows."""

    def __init__(
        self, problem: Problem, mapping: PddlMapping, setting: Setting, feedback: Feedback
    ) -> None:
        self._problem, self._mapping = problem, mapping
        self._setting, self._feedback = setting, feedback
        named = [each for goal in problem.goals for each in _subjects(goal, mapping)]
        self._wanted = {*feedback.asked} | {
            (item, place)
            for each in named
            for item in each
            for place in each
            if mapping.is_place(place)
        }
        self._deliverable: set[str] = set()

    def add(self) -> set[str]:
        """Returns the items that some robot may hand over."""
        for name, patterns in self._mapping.patterns.items():
            for number, pattern in enumerate(patterns):
                self._restrict(name, pattern, f"permitted:{name}:{number}")
        return self._deliverable

    def _restrict(self, name: str, pattern: Pattern, predicate: str) -> None:
        problem, action = self._problem, self._problem.action(name)
        parameters = [each for each in action.parameters if each.name in pattern.terms]
        permit = Fluent(predicate, _signature=parameters)
        problem.add_fluent(permit, default_initial_value=False)
        action.add_condition(StartTiming(), permit(*parameters))
        for objects in groundings(problem, parameters):
            bound = {p.name: str(each) for p, each in zip(parameters, objects, strict=True)}
            if self._allows(step := self._mapping.step(pattern, bound)):
                problem.set_initial_value(permit(*objects), True)
                self._deliverable |= {step.item} if step.hands_over else set()

    def _allows(self, step: Step) -> bool:
        skill, robot, item, place = step
        if skill not in self._setting.skills.get(robot, ()) or robot in self._feedback.absent:
            return False
        if skill == "move":  # also through waypoints that only the PDDL has
            return True
        is_known = item in self._setting.items and self._mapping.is_place(place)
        is_able = is_known and (robot, item) not in self._feedback.barred
        return is_able and (not step.hands_over or self._is_wanted(item, place))

    def _is_wanted(self, item: str, place: str) -> bool:
        """A robot leaves an item only where a request or a goal has it, if any does."""
        return (item, place) in self._wanted or all(each != item for each, _ in self._wanted)

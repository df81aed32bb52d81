"""The problem that a job's robot is told, and those that its policy is trained on."""

from collections.abc import Collection
from dataclasses import replace
from random import Random

from rrl_ros.errors import InputError
from rrl_ros.rddl.parser import parse_formula
from rrl_ros.rddl.problem import Problem, check_problem
from rrl_ros.rddl.syntax import Assignment, Cpf, Fluent, Kind, atom, operation
from rrl_ros.robot_jobs.patterns import split

_TRAINING_PROBLEMS = 24


def with_note(problem: Problem, head: str, condition: str) -> Problem:
    """Add a state fluent that becomes true when its condition does, and stays so."""
    domain, call = problem.domain, split(head)
    types = [each[1:].rstrip("0123456789") for each in call.objects] if call else []
    if not call or not all(each[0] == "?" for each in call.objects) or {*types} - {*domain.types}:
        known = ", ".join(f"?{each}" for each in domain.types)
        raise InputError(f"a note's arguments are named after their types: {known}")
    if call.name in domain.fluents:
        raise InputError(f"the domain already has a fluent '{call.name}'")
    now = atom(call.name, *call.objects)
    cpf = Cpf(replace(now, primed=True), operation("|", now, parse_formula(condition)))
    fluent = Fluent(call.name, tuple(types), Kind.STATE, "bool", False)
    domain = replace(
        domain, fluents=domain.fluents | {call.name: fluent}, cpfs=domain.cpfs | {call.name: cpf}
    )
    return check_problem(domain, problem.instance)


def without(problem: Problem, hidden: Collection[str]) -> Problem:
    visible = [each for each in problem.instance.non_fluents if each.fluent not in hidden]
    return replace(problem, instance=replace(problem.instance, non_fluents=visible))


def dealt_anew(examples: list[Problem], hidden: Collection[str]) -> list[Problem]:
    """Copies in which objects swap their hidden facts. Trained on one arrangement, a policy would
    learn that arrangement instead of how to find it out.
    """
    copies = -(-_TRAINING_PROBLEMS // len(examples)) if hidden else 1
    random = Random(0)
    return [_shuffled(each, hidden, random) for _ in range(copies) for each in examples]


def _shuffled(problem: Problem, hidden: Collection[str], random: Random) -> Problem:
    swaps = {
        type_: dict(zip(names, random.sample(names, len(names)), strict=True))
        for type_, names in problem.instance.objects.items()
    }

    def swapped(fact: Assignment) -> Assignment:
        typed = zip(problem.domain.fluents[fact.fluent].parameters, fact.objects, strict=True)
        return replace(fact, objects=tuple(swaps.get(t, {}).get(name, name) for t, name in typed))

    facts = [swapped(e) if e.fluent in hidden else e for e in problem.instance.non_fluents]
    return replace(problem, instance=replace(problem.instance, non_fluents=facts))

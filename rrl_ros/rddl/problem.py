"""A domain with one instance, checked against each other."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import product

from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.rddl.catalog import Name, find_files
from rrl_ros.rddl.expressions import DISTRIBUTIONS
from rrl_ros.rddl.parser import Document, read
from rrl_ros.rddl.syntax import (
    Aggregation,
    Assignment,
    Cpf,
    Discrete,
    Domain,
    Expr,
    Fluent,
    Instance,
    Kind,
    Operation,
    Value,
)
from rrl_ros.rddl.typecheck import NUMBERS, TypeChecker, check_arity, type_of

_COMPUTED = (Kind.STATE, Kind.INTERMEDIATE, Kind.DERIVED)


@dataclass(frozen=True)
class Problem:
    """Made by `check_problem`. The domain's CPFs come after those that they read."""

    domain: Domain
    instance: Instance

    @cached_property
    def objects(self) -> dict[str, tuple[str, ...]]:
        """The members of every type, enums included."""
        return {
            type_: values or self.instance.objects.get(type_, ())
            for type_, values in self.domain.types.items()
        }

    @cached_property
    def positions(self) -> dict[str, dict[str, int]]:
        return {
            type_: {name: position for position, name in enumerate(names)}
            for type_, names in self.objects.items()
        }

    def shape(self, types: Iterable[str]) -> tuple[int, ...]:
        return tuple(len(self.objects[type_]) for type_ in types)

    def size_of(self, *kinds: Kind) -> int:
        """How many ground fluents there are of these kinds."""
        return sum(math.prod(self.shape(each.parameters)) for each in self.domain.of_kind(*kinds))

    def groundings(self, fluent: Fluent) -> Iterator[tuple[str, ...]]:
        return product(*(self.objects[type_] for type_ in fluent.parameters))

    def index(self, fluent: Fluent, objects: Iterable[str]) -> tuple[int, ...]:
        pairs = zip(fluent.parameters, objects, strict=True)
        return tuple(self.positions[type_][name] for type_, name in pairs)


def load_problems(domain: Name, instances: Iterable[Name]) -> list[Problem]:
    domain_file, instance_files = find_files(domain, instances)
    document = read(domain_file)
    return [
        problem_from(document, document if each == domain_file else read(each))
        for each in instance_files
    ]


def load_problem(domain: Name, instance: Name) -> Problem:
    return load_problems(domain, [instance])[0]


def problem_from(domain_file: Document, instance_file: Document) -> Problem:
    return check_problem(domain_file.domain(), instance_file.instance(domain_file))


def check_problem(domain: Domain, instance: Instance) -> Problem:
    checker = TypeChecker(domain, instance.objects)
    for type_ in instance.objects:
        at = instance.declared_at.get(type_, instance.at)
        if type_ not in domain.types and instance.domain not in ("", domain.name):
            raise InputError(f"this instance is for '{instance.domain}', not '{domain.name}'", at)
        checker.check_type(type_, at)
        if domain.types[type_]:
            raise InputError(f"'{type_}' is an enum: the domain lists its values", at)
    for type_, values in domain.types.items():
        if values is None and type_ not in instance.objects:
            raise InputError(f"the instance lists no objects of type '{type_}'", instance.at)
    checked = check_domain(domain, checker)
    _check_assignments(instance.non_fluents, Kind.NON_FLUENT, domain, checker)
    _check_assignments(instance.initial_state, Kind.STATE, domain, checker)
    return Problem(checked, instance)


def check_domain(domain: Domain, checker: TypeChecker | None = None) -> Domain:
    checker = checker or TypeChecker(domain, None)
    for fluent in domain.fluents.values():
        _check_declaration(fluent, domain, checker)
    cpfs = {name: _check_cpf(cpf, domain, checker) for name, cpf in domain.cpfs.items()}
    checked = replace(
        domain,
        cpfs={name: cpfs[name] for name in _evaluation_order(cpfs, domain)},
        reward=checker.expect(domain.reward, "real", "the reward", {}),
        constraints=[
            checker.expect(each, "bool", "a constraint", {}) for each in domain.constraints
        ],
        termination=[
            checker.expect(each, "bool", "a termination", {}) for each in domain.termination
        ],
    )
    for condition in checked.constraints + checked.termination:
        for expr in expansion(condition, checked):
            if is_random(expr) or getattr(expr, "primed", False):
                raise InputError(
                    "a constraint or a termination cannot depend on chance or on the next state",
                    condition.at,
                )
    for condition in checked.termination:
        if mentions(condition, checked, {fluent.name for fluent in checked.of_kind(Kind.ACTION)}):
            raise InputError("a termination cannot depend on an action", condition.at)
    return checked


def expansion(expr: Expr, domain: Domain) -> Iterator[Expr]:
    """Every part of `expr`, and of the intermediate and derived fluents that it reads."""
    pending, seen = [expr], set[str]()
    while pending:
        current = pending.pop()
        yield from current.walk()
        for name in {atom.name for atom in current.atoms()} - seen:
            seen.add(name)
            if domain.fluents[name].kind in (Kind.INTERMEDIATE, Kind.DERIVED):
                pending.append(domain.cpfs[name].body)


def mentions(expr: Expr, domain: Domain, fluents: Iterable[str]) -> bool:
    names = set(fluents)
    return any(getattr(part, "name", None) in names for part in expansion(expr, domain))


def is_random(expr: Expr) -> bool:
    is_draw = isinstance(expr, Aggregation) and expr.operator.endswith("Discrete")
    return (
        is_draw
        or isinstance(expr, Discrete)
        or (
            isinstance(expr, Operation)
            and expr.operator in DISTRIBUTIONS
            and not expr.operator.endswith("Delta")
        )
    )


def _check_declaration(fluent: Fluent, domain: Domain, checker: TypeChecker) -> None:
    for type_ in fluent.parameters + (() if fluent.range in NUMBERS else (fluent.range,)):
        checker.check_type(type_, fluent.at)
    if fluent.kind == Kind.ACTION and fluent.range == "real":
        raise InputError(
            f"'{fluent.name}' is real: continuous actions are not supported", fluent.at
        )
    if fluent.kind in _COMPUTED and fluent.name not in domain.cpfs:
        raise InputError(f"the {fluent.kind} '{fluent.name}' has no CPF", fluent.at)
    if fluent.default is not None:
        _check_value(Assignment(fluent.name, (), fluent.default, fluent.at), fluent, checker)


def _check_cpf(cpf: Cpf, domain: Domain, checker: TypeChecker) -> Cpf:
    head = cpf.head
    if (fluent := domain.fluents.get(head.name)) is None:
        hint = did_you_mean(head.name, domain.fluents)
        raise InputError(f"undeclared fluent '{head.name}'{hint}", head.at)
    if fluent.kind not in _COMPUTED:
        raise InputError(f"'{head.name}' is a {fluent.kind}, so it has no CPF", head.at)
    if head.primed != (fluent.kind == Kind.STATE):
        advice = "drop the prime" if head.primed else f"write {head.name}'"
        raise InputError(f"'{head.name}' is a {fluent.kind}: {advice}", head.at)
    check_arity(head.name, len(fluent.parameters), len(head.operands), head.at)
    if len(set(cpf.variables)) < len(head.operands):
        raise InputError("the arguments of a CPF's head must be distinct variables", head.at)
    scope = dict(zip(cpf.variables, fluent.parameters, strict=True))
    return Cpf(head, checker.expect(cpf.body, fluent.range, f"the CPF of '{head.name}'", scope))


def _evaluation_order(cpfs: dict[str, Cpf], domain: Domain) -> list[str]:
    reads = {
        name: [
            atom.name
            for atom in cpf.body.atoms()
            if atom.name in cpfs and (atom.primed or domain.fluents[atom.name].kind != Kind.STATE)
        ]
        for name, cpf in cpfs.items()
    }
    try:
        return list(TopologicalSorter(reads).static_order())
    except CycleError as error:
        cycle = error.args[1]
        raise InputError(
            f"these CPFs form a cycle: {' needs '.join(reversed(cycle))}", cpfs[cycle[0]].head.at
        ) from None


def _check_assignments(
    assignments: list[Assignment], kind: Kind, domain: Domain, checker: TypeChecker
) -> None:
    given: dict[tuple[str, tuple[str, ...]], Value] = {}
    for each in assignments:
        if (fluent := domain.fluents.get(each.fluent)) is None:
            hint = did_you_mean(each.fluent, domain.fluents)
            raise InputError(f"undeclared fluent '{each.fluent}'{hint}", each.at)
        if fluent.kind != kind:
            raise InputError(f"'{each.fluent}' is a {fluent.kind}, not a {kind}", each.at)
        check_arity(each.fluent, len(fluent.parameters), len(each.objects), each.at)
        for name, type_ in zip(each.objects, fluent.parameters, strict=True):
            checker.require(f"@{name}", type_, "an argument", each.at)
        _check_value(each, fluent, checker)
        if given.setdefault((each.fluent, each.objects), each.value) != each.value:
            raise InputError(f"'{each.fluent}' is given two different values here", each.at)


def _check_value(given: Assignment, fluent: Fluent, checker: TypeChecker) -> None:
    if isinstance(given.value, float) and not math.isfinite(given.value):
        raise InputError(f"the value of '{fluent.name}' is too large", given.at)
    if isinstance(given.value, bool) and fluent.range != "bool":
        raise InputError(f"the value of '{fluent.name}' must be {fluent.range}, not bool", given.at)
    checker.require(type_of(given.value), fluent.range, f"the value of '{fluent.name}'", given.at)

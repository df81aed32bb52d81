"""What the generators share."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Annotated

from pydantic import Field

from rrl_ros.files import bundled
from rrl_ros.rddl.parser import read
from rrl_ros.rddl.problem import Problem, check_problem
from rrl_ros.rddl.syntax import Assignment, Domain, Instance, Kind, Value

Count = Annotated[int, Field(ge=1, le=10_000)]
Side = Annotated[int, Field(ge=2, le=100)]


@cache
def bundled_domain(name: str) -> Domain:
    return read(bundled(f"rddl/{name}/domain.rddl")).domain()


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number + 1}" for number in range(count)]


def fact(fluent: str, *objects: str, value: Value = True) -> Assignment:
    return Assignment(fluent, objects, value)


def assemble(
    name: str, objects: Mapping[str, Sequence[str]], facts: Iterable[Assignment], horizon: int
) -> Problem:
    """An instance of the domain rddl/`name`, from its non-fluents and its initial state."""
    domain, given = bundled_domain(name), list(facts)
    non_fluents, state = (
        [each for each in given if domain.fluents[each.fluent].kind == kind]
        for kind in (Kind.NON_FLUENT, Kind.STATE)
    )
    listed = {type_: tuple(names) for type_, names in objects.items()}
    return check_problem(
        domain, Instance(f"{name}_instance", name, listed, non_fluents, state, horizon)
    )

"""What a model is learned from: a domain's declarations, and the steps taken in its instances."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rrl_ros.errors import InputError, Location
from rrl_ros.kernels import Floats, Ints
from rrl_ros.rddl.compiler import check_hidden
from rrl_ros.rddl.formulas import any_atom
from rrl_ros.rddl.names import Names
from rrl_ros.rddl.parser import read
from rrl_ros.rddl.problem import Problem, check_problem
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.rddl.syntax import Cpf, Domain, Instance, Kind

VARIABLE_LIMIT = 20_000
"""The most state variables and actions that an instance to learn from may have."""


class Step(NamedTuple):
    state: Floats
    actions: Ints
    reward: float
    """NaN if it is not known."""
    next_state: Floats
    legal: Ints | None = None
    """All the actions that could have been taken, if they are known."""
    refused: bool = False
    terminal: bool = False


@dataclass
class History:
    """The steps in one instance. `problem` has its declarations, and none of its dynamics."""

    problem: Problem
    hidden: Collection[str] = ()
    steps: list[Step] = field(default_factory=list)

    @classmethod
    def blank(cls, domain: Domain, instance: Instance, hidden: Collection[str] = ()) -> "History":
        problem = check_problem(declarations_of(domain), instance)
        check_hidden(domain, hidden)
        if (size := problem.size_of(Kind.STATE, Kind.ACTION)) > VARIABLE_LIMIT:
            cause = f"this has {size:,} state variables and actions; learn a model from instances "
            raise InputError(cause + f"with at most {VARIABLE_LIMIT:,}", instance.at)
        return cls(problem, hidden)

    @cached_property
    def names(self) -> Names:
        return Simulator(self.problem).names


def load_histories(
    domain: Path, instances: list[Path], hidden: Collection[str]
) -> dict[str, History]:
    """With no steps yet, by the names of the instances' files. The domain needs no CPFs."""
    document, found = read(domain), {}
    for each in instances:
        if each.stem in found:
            raise InputError("a log cannot tell two instances of this name apart", Location(each))
        found[each.stem] = History.blank(document.domain(), read(each).instance(document), hidden)
    return found


def untried(histories: Sequence[History]) -> list[str]:
    """The action fluents that no step has taken."""
    done = {
        each.names.actions[action].name
        for each in histories
        for step in each.steps
        for action in (() if step.refused else step.actions)
    }
    return [e.name for e in histories[0].problem.domain.of_kind(Kind.ACTION) if e.name not in done]


def declarations_of(domain: Domain) -> Domain:
    """The same types and fluents, in a world where nothing ever happens."""
    kept = domain.of_kind(Kind.NON_FLUENT, Kind.STATE, Kind.ACTION)
    for each in kept:
        if each.kind == Kind.ACTION and each.range == "int":
            raise InputError(
                f"a model takes Boolean and enum actions, and '{each.name}' is int", each.at
            )
        if each.kind == Kind.STATE and domain.types.get(each.range, ()) is None:
            raise InputError(f"cannot learn how '{each.name}' changes: it is an object", each.at)
    cpfs = {
        each.name: Cpf(replace(any_atom(each), primed=True), any_atom(each))
        for each in domain.of_kind(Kind.STATE)
    }
    return Domain(domain.name, domain.at, domain.types, {each.name: each for each in kept}, cpfs)

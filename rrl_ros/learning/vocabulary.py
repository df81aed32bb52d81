"""What a policy can speak of: the visible facts, the actions, and its contexts (Ng §3.4.2)."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rrl_ros.errors import InputError
from rrl_ros.learning.goals import Goal, infer_goals
from rrl_ros.logic.literals import Literal
from rrl_ros.rddl.compiler import Probe, check_hidden
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.rddl.syntax import Constant, Domain, Kind, Variable, atom, operation

_STEPS_TO_TELL = 50

Signatures = dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class Vocabulary:
    fluents: Signatures
    actions: Signatures
    hidden: tuple[str, ...]
    goals: tuple[Goal, ...]
    location: str | None
    """The fluent whose last argument says where the agent is."""

    @cached_property
    def types(self) -> list[str]:
        signatures = (*self.fluents.values(), *self.actions.values())
        return sorted({type_ for signature in signatures for type_ in signature})

    @cached_property
    def definitions(self) -> dict[str, Probe]:
        """Every predicate, as an expression of the state.

        `type:T` holds for each object of type T, and `wanted:T` for those in an active goal.
        """
        probes: dict[str, Probe] = {}
        for name, types in self.fluents.items():
            scope = tuple((f"?{place}", type_) for place, type_ in enumerate(types))
            probes[name] = atom(name, *(variable for variable, _ in scope)), scope
        for type_ in self.types:
            scope = (("?", type_),)
            probes[f"type:{type_}"] = Constant(True), scope
            if wanted := [
                each for goal in self.goals for each in goal.involving(Variable("?"), type_)
            ]:
                probes[f"wanted:{type_}"] = operation("|", *wanted), scope
        return probes

    @cached_property
    def predicates(self) -> Signatures:
        return {
            name: tuple(type_ for _, type_ in scope)
            for name, (_, scope) in self.definitions.items()
        }

    @cached_property
    def ranges(self) -> dict[str, Literal]:
        """A free variable is named after its type, and ranges over it."""
        return {type_: Literal(f"type:{type_}", (type_,)) for type_ in self.types}

    def hiding(self, hidden: Collection[str], domain: Domain) -> "Vocabulary":
        check_hidden(domain, hidden)
        return replace(
            self,
            fluents={name: types for name, types in self.fluents.items() if name not in hidden},
            hidden=tuple(sorted({*self.hidden, *hidden})),
            goals=tuple(
                goal
                for goal in self.goals
                if not any(each.predicate in hidden for each in goal.given)
            ),
        )

    def check_fits(self, domain: Domain) -> None:
        """Refuse a domain that lacks a fluent that the policy reads, or has other actions."""
        for known, found in (
            (self.fluents, _signatures(domain, Kind.STATE, Kind.NON_FLUENT)),
            (self.actions, _signatures(domain, Kind.ACTION)),
            (_signatures(domain, Kind.ACTION), self.actions),
        ):
            for name, types in known.items():
                if found.get(name) != types:
                    raise InputError(
                        f"the policy was trained on another domain: the two do not share "
                        f"{name}({', '.join(types)})",
                        domain.at,
                    )


def infer_vocabulary(problems: list[Problem], hidden: Collection[str]) -> Vocabulary:
    domain = problems[0].domain
    for fluent in domain.of_kind(Kind.ACTION):
        if fluent.range != "bool" or fluent.default:
            raise InputError(
                "the learner needs actions that are bool, and false by default", fluent.at
            )
    everything = Vocabulary(
        fluents=_signatures(domain, Kind.STATE, Kind.NON_FLUENT),
        actions=_signatures(domain, Kind.ACTION),
        hidden=(),
        goals=tuple(infer_goals(problems)),
        location=_infer_location(problems[0]),
    )
    return everything.hiding(hidden, domain)


def _signatures(domain: Domain, *kinds: Kind) -> Signatures:
    return {each.name: each.parameters for each in domain.of_kind(*kinds) if each.range == "bool"}


def _infer_location(problem: Problem) -> str | None:
    """A fluent whose last argument an action chooses, and that is always true of just one thing."""
    domain, simulator = problem.domain, Simulator(problem)
    visited = []
    for _ in range(_STEPS_TO_TELL):
        visited.append(simulator.state)
        simulator.step(simulator.random_action())
    names = np.array([variable.name for variable in simulator.names.variables])
    for name in _signatures(domain, Kind.STATE):
        place = set(domain.cpfs[name].head.operands[-1:])
        is_steered = any(
            domain.fluents[each.name].kind == Kind.ACTION and place & set(each.operands)
            for each in domain.cpfs[name].body.atoms()
        )
        if is_steered and (np.array(visited)[:, names == name].sum(axis=1) == 1).all():
            return name
    return None

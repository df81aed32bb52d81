"""What a policy can speak of: the visible facts, the actions, and its contexts (Ng §3.4.2)."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from rrl_ros.errors import InputError
from rrl_ros.learning.goals import Goal, infer_goals
from rrl_ros.logic.literals import Literal
from rrl_ros.rddl.compiler import Probe, check_hidden
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Constant, Domain, Kind, Variable, atom, operation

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
    everything = Vocabulary(
        fluents=_signatures(domain, Kind.STATE, Kind.NON_FLUENT),
        actions=_signatures(domain, Kind.ACTION),
        hidden=(),
        goals=tuple(infer_goals(problems)),
        location=_infer_location(problems),
    )
    return everything.hiding(hidden, domain)


def _signatures(domain: Domain, *kinds: Kind) -> Signatures:
    return {each.name: each.parameters for each in domain.of_kind(*kinds) if each.range == "bool"}


def _infer_location(problems: list[Problem]) -> str | None:
    """The fluent with one true grounding at the start, whose last argument an action chooses."""
    domain = problems[0].domain
    for name, types in _signatures(domain, Kind.STATE).items():
        cpf = domain.cpfs[name]
        steered = any(
            domain.fluents[each.name].kind == Kind.ACTION and cpf.head.operands[-1] in each.operands
            for each in (cpf.body.atoms() if types else ())
        )
        if steered and all(
            sum(each.fluent == name and bool(each.value) for each in problem.instance.initial_state)
            == 1
            for problem in problems
        ):
            return name
    return None

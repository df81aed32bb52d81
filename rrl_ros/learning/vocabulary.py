"""What a policy can speak of: the visible fluents, the actions, and what is known of the domain."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise

from rrl_ros.errors import InputError
from rrl_ros.learning.inference.actions import advice_for, check_advice
from rrl_ros.learning.inference.goals import Goal, as_goal
from rrl_ros.learning.inference.knowledge import Knowledge, infer_knowledge
from rrl_ros.logic.concepts import Sort
from rrl_ros.logic.literals import Literal
from rrl_ros.rddl.compiler import Probe, check_hidden
from rrl_ros.rddl.formulas import ALWAYS, all_of, any_of, quantified, substituted
from rrl_ros.rddl.parser import parse_formula
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.rddl.syntax import (
    Atom,
    Constant,
    Domain,
    Expr,
    Ground,
    Kind,
    TypedVariables,
    Value,
    Variable,
    atom,
    operation,
)
from rrl_ros.rddl.typecheck import NUMBERS, TypeChecker

Signature = tuple[str, ...]
Signatures = dict[str, Signature]
SHARED, DOING_NOTHING = 0, 1
"""The first two blocks of features. The actions' follow."""


@dataclass(frozen=True)
class Vocabulary:
    fluents: Signatures
    actions: Signatures
    """The types of their parameters, then their range."""
    amounts: dict[str, tuple[int, ...]]
    """The values that each int action may take."""
    enums: dict[str, tuple[str, ...]]
    coordinates: tuple[Sort, ...]
    """Pairs of types that only name a thing together, as x and y name a cell."""
    hidden: tuple[str, ...]
    knowledge: Knowledge
    atoms: tuple[Ground, ...] = ()
    """The facts about particular objects that a ground approximation reads."""
    advice: tuple[str, ...] = ()
    """When each action was of any use, in a model that the policy was trained in. It has never had
    the choice of one elsewhere.
    """
    for_rules: bool = False
    """Whether it has the further predicates of a rule list."""

    @cached_property
    def goals(self) -> list[Goal]:
        return [as_goal(parse_formula(each)) for each in self.knowledge.goals or ()]

    @cached_property
    def types(self) -> list[str]:
        used = {
            type_ for each in (*self.fluents.values(), *self.actions.values()) for type_ in each
        }
        return sorted(used - {*NUMBERS})

    @cached_property
    def blocks(self) -> Signatures:
        """An action whose value is an object takes it as one more argument. An int action has a
        block for each value.
        """
        blocks: Signatures = {"(any action)": (), "noop": ()}
        for name, (*parameters, range_) in self.actions.items():
            for label in [f"{name}={each}" for each in self.amounts.get(name, ())] or [name]:
                blocks[label] = (*parameters, *[range_] * (range_ not in NUMBERS))
        return blocks

    def block_of(self, action: str, value: Value) -> int:
        if amounts := self.amounts.get(action):
            action = f"{action}={min(amounts, key=lambda each: abs(each - float(value)))}"
        return [*self.blocks].index(action)

    def partner_of(self, type_: str) -> str:
        """The other coordinate."""
        return {one: other for pair in self.coordinates for one, other in (pair, pair[::-1])}[type_]

    def slots(self, signature: Signature) -> list[tuple[int, ...]]:
        """The positions that name each thing: one, or two for coordinates."""
        slots: list[tuple[int, ...]] = []
        for place in range(len(signature)):
            if (
                slots[-1:] == [(place - 1,)]
                and signature[place - 1 : place + 1] in self.coordinates
            ):
                slots[-1] = (place - 1, place)
            else:
                slots.append((place,))
        return slots

    @cached_property
    def definitions(self) -> dict[str, Probe]:
        return self.define([ALWAYS] * len(self.goals))

    def define(self, standing: Sequence[Expr]) -> dict[str, Probe]:
        """Every predicate, as an expression of the state.

        `type:S` holds for each thing of sort S, and `wanted:S` for those in an active goal. A goal
        is active only while its entry in `standing` holds.
        """
        goals = [*zip(self.goals, standing, strict=True)]
        probes: dict[str, Probe] = {}
        for name, (*parameters, range_) in self.fluents.items():
            scope = _scope(parameters)
            probes[name] = (fact := atom(name, *dict(scope))), scope
            if range_ not in NUMBERS:
                probes[name] = operation("==", fact, Variable("?")), (*scope, ("?", range_))
                for value in self.enums.get(range_, ()):
                    probes[f"{name}=@{value}"] = operation("==", fact, Constant(value)), scope
        for sort in (*((type_,) for type_ in self.types), *self.coordinates):
            scope = _scope(sort)
            probes[f"type:{','.join(sort)}"] = ALWAYS, scope
            if wanted := [each for goal in goals for each in self._involving(*goal, scope)]:
                probes[f"wanted:{','.join(sort)}"] = any_of(wanted), scope
        for type_ in self.types:
            if self.for_rules or any(each.count(type_) > 1 for each in self.blocks.values()):
                scope = _scope((type_, type_))
                probes[f"same:{type_}"] = operation("==", *map(Variable, dict(scope))), scope
            for value in self.enums.get(type_, ()):
                is_value = operation("==", Variable("?"), Constant(value))
                probes[f"is:{type_}@{value}"] = is_value, (("?", type_),)
        for each in self.atoms:
            probes[f"ground:{each}"] = (
                Atom(each.name, operands=tuple(map(Constant, each.objects))),
                (),
            )
        return probes | dict(self._open_goals(goals) if self.for_rules else ())

    def _open_goals(self, goals: list[tuple[Goal, Expr]]) -> Iterator[tuple[str, Probe]]:
        """`wanted_on` holds for the objects of each active goal that ends in `on`, and `goal:n`
        for those in the nth place, counting through all kinds of goal.
        """
        places, taken = count(), {*self.fluents}
        for goal, stands in goals:
            variables, is_active = goal.active
            condition = all_of([is_active, stands])
            if len(variables) > 1:
                name = "_".join(["wanted", *[each.name for each in goal.target.atoms()][-1:]])
                while name in taken:
                    name += "_too"
                taken.add(name)
                yield name, (condition, variables)
            for own in variables:
                others = tuple(each for each in variables if each != own)
                yield f"goal:{next(places)}", (quantified("exists", others, condition), (own,))

    def _involving(self, goal: Goal, stands: Expr, scope: TypedVariables) -> Iterator[Expr]:
        """For each place that `scope` could have in an active goal, whether it does."""
        variables, is_active = goal.active
        for first in range(len(variables)):
            own = variables[first : first + len(scope)]
            if [type_ for _, type_ in own] == [type_ for _, type_ in scope]:
                others = tuple(each for each in variables if each not in own)
                names: dict[Expr, Expr] = {
                    Variable(old): Variable(new)
                    for (old, _), (new, _) in zip(own, scope, strict=True)
                }
                yield quantified("exists", others, substituted(all_of([is_active, stands]), names))

    @cached_property
    def predicates(self) -> Signatures:
        return {
            name: tuple(type_ for _, type_ in scope)
            for name, (_, scope) in self.definitions.items()
        }

    @cached_property
    def numeric(self) -> set[str]:
        return {name for name, types in self.fluents.items() if types[-1] in ("int", "real")}

    @cached_property
    def ranges(self) -> dict[str, Literal]:
        """A free variable is named after its type, and ranges over it."""
        return {type_: Literal(f"type:{type_}", (type_,)) for type_ in self.types}

    def check_domain(self, domain: Domain) -> None:
        """Refuse one that lacks a fluent that the policy reads, or has other actions."""
        for known, found in (
            (self.fluents, _signatures(domain, Kind.STATE, Kind.NON_FLUENT)),
            (self.actions, _signatures(domain, Kind.ACTION)),
            (_signatures(domain, Kind.ACTION), self.actions),
            (self.enums, {type_: values or () for type_, values in domain.types.items()}),
        ):
            for name, types in known.items():
                if found.get(name) != types:
                    cause = f"the policy was trained on another domain: they differ in '{name}'"
                    raise InputError(cause, domain.at)

    def hidden_in(self, domain: Domain) -> list[str]:
        return [each for each in self.hidden if each in domain.fluents]

    def advice_in(self, problem: Problem) -> list[Expr]:
        """Preconditions for the agent alone: the problem's own advice, and the model's."""
        checker = TypeChecker(problem.domain, problem.instance.objects)
        try:
            kept = [checker.expect(parse_formula(e), "bool", "advice", {}) for e in self.advice]
            check_advice(kept, problem.domain, self.hidden)
        except InputError as error:
            cause = f"the policy's advice does not fit this problem: {error.cause}"
            raise InputError(cause, problem.instance.at) from None
        return [*advice_for(problem, self.hidden), *kept]

    def check_fits(self, problem: Problem) -> None:
        self.check_domain(problem.domain)
        for each in self.atoms:
            fluent = problem.domain.fluents[each.name]
            for name, type_ in zip(each.objects, fluent.parameters, strict=True):
                if name not in problem.positions[type_]:
                    cause = f"a ground approximation needs its own objects, and '{name}' is missing"
                    raise InputError(cause, problem.instance.at)


def infer_vocabulary(
    problems: list[Problem], hidden: Collection[str], given: Knowledge = Knowledge(), *,
    for_rules: bool = False,
) -> Vocabulary:  # fmt: skip
    domain = problems[0].domain
    check_hidden(domain, hidden)
    fluents = _signatures(domain, Kind.STATE, Kind.NON_FLUENT)
    return Vocabulary(
        fluents={name: types for name, types in fluents.items() if name not in hidden},
        actions=_signatures(domain, Kind.ACTION),
        amounts=_amounts(problems),
        enums={type_: values for type_, values in domain.types.items() if values},
        coordinates=_coordinates(domain),
        hidden=tuple(sorted(set(hidden))),
        knowledge=infer_knowledge(problems, hidden, given),
        for_rules=for_rules,
    )


def _scope(types: Collection[str]) -> TypedVariables:
    """Names that RDDL cannot spell, so that none is a goal's own."""
    return tuple((f"?#{place}", type_) for place, type_ in enumerate(types))


def _signatures(domain: Domain, *kinds: Kind) -> Signatures:
    return {each.name: (*each.parameters, each.range) for each in domain.of_kind(*kinds)}


def _amounts(problems: list[Problem]) -> dict[str, tuple[int, ...]]:
    names = [each.name for each in problems[0].domain.of_kind(Kind.ACTION) if each.range == "int"]
    found = [Simulator(problem).names.other_values for problem in problems if names]
    return {
        name: tuple(sorted({int(value) for each in found for value in each[name]}))
        for name in names
    }


def _coordinates(domain: Domain) -> tuple[Sort, ...]:
    changing = [each.parameters for each in domain.of_kind(Kind.STATE, Kind.ACTION)]
    fixed = [each.parameters for each in domain.of_kind(Kind.NON_FLUENT)]

    def is_a_cell(pair: tuple[str, str]) -> bool:
        are_inseparable = all(
            each.count(pair[0]) == each.count(pair[1]) == [*pairwise(each)].count(pair)
            for each in changing
        )
        return are_inseparable and all(any(each.count(t) > 1 for each in fixed) for t in pair)

    return tuple(filter(is_a_cell, dict.fromkeys(p for each in changing for p in pairwise(each))))

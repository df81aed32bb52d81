"""Reads goals out of a domain's reward (Ng §3.4.2), or else out of its termination."""

from collections.abc import Iterator
from typing import NamedTuple

from rrl_ros.learning.inference.actions import needs_of
from rrl_ros.learning.inference.rewards import Term, can_be_earned_again, is_a_cost, terms_of
from rrl_ros.rddl.formulas import (
    ALWAYS,
    all_of,
    at_step,
    is_observable,
    opposite,
    quantified,
    reads,
    substituted,
    variables_in,
)
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import (
    Aggregation,
    Atom,
    Constant,
    Domain,
    Expr,
    Kind,
    Operation,
    TypedVariables,
    conjuncts,
    operation,
)


class Goal(NamedTuple):
    """One goal for each binding of `variables` that makes `given` true."""

    variables: TypedVariables
    given: Expr
    """What sets the goal, which the agent cannot bring about for objects of its choice."""
    target: Expr
    """What achieves it."""

    @property
    def formula(self) -> Expr:
        body = self.target if self.given == ALWAYS else operation("=>", self.given, self.target)
        return quantified("forall", self.variables, body)

    @property
    def achieved(self) -> Expr:
        return all_of([self.given, self.target])

    @property
    def active(self) -> tuple[TypedVariables, Expr]:
        """The variables of what is wanted, and when. If any one of several things will do, they
        are those of the `exists` that meet all but its last condition.
        """
        unmet = all_of([self.given, opposite(self.target)])
        match self.formula:
            case Aggregation("exists", own, operands=(Operation("^") as body,)):
                return own, all_of([*body.operands[:-1], unmet])
        return self.variables, unmet


def as_goal(formula: Expr, variables: TypedVariables = (), given: Expr = ALWAYS) -> Goal:
    """The inverse of `Goal.formula`."""
    match formula:
        case Aggregation("forall", more):
            return as_goal(formula.operands[0], variables + more, given)
        case Operation("=>", operands=(premise, conclusion)):
            return as_goal(conclusion, variables, all_of([given, premise]))
    return Goal(variables, given, formula)


def infer_goals(problems: list[Problem]) -> tuple[list[Goal], bool]:
    """The goals, and whether nothing is to be gained once they are all achieved."""
    domain = problems[0].domain
    terms = [*dict.fromkeys(term for problem in problems for term in terms_of(problem))]
    found = {term: _goal_of(term, domain) for term in terms}
    rewarded = {term: goal for term, goal in found.items() if goal and term.sign > 0}
    # A penalty for undoing a goal is no goal of its own.
    undoing = {opposite(goal.target) for goal in rewarded.values()}
    goals = [goal for goal in dict.fromkeys(found.values()) if goal and goal.target not in undoing]
    are_all = all(found[term] or is_a_cost(term, domain) for term in terms)
    if not goals and terms and are_all and len(domain.termination) == 1:
        goals = [as_goal(*part) for part in conjuncts(domain.termination[0])]
    return goals, are_all and not any(
        can_be_earned_again(each, terms, problems[0]) for each in rewarded
    )


def _goal_of(term: Term, domain: Domain) -> Goal | None:
    if not term.sign or term.condition == ALWAYS:
        return None
    parts, existential = term.parts()
    scope = (*term.scope, *existential)
    present = [*dict.fromkeys(at_step(part, domain, primed=False) for part in parts)]
    given = [part for part in present if _is_given(part, domain)]
    rest = [part for part in present if part not in given]
    if term.sign < 0:
        target = [opposite(rest[0])] if len(rest) == 1 else []
        fixed = {name for name, _ in scope}
    else:
        target = _target(rest, given, domain)
        fixed = variables_in(all_of(given)) | {name for name, _ in term.scope}
    named = variables_in(all_of(given + target)) & {name for name, _ in scope}
    if term.sign > 0 and (named - fixed or not target):
        given, target = [], [at_step(term.condition, domain, primed=False)]
        named = variables_in(target[0]) & {name for name, _ in term.scope}
    elif term.sign > 0 and named and not term.scope:  # any one of several will do
        own = tuple(each for each in scope if each[0] in named)
        given, target, named = (
            [],
            [quantified("exists", own, all_of([*given, all_of(target)]))],
            set(),
        )
    variables = tuple(each for each in scope if each[0] in named)
    # A factor that is 0 by default lets each instance say whether it has this goal.
    switches = [
        operation("~=", each, Constant(0))
        for each in term.factors
        if isinstance(each, Atom) and not domain.fluents[each.name].default
    ]
    goal = Goal(variables, all_of([*switches, *given]), all_of(target))
    is_sound = is_observable(goal.achieved, domain) and reads(goal.target, domain, Kind.STATE)
    return goal if is_sound else None


def _target(parts: list[Expr], given: list[Expr], domain: Domain) -> list[Expr]:
    """A negated flag only keeps a reward from being paid twice. An action stands for its effect,
    and what is said only of its other arguments is how to get there, not the goal.
    """
    flags = [opposite(part) for part in parts if isinstance(opposite(part), Atom)]
    actions = [part for part in parts if reads(part, domain, Kind.ACTION)]
    kept = [part for part in parts if part not in actions and opposite(part) not in flags]
    if not actions:
        return kept
    effects = [*_effects(actions[0], domain)]
    stopping = [*map(opposite, needs_of(actions[0], domain))]
    effects = (
        [each for each in effects if each in flags]
        or [e for e in effects if given and variables_in(e) == variables_in(all_of(given))]
        or [each for each in effects if each in stopping]
    )
    if len(actions) > 1 or not effects:
        return actions
    subjects = variables_in(effects[0])
    given[:] = [part for part in given if variables_in(part) <= subjects]
    return [*(part for part in kept if variables_in(part) <= subjects), effects[0]]


def _effects(action: Expr, domain: Domain) -> Iterator[Expr]:
    """The state fluents whose CPF reads the action, with the action's arguments put in."""
    for fluent in domain.of_kind(Kind.STATE):
        cpf = domain.cpfs[fluent.name]
        for use in cpf.body.atoms():
            is_same = use.name == getattr(action, "name", None) and fluent.range == "bool"
            if is_same and set(cpf.head.operands) <= set(use.operands):
                head = at_step(cpf.head, domain, primed=False)
                yield substituted(head, dict(zip(use.operands, action.operands, strict=True)))


def _is_given(part: Expr, domain: Domain) -> bool:
    """Non-fluents, or a fluent whose objects only non-fluents choose: a revealed fact."""
    if not reads(part, domain, Kind.STATE):
        return is_observable(part, domain)
    if not isinstance(part, Atom) or domain.fluents[part.name].kind != Kind.STATE:
        return False
    cpf = domain.cpfs[part.name]
    choosers = {
        domain.fluents[each.name].kind
        for each in cpf.body.atoms()
        if each.name != part.name and set(each.operands) & set(cpf.head.operands)
    }
    return choosers == {Kind.NON_FLUENT}

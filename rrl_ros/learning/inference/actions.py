"""When an action can be taken, and when it can change anything.

Many domains state no preconditions, and let an action do nothing where it does not apply. Leaving
those actions out spares a learner most of its exploration.
"""

from collections.abc import Collection, Iterator

from rrl_ros.errors import InputError
from rrl_ros.learning.inference.rewards import Term, needs_an_action, terms_of
from rrl_ros.rddl.constraints import possibly, split_constraints
from rrl_ros.rddl.formulas import (
    ALWAYS,
    NEVER,
    all_of,
    any_atom,
    any_of,
    is_observable,
    opposite,
    quantified,
    reads,
    scope_of,
    substituted,
    variables_in,
)
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import (
    Aggregation,
    Atom,
    Domain,
    Expr,
    Fluent,
    Kind,
    Operation,
    TypedVariables,
    Variable,
    conjuncts,
    operation,
)


def advice_for(problem: Problem, hidden: Collection[str]) -> list[Expr]:
    """Preconditions that only rule out actions which would change nothing, and earn nothing."""
    domain = problem.domain
    if any(_guard(*part, domain) is None for part in _preconditions(domain)):
        return []  # to do nothing instead might be illegal
    if not any(reads(each.body, domain, Kind.ACTION) for each in domain.cpfs.values()):
        return []  # such as bare declarations, which say nothing of what actions do
    effects = {each: _has_effect(each, problem, hidden) for each in domain.of_kind(Kind.ACTION)}
    return [
        quantified("forall", scope_of(each), operation("=>", any_atom(each), effect))
        for each, effect in effects.items()
        if effect != ALWAYS
    ]


def check_advice(advice: list[Expr], domain: Domain, hidden: Collection[str]) -> None:
    for part in (part for each in advice for part in conjuncts(each)):
        guard = _guard(*part, domain)
        if not (guard and is_observable(guard[1], domain, hidden)):
            raise InputError("it must say what visible condition one action needs")


def needs_of(use: Expr, domain: Domain) -> Iterator[Expr]:
    """The parts of an action's preconditions, with these arguments put in."""
    for guard in filter(None, (_guard(*part, domain) for part in _preconditions(domain))):
        if isinstance(use, Atom) and guard[0].name == use.name:
            changes = dict(zip(any_atom(guard[0]).operands, use.operands, strict=True))
            yield from (substituted(part, changes) for part, _ in conjuncts(guard[1]))


def stuck(problem: Problem, hidden: Collection[str]) -> Expr:
    """No action is both legal and of any use."""
    domain = problem.domain
    needs: dict[Fluent, list[Expr]] = {each: [] for each in domain.of_kind(Kind.ACTION)}
    advised = (part for each in advice_for(problem, hidden) for part in conjuncts(each))
    for part in [*_preconditions(domain)] or advised:
        if guard := _guard(*part, domain):
            needs[guard[0]].append(possibly(guard[1], domain, hidden))
    if not all(needs.values()):
        return NEVER
    return all_of(
        opposite(quantified("exists", scope_of(action), all_of(conditions)))
        for action, conditions in needs.items()
    )


def _preconditions(domain: Domain) -> Iterator[tuple[Expr, TypedVariables]]:
    return (part for each in split_constraints(domain)[0] for part in conjuncts(each))


def _guard(body: Expr, scope: TypedVariables, domain: Domain) -> tuple[Fluent, Expr] | None:
    """`action => condition`, with the condition in the terms of `scope_of(action)`."""
    match body:
        case Operation("=>", operands=(Atom(name) as use, condition)) if domain.fluents[
            name
        ].kind == Kind.ACTION and not reads(condition, domain, Kind.ACTION):
            rewritten = _about(use, condition, scope, "forall", domain)
            return None if rewritten is None else (domain.fluents[name], rewritten)
    return None


def _about(
    use: Atom, condition: Expr, scope: TypedVariables, quantifier: str, domain: Domain
) -> Expr | None:
    """None unless the action's arguments are distinct variables."""
    if len({each for each in use.operands if isinstance(each, Variable)}) < len(use.operands):
        return None
    free = variables_in(condition) - variables_in(use)
    others = tuple(each for each in dict(scope).items() if each[0] in free)
    own = map(Variable, dict(scope_of(domain.fluents[use.name])))
    changes: dict[Expr, Expr] = dict(zip(use.operands, own, strict=True))
    return substituted(quantified(quantifier, others, condition), changes)


def _has_effect(action: Fluent, problem: Problem, hidden: Collection[str]) -> Expr:
    """Wherever the action appears, it is part of a conjunction whose other parts must hold too."""
    domain = problem.domain
    if action.range != "bool" or action.default:
        return ALWAYS
    places = [
        (cpf.body, tuple(zip(cpf.variables, domain.fluents[name].parameters, strict=True)))
        for name, cpf in domain.cpfs.items()
    ]
    # Where the action itself is charged for, leaving it out loses nothing.
    charged = {id(term.condition) for term in terms_of(problem) if term.sign < 0}
    decided = {id(each) for body, _ in places for each in _decided_by_a_test(body, problem)}
    conditions = []
    for body, scope in [*places, (domain.reward, ())]:
        for use, beside, inner in _uses(body, action.name, [], scope):
            visible = all_of(each for each in beside if is_observable(each, domain, hidden))
            if id(use) not in charged and id(use) not in decided:
                conditions.append(_about(use, visible, inner, "exists", domain) or ALWAYS)
    return ALWAYS if ALWAYS in conditions else any_of(dict.fromkeys(conditions))


def _decided_by_a_test(expr: Expr, problem: Problem) -> Iterator[Atom]:
    """With one action a step, a branch that only an action can open adds nothing to its test."""
    for part in expr.walk() if problem.instance.concurrency == 1 else ():
        is_a_branch = isinstance(part, Operation) and part.operator == "if"
        if is_a_branch and needs_an_action(Term(part.operands[0]), problem.domain):
            yield from part.operands[1].atoms()


def _uses(
    expr: Expr, action: str, beside: list[Expr], scope: TypedVariables
) -> Iterator[tuple[Atom, list[Expr], TypedVariables]]:
    if isinstance(expr, Atom) and expr.name == action:
        yield expr, beside, scope
    if isinstance(expr, Aggregation):
        shadowed = set(dict(expr.variables))
        beside = [each for each in beside if not variables_in(each) & shadowed]
        scope += expr.variables
    is_conjunction = isinstance(expr, Operation) and expr.operator == "^"
    for operand in expr.operands:
        if any(each.name == action for each in operand.atoms()):
            others = [each for each in expr.operands if each is not operand and is_conjunction]
            yield from _uses(operand, action, beside + others, scope)

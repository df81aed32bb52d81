"""Learns a domain's preconditions, effects, reward and termination from steps (Ng §2.3.3)."""

from collections.abc import Sequence
from dataclasses import replace

from threadpoolctl import threadpool_limits

from rrl_ros.errors import InputError
from rrl_ros.model_learning.conditions import learn_preconditions, learn_termination
from rrl_ros.model_learning.conjunctions import Tables
from rrl_ros.model_learning.effects import cpf_of, learn_effects
from rrl_ros.model_learning.evidence import Evidence
from rrl_ros.model_learning.history import History
from rrl_ros.model_learning.luck import share_draws
from rrl_ros.model_learning.pool import Pool
from rrl_ros.model_learning.rewards import learn_reward
from rrl_ros.rddl.syntax import Atom, Cpf, Domain, Expr, Fluent, Kind


def learn_domain(histories: Sequence[History]) -> Domain:
    """It has the same declarations, and so loads with the same instances."""
    if not any(each.steps for each in histories):
        raise InputError("there is no transition to learn from")
    tables = Tables(Pool(evidence := Evidence(histories)))
    domain, done = evidence.domain, evidence.where(lambda step: not step.refused)
    effects = {each: learn_effects(each, tables, done) for each in domain.of_kind(Kind.STATE)}
    with threadpool_limits(1):  # the sums of several threads do not repeat exactly
        reward = learn_reward(tables, done)
    causes = (each for own in effects.values() for effect in own for each in effect.causes)
    draws = share_draws(causes, domain.fluents)
    return replace(
        domain,
        fluents=domain.fluents | {e: Fluent(e, (), Kind.INTERMEDIATE, "bool", None) for e in draws},
        cpfs={name: Cpf(Atom(name), draw) for name, draw in draws.items()}
        | {each.name: cpf_of(each, own, evidence) for each, own in effects.items()},
        reward=reward,
        constraints=[
            each
            for action in domain.of_kind(Kind.ACTION)
            for each in learn_preconditions(action, tables)
        ],
        termination=_termination(histories),
    )


def _termination(histories: Sequence[History]) -> list[Expr]:
    if not any(step.terminal for each in histories for step in each.steps):
        return []
    ends = [
        replace(
            each, steps=[e._replace(state=e.next_state, actions=e.actions[:0]) for e in each.steps]
        )
        for each in histories
    ]
    return learn_termination(Tables(Pool(Evidence(ends))))

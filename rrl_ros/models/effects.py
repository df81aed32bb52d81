"""Learns how each state fluent changes. An action is one more condition, so that a rule without
one is an exogenous effect.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rrl_ros.errors import InputError
from rrl_ros.kernels import Words
from rrl_ros.models.chances import CERTAINTY, NO_CHANCE, Chances
from rrl_ros.models.conjunctions import Tables
from rrl_ros.models.evidence import Evidence
from rrl_ros.models.relations import Reads, Wording, equals, flat_conjunction
from rrl_ros.models.rules import learn_rules
from rrl_ros.rddl.formulas import ALWAYS, NEVER, opposite
from rrl_ros.rddl.syntax import Atom, Constant, Cpf, Expr, Fluent, Value, atom, operation

OUTCOME_LIMIT = 24


@dataclass
class Cause:
    condition: Expr
    draw: Expr
    """Whether the outcome then comes about."""
    rows: Words
    happened: Words


class Effect(NamedTuple):
    outcome: Expr
    causes: list[Cause]


def learn_effects(fluent: Fluent, tables: Tables, steps: Words) -> list[Effect]:
    """Each is learned where the earlier ones did not come about."""
    evidence, effects = tables.evidence, []
    table = tables.about(fluent.parameters, Reads.STATE | Reads.ACTION)
    wording, chances = Wording(fluent.parameters, evidence), Chances(fluent.parameters, evidence)
    rows = table.everything & steps
    for outcome, guard, *bits in _outcomes(fluent, _head(fluent, evidence), evidence):
        possible, happened = (evidence.flat(table.axes, each) for each in bits)
        causes = [
            Cause(
                flat_conjunction([wording.condition(table.parts(own)), guard]),
                _draw(chance),
                its,
                happened,
            )
            for own, chance, its in learn_rules(table, rows & possible, happened, chances)[1]
        ]
        effects.append(Effect(outcome, causes))
        rows = rows & ~(possible & happened)
    return effects


def _head(fluent: Fluent, evidence: Evidence) -> Atom:
    return atom(fluent.name, *dict(Wording(fluent.parameters, evidence).scope))


def _draw(chance: Expr) -> Expr:
    is_sure = chance in (CERTAINTY, NO_CHANCE)
    return Constant(chance == CERTAINTY) if is_sure else operation("Bernoulli", chance)


def _outcomes(
    fluent: Fluent, now: Expr, evidence: Evidence
) -> Iterator[tuple[Expr, Expr, Words, Words]]:
    """Each with when it would be a change, as a condition and as bits, and where it came about."""
    values: list[Value] = [*(evidence.domain.types.get(fluent.range) or (True, False))]
    if fluent.range in ("int", "real"):
        pairs = [*zip(evidence.values(fluent), evidence.values(fluent, primed=True), strict=True)]
        changes = [np.round(new - old, 9) for old, new in pairs]
        values, shifts = (
            [int(each) if each % 1 == 0 else each for each in np.unique(np.hstack(own)).tolist()]
            for own in ([new[new != old] for old, new in pairs], [e[e != 0] for e in changes])
        )
        if min(len(values), len(shifts)) > OUTCOME_LIMIT:
            cause = f"it takes over {OUTCOME_LIMIT} values, and changes by as many amounts"
            raise InputError(f"cannot learn how '{fluent.name}' changes: {cause}", fluent.at)
        if len(shifts) <= len(values):
            anywhere = evidence.present(fluent.parameters)
            for shift in shifts:
                happened = evidence.bits(fluent.parameters, [each == shift for each in changes])
                yield operation("+", now, Constant(shift)), ALWAYS, anywhere, happened
            return
    for value in values:
        before, after = (evidence.having(fluent, value, primed=each) for each in (False, True))
        yield Constant(value), opposite(equals(now, value)), ~before, after


def cpf_of(fluent: Fluent, effects: list[Effect], evidence: Evidence) -> Cpf:
    body: Expr = (head := _head(fluent, evidence))
    for outcome, causes in reversed(effects):
        if fluent.range == "bool":  # only one of its two effects can apply
            falls = outcome == NEVER
            body = _first_of(
                [(e.condition, _opposed(e.draw) if falls else e.draw) for e in causes], body
            )
        elif causes:
            body = operation(
                "if", _first_of([(e.condition, e.draw) for e in causes], NEVER), outcome, body
            )
    return Cpf(replace(head, primed=True), body)


def _opposed(draw: Expr) -> Expr:
    return Constant(not draw.value) if isinstance(draw, Constant) else opposite(draw)


def _first_of(cases: list[tuple[Expr, Expr]], otherwise: Expr) -> Expr:
    for condition, result in reversed(cases):
        is_plain = (result, otherwise) == (ALWAYS, NEVER)
        otherwise = condition if is_plain else operation("if", condition, result, otherwise)
    return otherwise

"""Learns how each state fluent changes. An action is one more condition, so that a rule without
one is an exogenous effect.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

from rrl_ros.kernels import Words
from rrl_ros.model_learning.chances import CERTAINTY, NO_CHANCE, Chances
from rrl_ros.model_learning.conjunctions import Tables
from rrl_ros.model_learning.evidence import Evidence
from rrl_ros.model_learning.outcomes import outcomes_of
from rrl_ros.model_learning.relations import Reads, Wording, flat_conjunction
from rrl_ros.model_learning.rules import learn_rules
from rrl_ros.rddl.formulas import ALWAYS, NEVER, opposite
from rrl_ros.rddl.syntax import Atom, Constant, Cpf, Expr, Fluent, atom, operation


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
    for outcome, guard, possible, happened in outcomes_of(
        fluent, _head(fluent, evidence), evidence
    ):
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

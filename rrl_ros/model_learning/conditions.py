"""Learns when an action may be taken, and when an episode ends."""

from collections.abc import Iterator

import numpy as np

from rrl_ros.kernels import Words
from rrl_ros.model_learning.chances import CERTAINTY, NO_CHANCE, Chances
from rrl_ros.model_learning.conjunctions import PRICE, Conjunction, Table, Tables
from rrl_ros.model_learning.evidence import Types, count
from rrl_ros.model_learning.facts import values_of
from rrl_ros.model_learning.relations import Reads, Wording, equals, flat_conjunction
from rrl_ros.model_learning.rules import learn_rules
from rrl_ros.rddl.formulas import ALWAYS, NEVER, all_of, any_of, opposite, quantified
from rrl_ros.rddl.syntax import Expr, Fluent, atom, operation


def learn_preconditions(action: Fluent, tables: Tables) -> Iterator[Expr]:
    """From the lists of legal actions if steps have them, and else from what was tried."""
    evidence, table = tables.evidence, tables.about(action.parameters, Reads.STATE)
    wording = Wording(action.parameters, evidence)
    listed = evidence.where(lambda step: step.legal is not None)
    refused = evidence.where(lambda step: step.refused)
    for value in values_of(action, evidence):
        tried = evidence.flat(table.axes, evidence.having(action, value))
        done = tried & ~refused
        if listed.any():
            legal = evidence.flat(table.axes, evidence.legal(action, value)) | done
            rows = (table.everything & listed) | done
            condition = _possible(action.parameters, tables, rows, legal)
        else:
            needed = _always_held(table, done, tried & refused)
            condition = wording.condition(table.parts(needed))
        if condition != ALWAYS:
            use = equals(atom(action.name, *dict(wording.scope)), value)
            yield quantified("forall", wording.scope, operation("=>", use, condition))


def learn_termination(tables: Tables) -> list[Expr]:
    """`tables` are of the states that the steps led to."""
    ended = tables.evidence.where(lambda step: step.terminal)[None]
    condition = _possible((), tables, tables.evidence.present(())[None], ended)
    return [] if condition in (ALWAYS, NEVER) else [condition]


def _possible(parameters: Types, tables: Tables, rows: Words, holds: Words) -> Expr:
    table, wording = tables.about(parameters, Reads.STATE), Wording(parameters, tables.evidence)
    chances = Chances(parameters, tables.evidence)
    # Either the ways in which it can hold, or the reasons why it cannot. A maybe counts as a yes.
    (score, ways), (rival, reasons) = (
        learn_rules(table, rows, e, chances) for e in (holds, ~holds)
    )
    is_by_reasons = rival > score + PRICE
    cases, exceptions = [], list[Expr]()
    for rule in reasons if is_by_reasons else ways:
        condition = wording.condition(table.parts(rule.conjunction))
        if rule.chance == CERTAINTY if is_by_reasons else rule.chance != NO_CHANCE:
            cases.append(flat_conjunction([condition, *exceptions]))
        else:
            exceptions.append(opposite(condition))
    if ALWAYS in cases:
        return NEVER if is_by_reasons else ALWAYS
    return all_of(map(opposite, cases)) if is_by_reasons else any_of(cases)


def _always_held(table: Table, done: Words, refused: Words) -> Conjunction:
    """Of the literals that held whenever it was done, those that chance does not account for
    (Muggleton 1997): the less that they allow, the likelier is each choice that was made.
    """
    times, found, rows = count(done), list[int](), table.everything
    held = table.counts(done) == times
    while times and len(held):
        kept = np.maximum(table.counts(rows), 1) / count(rows)
        explained = count(rows & refused) - table.counts(rows & refused)
        gains = np.where(held, -times * np.log(kept) + 2 * PRICE * explained, -np.inf)
        # The simplest first: a long one may stand in for several, and only in these instances.
        worth = np.where(gains > 2 * table.prices, gains / table.prices**4, 0)
        if not worth.any():
            break
        found.append(int(worth.argmax()))
        rows = table.covered((found[-1],), rows)
    for literal in found[::-1]:
        others = tuple(each for each in found if each != literal)
        if (table.covered(others, table.everything) == rows).all():
            found.remove(literal)
    return tuple(found)

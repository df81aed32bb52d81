"""Sarjant's chapter 5, on its own examples."""

from math import inf

import numpy as np
import pytest
from support import bundled_problem

from rrl_ros.cerrla.conditions import Draft, as_draft, as_rule, split
from rrl_ros.cerrla.games import Game
from rrl_ros.cerrla.observer import Observer
from rrl_ros.cerrla.settings import Settings
from rrl_ros.cerrla.training import arena_of
from rrl_ros.learning.rule_lists.reading import parse_rules
from rrl_ros.learning.rule_lists.writing import rule_text
from rrl_ros.logic.literals import Literal
from worlds import Still, blocks


def observed(environment, episodes=30, **settings):
    observer = Observer(Game(environment), Settings(links=0, **settings), np.random.default_rng(0))
    observer.look_around(episodes)
    return observer


@pytest.fixture(scope="module")
def on():
    return observed(blocks("On"))


def draft(conditions, observer, action="move(X, Y)"):
    return as_draft(*parse_rules(f"{conditions} -> {action}", observer.arena.vocabulary).rules)


def test_the_rlgg_of_example_5_2_1():
    facts = [
        *(("block", each) for each in "abc"), ("floor", "fl"), ("highest", "a"),
        *(("clear", each) for each in ("a", "c", "fl")),
        ("on", "a", "b"), ("on", "b", "fl"), ("on", "c", "fl"),
        ("above", "a", "b"), *(("above", each, "fl") for each in "abc"),
    ]  # fmt: skip
    moves = [("move", "a", "c"), ("move", "a", "fl"), ("move", "c", "a")]
    observer = observed(Still(blocks("Stack"), facts, moves), 1)
    known = observer.actions["move"]
    whole = "block(X), clear(X), clear(Y), on(X, _), above(X, _)"
    assert {*known.rlgg} == draft(whole, observer).conditions
    assert known.precondition == draft("clear(X), clear(Y), block(X)", observer)


@pytest.mark.parametrize(
    ("premises", "conclusion", "holds"),
    [
        ("block(X)", "above(X, _)", True),
        ("block(X)", "not floor(X)", True),
        ("on(X, Y)", "above(X, Y)", True),
        ("not on(X, _)", "floor(X)", True),
        ("clear(X), on(_, X)", "floor(X)", True),
        ("above(X, Y)", "not highest(Y)", True),
        ("clear(X)", "floor(X)", False),
        ("above(X, Y)", "on(X, Y)", False),
    ],
)
def test_the_implications_of_section_5_3(on, premises, conclusion, holds):
    (implied,) = draft(conclusion, on).conditions
    assert on.actions["move"].implies(draft(premises, on).conditions, implied) == holds


@pytest.mark.parametrize(
    ("conditions", "simplified"),
    [
        ("above(X, G0), clear(X), on(X, _), on(_, Y)", "above(X, G0), floor(Y)"),
        ("not floor(Y)", "block(Y)"),
        ("floor(Y), highest(Y)", None),
    ],
)
def test_simplifying(on, conditions, simplified):
    found = on.actions["move"].simplified(draft(conditions, on).conditions)
    assert found == (simplified and draft(simplified, on))


def test_specialisations_add_a_condition_or_put_in_a_goal_object(on):
    found = {*map(as_rule, on.actions["move"].specialisations(draft("always", on), 100))}
    wanted = [draft(each, on) for each in ("floor(Y)", "not highest(X)", "above(X, G0)")]
    wanted += [
        draft("always", on, f"move({each})") for each in ("G0, Y", "X, G0", "G1, Y", "X, G1")
    ]
    assert {*map(as_rule, wanted)} <= found
    assert not {as_rule(draft(each, on)) for each in ("clear(X)", "floor(X)", "on(_, Y)")} & found
    unsimplified = observed(blocks("On"), simplify=False).actions["move"]
    assert len(unsimplified.specialisations(draft("always", on), 100)) > len(found)


@pytest.mark.parametrize("name", ["recon/rc3", "robot_inspection/ri1", "service_robot/sr1"])
def test_every_condition_that_may_be_learned_can_be_read_back(name):
    settings = Settings(links=1)
    arena = arena_of([bundled_problem(name)], (), settings)
    (observer := Observer(arena, settings, np.random.default_rng(0))).look_around(5)
    texts = [
        rule_text(as_rule(Draft(action, frozenset({each}))), arena.vocabulary)
        for action, known in observer.actions.items()
        for each in known.conditions
    ][:1000]
    assert len(texts) > 20
    rules = parse_rules("\n".join(texts), arena.vocabulary).rules
    assert [len(rule_text(each, arena.vocabulary)) for each in rules] == [*map(len, texts)]


def test_a_range_splits_into_three_or_five():
    def parts(low, high, bounds=(-inf, inf)):
        return [each.bounds for each in split(Literal("n", bounds=bounds), {"n": (low, high)})]

    assert parts(0, 52) == [(-inf, 26), (13, 39), (26, inf)]
    assert parts(0, 52, (13, 39)) == [(13, 26), (20, 32), (26, 39)]
    assert parts(-2, 6) == [(-inf, 2), (0, 4), (2, inf), (-inf, 0), (0, inf)]
    assert parts(3, 3) == []

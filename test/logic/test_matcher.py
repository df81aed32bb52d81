from itertools import product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from rrl_ros.logic.literals import UNBOUNDED, Literal
from rrl_ros.logic.matcher import Facts, encode, match, new_search, plan

ARITIES = {"any": 1, "flag": 0, "red": 1, "on": 2}
OBJECTS = range(3)
ACTIONS = list(product(OBJECTS, repeat=2))
RANGES = {name: Literal("any", (name,)) for name in "xyz"}

terms = st.sampled_from([0, 1, "x", "y", "z"])
literals = st.sampled_from(["flag", "red", "on"]).flatmap(
    lambda name: st.builds(
        Literal,
        st.just(name),
        st.tuples(*[terms] * ARITIES[name]),
        st.booleans(),
        st.just(UNBOUNDED),
    )
)
ALL_FACTS = [
    (name, row) for name in ("flag", "red", "on") for row in product(OBJECTS, repeat=ARITIES[name])
]


def matching_actions(conjunction, true):
    true = sorted(
        true | {("any", (each,)) for each in OBJECTS}, key=lambda f: [*ARITIES].index(f[0])
    )
    counts = [sum(name == predicate for name, _ in true) for predicate in ARITIES]
    rows = np.array([(*row, 0, 0)[:2] for _, row in true], np.int32)
    facts = Facts(rows, np.arange(len(true), dtype=np.int32), np.cumsum([0, *counts]), np.zeros(0))
    having = np.zeros((2, len(OBJECTS)), np.uint64)
    for bit, action in enumerate(ACTIONS):
        having[[0, 1], action] |= np.uint64(1 << bit)
    steps, everyone = plan(conjunction, RANGES), np.uint64(2 ** len(ACTIONS) - 1)
    found = match(
        encode(steps, [*ARITIES], "xyz"),
        np.arange(len(steps)),
        facts,
        having,
        everyone,
        new_search(3, 3),
    )
    return [action for bit, action in enumerate(ACTIONS) if int(found) >> bit & 1]


def by_brute_force(conjunction, true):
    def holds(values):
        binding = dict(zip([0, 1, "x", "y", "z"], values, strict=True))
        return all(
            ((each.predicate, tuple(binding[term] for term in each.terms)) in true) != each.negated
            for each in conjunction
        )

    return [a for a in ACTIONS if any(holds((*a, *rest)) for rest in product(OBJECTS, repeat=3))]


@settings(max_examples=400)
@given(st.frozensets(literals, max_size=4), st.sets(st.sampled_from(ALL_FACTS)))
def test_it_agrees_with_trying_every_binding(conjunction, true):
    assert matching_actions(conjunction, true) == by_brute_force(conjunction, true)


def test_true_parents_can_make_a_false_conjunction():
    """Ng's Example 11: each literal holds, but for a different object."""
    true = {("red", (0,)), ("on", (2, 1))}
    red, under = Literal("red", ("x",)), Literal("on", (0, "x"))
    assert (2, 0) in matching_actions(frozenset({red}), true)
    assert (2, 0) in matching_actions(frozenset({under}), true)
    assert matching_actions(frozenset({red, under}), true) == []

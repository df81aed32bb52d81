from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

from rrl_ros.logic.concept_table import FAR, Edges, Program, refresh
from rrl_ros.logic.concepts import Arc, Concept, Op, about, negation
from rrl_ros.logic.literals import Literal
from rrl_ros.logic.wording import literal_text

SIZE, THING = 4, ("thing",)
RED = Concept(Op.SOME, THING, link=(Arc("red", 1, (0,)),))
LINKS = [(Arc("on", 2, (0,), (1,)),), (Arc("on", 2, (1,), (0,)),)]
ON = LINKS[0]


def numbers_of(truths):
    links = st.sampled_from(LINKS)
    return st.one_of(
        st.builds(lambda c, link: Concept(Op.SUM, THING, (c,), link), truths, links),
        st.builds(lambda cs, link: Concept(Op.DISTANCE, THING, tuple(cs), link), st.lists(truths, min_size=1, max_size=2), links),
    )  # fmt: skip


def larger(truths):
    numbers = numbers_of(truths)
    return st.one_of(
        st.builds(negation, truths),
        st.builds(about, st.just(Op.AND), truths, truths),
        st.builds(lambda c, link: Concept(Op.SOME, THING, (c,), link), truths, st.sampled_from(LINKS)),
        st.builds(about, st.sampled_from([Op.AT_LEAST, Op.EXACTLY]), numbers, threshold=st.integers(1, 2)),
        st.builds(about, st.sampled_from([Op.LEAST, Op.MOST, Op.REACHES]), numbers),
        st.builds(about, st.sampled_from([Op.LEAST, Op.MOST, Op.CLOSER]), numbers, truths),
        st.builds(about, st.just(Op.LESS), numbers, numbers),
    )  # fmt: skip


def by_definition(concept, red, on):
    if concept == RED:
        return red
    first, *others = (by_definition(each, red, on) for each in concept.operands)
    second = others[0] if others else np.ones(SIZE)
    edges, rivals = on if concept.link == ON else on.T, first[second != 0]
    if concept.op == Op.DISTANCE:
        steps = shortest_path(edges * second[:, None], "D", unweighted=True)[:, first != 0]
        return steps.min(axis=1, initial=FAR)
    return 1.0 * {
        Op.NOT: first == 0,
        Op.AND: first * second,
        Op.SOME: edges @ first > 0,
        Op.SUM: edges @ first,
        Op.AT_LEAST: first >= concept.threshold,
        Op.EXACTLY: first == concept.threshold,
        Op.LESS: first < second,
        Op.REACHES: first < FAR,
        Op.CLOSER: first < rivals.min(initial=FAR),
        Op.LEAST: (first == rivals.min(initial=FAR)) * second * (first < FAR),
        Op.MOST: (first == rivals.max(initial=-1)) * second * (first < FAR),
    }[concept.op]  # fmt: skip


def edges_of(link):
    if link == RED.link:
        return Edges(np.arange(SIZE), np.zeros(SIZE), np.arange(SIZE), False)
    targets, sources = np.array([*product(range(SIZE), repeat=2)]).T
    inputs = SIZE + (sources * SIZE + targets if link == ON else targets * SIZE + sources)
    return Edges(sources, targets, inputs, False)


@settings(max_examples=200)
@given(
    st.recursive(st.just(RED), larger, max_leaves=5),
    st.lists(st.sets(st.integers(0, SIZE + SIZE**2 - 1), max_size=5), min_size=1, max_size=5),
)
def test_a_concept_follows_its_definition_as_the_state_changes(concept, changes):
    program, inputs = Program([concept]), np.zeros(SIZE + SIZE**2)
    table = program.table(lambda sort: SIZE, edges_of)
    for flipped in changes:
        inputs[[*flipped]] = 1 - inputs[[*flipped]]
        refresh(table, inputs)
        expected = by_definition(concept, inputs[:SIZE], inputs[SIZE:].reshape(SIZE, SIZE))
        assert table.values[-SIZE:].tolist() == expected.tolist()


ABOVE_RED = Concept(Op.DISTANCE, THING, (RED,), ON)


@pytest.mark.parametrize(
    ("concept", "text"),
    [
        (negation(Concept(Op.SOME, THING, (negation(RED),), ON)), "[no x: on(a, x) and not red(x)]"),
        (about(Op.REACHES, ABOVE_RED), "a reaches [x: red(x)] along on"),
        (about(Op.MOST, ABOVE_RED), "steps from a to [x: red(x)] along on is most"),
        (about(Op.AT_LEAST, Concept(Op.SUM, THING, (RED,), LINKS[1]), threshold=2), "count[x: on(x, a) and red(x)] >= 2"),
        (about(Op.EXACTLY, Concept(Op.SUM, THING, link=(Arc("on", 2, (1,)),)), threshold=1), "total[on(_, a)] = 1"),
    ],
)  # fmt: skip
def test_a_concept_in_words(concept, text):
    assert literal_text(Literal(concept, (0,)), lambda term: "a") == text

from collections import Counter as Tally
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import problem_of

from rrl_ros.errors import InputError
from rrl_ros.rddl.engine import Counter
from rrl_ros.rddl.joint_actions import Status, best, marginals, weigh
from rrl_ros.rddl.random_actions import refresh_for_state
from rrl_ros.rddl.rollouts import play_baseline
from rrl_ros.rddl.simulator import Simulator


def shop(
    constraints, most="pos-inf", goods=5, clashes=((0, 1), (1, 4)), action="bool, default = false"
):
    return Simulator(problem_of(f"""domain shop {{
        types {{ good : object; size : {{@none, @small, @large}}; }};
        pvariables {{
            PRICE(good) : {{ non-fluent, int, default = 1 }};
            CLASH(good, good) : {{ non-fluent, bool, default = false }};
            owned(good) : {{ state-fluent, bool, default = false }};
            buy(good) : {{ action-fluent, {action} }};
        }};
        cpfs {{ owned'(?g) = Bernoulli(0.3); }};
        reward = sum_{{?g : good}} [PRICE(?g) * {"(buy(?g) == @large)" if "size" in action else "buy(?g)"}];
        action-preconditions {{ {" ".join(constraints)} }};
    }}
    instance i {{
        objects {{ good : {{{", ".join(f"g{n}" for n in range(goods))}}}; }};
        non-fluents {{ PRICE(g1) = 2; PRICE(g2) = 3; {" ".join(f"CLASH(g{a}, g{b});" for a, b in clashes)} }};
        init-state {{ owned(g3); }}; horizon = 3; max-nondef-actions = {most};
    }}"""))  # fmt: skip


PRICES, OWNED = np.array([1, 2, 3, 1, 1]), np.array([0, 0, 0, 1, 0], bool)
NO_CLASH = "forall_{?g : good, ?h : good} [CLASH(?g, ?h) => ~(buy(?g) ^ buy(?h))];"
RULES = {
    "forall_{?g : good} [buy(?g) => ~owned(?g)];": lambda b: not (b & OWNED).any(),
    "[sum_{?g : good} [PRICE(?g) * buy(?g)]] <= 3 + owned(g3);": lambda b: PRICES @ b <= 4,
    "[sum_{?g : good} [buy(?g)]] == 2;": lambda b: b.sum() == 2,
    "[sum_{?g : good} [buy(?g)]] < 4;": lambda b: b.sum() < 4,
    "exists_{?g : good} [buy(?g) ^ PRICE(?g) > 1];": lambda b: b[1] or b[2],
    "buy(g0) - buy(g2) + buy(g4) <= 0;": lambda b: int(b[0]) + b[4] <= b[2],
    "owned(g3) => (buy(g0) <=> buy(g3));": lambda b: b[0] == b[3],
    "max[buy(g1), buy(g2)] * [prod_{?g : good} [1 + buy(?g)]] ~= 4;": lambda b: (
        not (b[1:3].any() and b.sum() == 2)
    ),
    "buy(g4) => PRICE(g4) > 5;": lambda b: not b[4],
    NO_CLASH: lambda b: not (b[1] and (b[0] or b[4])),
}


def by_listing(constraints, most):
    sets = (each for size in range(most + 1) for each in combinations(range(1, 6), size))
    return [
        each
        for each in sets
        if all(RULES[rule](np.isin(range(1, 6), each)) for rule in constraints)
    ]


@given(
    st.lists(st.sampled_from([*RULES]), max_size=4),
    st.integers(1, 5),
    st.permutations([-2, -1, 0.5, 4, 8]),
)
def test_sampling_and_searching_agree_with_listing(constraints, most, scores):
    simulator, legal, scores = (
        shop(constraints, most),
        by_listing(constraints, most),
        np.array([0, *scores]),
    )
    assert [each for each in simulator.legal_actions() if each] == [
        each[0] for each in legal if len(each) == 1
    ]
    if legal:
        drawn = Tally(tuple(sorted(simulator.random_action())) for _ in range(30 * len(legal)))
        assert set(drawn) == set(legal)
        assert len(legal) == 1 or stats.chisquare([*drawn.values()]).pvalue > 1e-5
    if legal and simulator.takes_sets:
        found = simulator.found[: best(simulator.diagram, scores, simulator.found)]
        assert scores[found].sum() == max(scores[[*each]].sum() for each in legal)


@given(
    st.lists(st.sampled_from([*RULES]), max_size=4),
    st.integers(2, 5),
    st.permutations([0.1, 0.5, 1, 3, 20]),
)
def test_a_set_is_as_likely_as_the_product_of_its_odds(constraints, most, odds):
    simulator, legal, odds = (
        shop(constraints, most),
        by_listing(constraints, most),
        np.array([1, *odds]),
    )
    status = refresh_for_state(simulator.engine, simulator.diagram)
    assert status == (Status.READY if legal else Status.EMPTY)
    if legal:
        weigh(simulator.diagram, odds)
        marginals(simulator.diagram, chances := np.zeros(6))
        weights = np.array([odds[[*each]].prod() for each in legal])
        members = np.array([np.isin(range(6), each) for each in legal])
        assert chances == pytest.approx(weights @ members / weights.sum())


@pytest.mark.parametrize("batch", [1, 256])
def test_2_to_the_2000_sets_are_sampled_without_listing(batch):
    returns, _ = play_baseline(shop([], goods=2000), 300, random=True, batch=batch)
    assert returns.mean() == pytest.approx(3 * 2003 / 2, abs=10)


@pytest.mark.parametrize("batch", [1, 8])
def test_constraints_too_entangled_to_count_still_give_legal_sets(batch):
    pairs = np.random.default_rng(0).integers(150, size=(300, 2))
    simulator = shop([NO_CLASH], goods=150, clashes={(a, b) for a, b in pairs if a != b})
    returns, steps = play_baseline(simulator, 8, random=True, batch=batch)
    assert (simulator.count(Counter.ILLEGAL), simulator.count(Counter.APPROXIMATE)) == (0, steps)
    assert returns.min() > 3 * 20


def test_more_actions_than_the_instance_allows_do_nothing():
    simulator = shop([], most=2)
    assert (
        simulator.step([1, 2]),
        simulator.step([1, 2, 3]),
        simulator.count(Counter.ILLEGAL),
    ) == (3, 0, 1)


@pytest.mark.parametrize(
    ("action", "constraints", "sets", "most"),
    [
        ("size, default = @none", [], 3**5, 8),
        (
            "int, default = 0",
            ["forall_{?g : good} [buy(?g) >= 0];", "[sum_{?g : good} [buy(?g)]] <= 3;"],
            56,
            9,
        ),
        ("bool, default = true", ["buy(g0) | buy(g1);"], 24, 8),
        (
            "int, default = 0",
            ["forall_{?g : good} [buy(?g) >= -1 ^ PRICE(?g) >= buy(?g)];"],
            3 * 4 * 5 * 9,
            16,
        ),
    ],
)
def test_actions_of_other_ranges(action, constraints, sets, most):
    simulator = shop(constraints, action=action)
    drawn = {tuple(sorted(simulator.random_action())) for _ in range(15 * sets)}
    assert (len(drawn), max(map(simulator.step, drawn))) == (sets, most)


def test_an_int_action_may_have_hundreds_of_values():
    simulator = shop(
        ["forall_{?g : good} [buy(?g) >= 0 ^ buy(?g) < 900];"], most=1, action="int, default = 0"
    )
    assert simulator.step(simulator.legal_actions()[-1:]) == 899


def test_an_int_action_without_bounds_is_refused():
    with pytest.raises(InputError, match="needs preconditions that keep it between"):
        shop(["forall_{?g : good} [buy(?g) >= 0];"], action="int, default = 0")

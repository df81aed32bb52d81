from collections import Counter, deque
from copy import deepcopy
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rrl_ros.cerrla.environment import load_environment
from rrl_ros.cerrla.games import Game
from rrl_ros.errors import InputError
from rrl_ros.learning.episodes import draw_seeds
from rrl_ros.learning.rule_lists.reading import parse_rules
from rrl_ros.learning.rule_lists.rules import Rule
from rrl_ros.logic.literals import UNBOUNDED, Literal
from worlds import BLOCKS, OPTIMAL_ON, PACMAN, Orchard, Still, blocks

ABSTRACT = SimpleNamespace(predicates={"p": 1, "r": 2}, numbers={"n": 1}, actions={"act": 2})
OBJECTS = st.integers(0, 9)
TERMS = st.sampled_from([0, 1, "A", "B", "_"])


def play(environment, text, episodes=1):
    game = Game(environment)
    rules = parse_rules(text, game.vocabulary).rules
    return game.play(rules, draw_seeds(np.random.default_rng(0), episodes))


@given(
    st.sets(
        st.tuples(st.just("p"), OBJECTS)
        | st.tuples(st.sampled_from(["r", "r", "n"]), OBJECTS, OBJECTS),
        min_size=15, max_size=50,
    ),
    st.frozensets(
        st.builds(Literal, st.just("p"), st.tuples(TERMS), st.booleans(), st.just(UNBOUNDED))
        | st.builds(Literal, st.just("r"), st.tuples(TERMS, TERMS), st.booleans(), st.just(UNBOUNDED))
        | st.builds(Literal, st.just("n"), st.tuples(TERMS), st.booleans(), st.just((2.0, 6.0))),
        max_size=4,
    ),
)  # fmt: skip
def test_a_rule_proposes_what_trying_every_binding_finds(facts, literals):
    bound = {name for each in literals if not each.negated for name in each.variables}
    literals = frozenset(each for each in literals if each.variables <= bound)

    def holds(literal, binding):
        low, high = literal.bounds
        return literal.negated != any(
            name == literal.predicate
            and all(
                term == "_" or binding[term] == e
                for term, e in zip(literal.terms, rest, strict=False)
            )
            and (literal.bounds == UNBOUNDED or low <= rest[-1] <= high)
            for name, *rest in facts
        )

    actions = [("act", *pair) for pair in product(range(10), range(7))]
    Game(world := Still(ABSTRACT, facts, actions)).play(
        [Rule("act", literals)], np.zeros(1, np.uint64)
    )
    assert world.proposals[0] == [
        action
        for action in actions
        if any(
            all(
                holds(each, {0: action[1], 1: action[2], **dict(zip(bound, values, strict=True))})
                for each in literals
            )
            for values in product(range(10), repeat=len(bound))
        )
    ]


def test_variables_may_coincide_unless_the_rule_says_otherwise():
    world = Still(ABSTRACT, [], [("act", 1, 1), ("act", 1, 2)], goal=(2,))
    play(world, "always -> act(X, Y)\nX != Y -> act(X, Y)\n-> act(X, X)\n-> act(_, G0)")
    assert [[each[2] for each in own] for own in world.proposals] == [[1, 2], [2], [1], [2]]


@pytest.mark.parametrize("goal", ["Stack", "Unstack", "Clear", "On"])
def test_the_fewest_moves_are_those_that_a_full_search_finds(goal):
    for seed in range(8):
        world = blocks(f"{goal}(4)")
        queue, fewest = deque([(world, world.reset(seed), 0)]), world.fewest_moves()
        met = set()
        while not queue[0][1].done:
            world, seen, moves = queue.popleft()
            for action in seen.actions if frozenset(seen.facts) not in met else ():
                queue.append((after := deepcopy(world), after.step(action), moves + 1))
            met.add(frozenset(seen.facts))
        assert (queue[0][2], queue[0][1].reward) == (fewest, 1)


def test_states_are_uniform_over_those_of_equation_3_1_but_the_goal():
    world = blocks("Unstack(3)")
    counts = Counter(frozenset(world.reset(seed).facts) for seed in range(2400))
    assert len(counts) == 13 - 1
    assert 150 < min(counts.values()) <= max(counts.values()) < 250


def test_the_thesis_policy_is_optimal_and_unused_rules_are_known():
    played = play(blocks("On(25)"), OPTIMAL_ON + "highest(X) -> move(X, _)", 30)
    assert played.returns.tolist() == [1] * 30
    assert played.used.tolist() == [True, True, True, False]
    assert play(blocks("On(noise=0.2)"), OPTIMAL_ON, 30).returns.mean() < 0.97
    assert play(blocks("On"), "floor(X) -> move(X, _)", 3).returns.tolist() == [0] * 3


def test_later_rules_break_the_ties_of_earlier_ones_in_ms_pacman():
    game = load_environment(PACMAN)
    game.reset(0)
    left, right = "dot (8, 11)", "dot (10, 11)"
    both = [("move_to", left), ("move_to", right)]
    assert game.combine([both, [("move_from", left)], both[:1]]) == ((1, 0), [0, 1])
    seen = game.step((1, 0))
    assert seen.reward == 10
    assert ("distance", left, 2) in seen.facts
    assert not any(right in each for each in [*seen.facts, *seen.actions])


def test_ever_new_objects_do_not_fill_the_memory(monkeypatch):
    text = "weight(X) >= 6 -> pick(X)"
    expected = play(Orchard(), text, 60).returns
    monkeypatch.setattr("rrl_ros.cerrla.board._MOST_ROWS", 20)
    assert play(Orchard(), text, 60).returns.tolist() == expected.tolist()
    assert expected.mean() > 6


@pytest.mark.parametrize(
    ("facts", "actions", "cause"),
    [
        ([("q", 1)], [], "declares no 'q'"),
        ([("r", 1)], [], "takes 2 objects"),
        ([("n", 1, "far")], [], "and a number"),
        ([["p", 1]], [], "tuples"),
        ([("act", 1, 2)], [], "an action among its facts"),
    ],
)
def test_what_an_environment_gives_is_checked(facts, actions, cause):
    with pytest.raises(InputError, match=cause):
        play(Still(ABSTRACT, facts, actions), "always -> any")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("blocks", "expected module:Class"),
        ("no_such_module:On", "no module 'no_such_module'"),
        (f"{BLOCKS}:Onn", "did you mean 'On'"),
        (f"{BLOCKS}:On(size=3)", "size"),
        (f"{BLOCKS}:On(blocks=1)", "at least 3"),
        (f"{BLOCKS}:On(print(1))", "plain values"),
        ("random:Random", "no 'predicates'"),
    ],
)
def test_a_wrong_name_says_what_is_wrong(name, cause):
    with pytest.raises(InputError, match=cause):
        load_environment(name)

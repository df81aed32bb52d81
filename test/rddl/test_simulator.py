import numpy as np
import pytest
from scipy import stats
from support import LAMPS, problem_of

from rrl_ros.errors import InputError
from rrl_ros.rddl.engine import Counter
from rrl_ros.rddl.rollouts import play_baseline
from rrl_ros.rddl.simulator import Simulator

HALL, PORCH, ATTIC = 1, 2, 3


def legal(simulator, **options):
    return [str(simulator.names.actions[action]) for action in simulator.legal_actions(**options)]


def test_a_worked_episode():
    lamps = Simulator(problem_of(LAMPS))
    assert legal(lamps) == ["noop", "press(hall)", "press(porch)"]
    assert [lamps.step(actions) for actions in ([HALL], [PORCH], [], [HALL], [])] == [
        -0.5,
        0.5,
        2,
        1.5,
        1,
    ]
    assert lamps.names.describe(lamps.state) == {
        "lit___hall": False,
        "lit___porch": True,
        "lit___attic": True,
    }


def test_a_hidden_precondition_looks_possible_and_the_attempt_changes_nothing():
    lamps = Simulator(problem_of(LAMPS), hidden=["BROKEN"])
    assert "press(attic)" in legal(lamps, visible=True)
    assert "press(attic)" not in legal(lamps)
    assert (lamps.step([ATTIC]), lamps.count(Counter.ILLEGAL)) == (0, 1)
    assert lamps.state.tolist() == [0, 0, 1]


def test_hiding_a_misspelt_fluent_is_refused():
    with pytest.raises(InputError, match="did you mean 'BROKEN'"):
        Simulator(problem_of(LAMPS), hidden=["BROKE"])


def test_a_step_that_would_break_an_invariant_changes_nothing_and_is_counted():
    lamps = Simulator(
        problem_of(LAMPS.replace("cpfs {", "state-invariants { ~lit(hall); }; cpfs {"))
    )
    assert (lamps.step([HALL]), lamps.count(Counter.BLOCKED)) == (0, 1)
    assert lamps.state.tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("invariant", "ending", "ends"),
    [
        ("lit(hall) + 0 <= 0", "lit(porch) | lit(hall) + 0 > 0", True),
        (
            "forall_{?l : lamp} [lit(?l) * WANTED(?l) < 1]",
            "exists_{?l : lamp} [1 <= lit(?l) * WANTED(?l)]",
            True,
        ),
        ("~lit(hall)", "lit(hall) ^ lit(attic)", False),
    ],
)
def test_a_bound_that_is_also_an_ending_ends_the_episode(invariant, ending, ends):
    blocks = f"state-invariants {{ {invariant}; }}; termination {{ {ending}; }}; cpfs {{"
    lamps = Simulator(problem_of(LAMPS.replace("cpfs {", blocks)))
    lamps.step([HALL])
    assert (lamps.terminal, lamps.count(Counter.BLOCKED)) == (ends, not ends)


def test_a_constraint_over_several_actions_is_tried_for_each():
    joint = "[sum_{?l : lamp} [press(?l) * (1 + lit(?l))]] <= 1;"
    lamps = Simulator(
        problem_of(LAMPS.replace("action-preconditions {", "action-preconditions {" + joint))
    )
    lamps.step([HALL])
    assert legal(lamps) == ["noop", "press(porch)"]


def test_an_episode_ends_in_a_terminal_state():
    lamps = Simulator(
        problem_of(LAMPS.replace("cpfs {", "termination { lit(hall) | lit(porch); }; cpfs {"))
    )
    returns, steps = play_baseline(lamps, 4000, random=True)
    assert set(returns) == {0, -0.5}
    assert steps / 4000 == pytest.approx(sum(3**-n for n in range(5)), abs=0.04)


def test_a_seed_repeats_exactly():
    def play(seed):
        lamps = Simulator(problem_of(LAMPS.replace("= 1.0 }", "= 0.5 }")))
        lamps.seed(seed)
        return play_baseline(lamps, 50, random=True)[0].tolist()

    assert play(1) == play(1) != play(2)


@pytest.mark.parametrize(
    ("draw", "law"),
    [
        ("Bernoulli(0.3)", stats.bernoulli(0.3)),
        ("Uniform(-1, 3)", stats.uniform(-1, 4)),
        ("Normal(2, 9)", stats.norm(2, 3)),
        ("Exponential(2)", stats.expon(scale=2)),
        ("Weibull(2, 3)", stats.weibull_min(2, scale=3)),
        ("Gamma(0.7, 2)", stats.gamma(0.7, scale=2)),
        ("Beta(2, 5)", stats.beta(2, 5)),
        ("Geometric(0.3)", stats.geom(0.3)),
        ("Poisson(3.5)", stats.poisson(3.5)),
        ("Poisson(900)", stats.poisson(900)),
        ("Binomial(12, 0.4)", stats.binom(12, 0.4)),
    ],
)
@pytest.mark.parametrize("batch", [1, 256])
def test_each_distribution_has_its_law(draw, law, batch):
    text = f"domain d {{ reward = {draw}; }} instance i {{ horizon = 1; }}"
    draws, _ = play_baseline(Simulator(problem_of(text)), 20_000, random=False, batch=batch)
    points = law.ppf(np.linspace(0.05, 0.95, 10))
    assert (draws[:, None] <= points).mean(axis=0) == pytest.approx(law.cdf(points), abs=0.012)

"""What a search achieves, against value iteration and against the policy alone."""

from functools import partial

import numpy as np
import pytest
import rehearsal
from searching import CLIMB, IDLE, LADDER, LEAP, liking, mean_return, searcher_for
from support import LAMPS, problem_of

from rrl_ros.files import bundled
from rrl_ros.learning.evaluation import evaluate, no_policy
from rrl_ros.learning.search import budget
from rrl_ros.learning.search.foresight import Foresight
from rrl_ros.learning.search.pairs import PLAN
from rrl_ros.learning.search.settings import Search, Uct
from rrl_ros.scenario.scenario import read_scenario

PROBLEM = problem_of(LADDER)
CLIMBER = liking(PROBLEM, climb=1.0)
METHODS = pytest.mark.parametrize("uct", [None, Uct()], ids=["default", "uct"])
GARDEN = problem_of("""
domain garden {
    types { bed : object; };
    pvariables {
        YIELD(bed) : { non-fluent, real, default = 1.0 };
        ripe(bed) : { state-fluent, bool, default = false };
        weather(bed) : { state-fluent, real, default = 0.0 };
        water(bed) : { action-fluent, bool, default = false };
    };
    cpfs {
        weather'(?b) = Uniform(0, 1);
        ripe'(?b) = Bernoulli(0.1 + 0.8 * water(?b));
    };
    reward = sum_{?b : bed} [YIELD(?b) * ripe(?b) + 100 * weather(?b)];
}
non-fluents plot { domain = garden; objects { bed : {a, b, c, d}; }; non-fluents { YIELD(c) = 3; }; }
instance year { domain = garden; non-fluents = plot; max-nondef-actions = 1; horizon = 9; discount = 1.0; }
""")


def value_iteration():
    """Q[steps left][rung, action] of the ladder."""
    rungs, values, table = np.arange(5), np.zeros(5), [None]
    for _ in range(8):
        leaping = 0.6 * values[np.minimum(rungs + 3, 4)] + 0.4 * values[0] - 0.25
        later = np.column_stack((values, values[np.minimum(rungs + 1, 4)] - 0.5, leaping))
        table.append(later + 3 * (rungs == 4)[:, None])
        values = table[-1].max(axis=1)
    return table


@METHODS
@pytest.mark.parametrize("policy", [CLIMBER, no_policy([PROBLEM])], ids=["poor policy", "none"])
def test_it_chooses_as_value_iteration_does(policy, uct):
    searcher, player = searcher_for(policy, PROBLEM, rollouts=6000, uct=uct)
    for steps_left, values in enumerate(value_iteration()[1:], 1):
        for rung in range(4):
            player.task.simulator.state = [rung]
            searcher.reset()
            (action,) = searcher.decide(steps_left).actions
            assert values[rung, action] > values[rung].max() - 0.3, (steps_left, rung)


def test_the_graph_comes_to_the_optimal_values_and_its_plan_earns_them():
    searcher, _ = searcher_for(CLIMBER, PROBLEM, rollouts=50_000)
    assert searcher.decide(8).actions.tolist() == [LEAP]
    best, method = [each[0].max() for each in value_iteration()[1:]], searcher.method
    assert method.graph.state_values[1, 1:] == pytest.approx(best, abs=0.15)
    method.pairs.play(np.zeros(1), np.array([0, PLAN]), leads := np.zeros((4000, 1, 8)))
    assert leads.sum() / 4000 == pytest.approx(best[-1] - (4 * -0.5 + 4 * 3), abs=0.2)


def test_shared_luck_finds_a_small_gain_under_loud_noise_where_no_state_recurs():
    idler = liking(GARDEN, noop=1.0)
    gain = mean_return(idler, GARDEN, 20, rollouts=200) - mean_return(idler, GARDEN, 20)
    assert gain == pytest.approx(8 * 0.8 * 3, abs=2)


def test_too_little_evidence_leaves_the_policy_alone():
    torn = liking(PROBLEM, climb=1.0, leap=1.0)
    assert mean_return(torn, PROBLEM, 50, rollouts=2) == mean_return(torn, PROBLEM, 50)


@METHODS
def test_with_no_policy_it_takes_several_actions_at_once(uct):
    lamps = problem_of(LAMPS.replace("max-nondef-actions = 1", "max-nondef-actions = 2"))
    assert mean_return(no_policy([lamps]), lamps, rollouts=2000, uct=uct) == 2 * (4 - 0.5)


@METHODS
def test_bounded_by_rollouts_a_seed_repeats_exactly(uct):
    search = Search(rollouts=40, uct=uct)
    first, again, other = (
        evaluate(no_policy([PROBLEM]), [PROBLEM], 20, seed=seed, search=search)["mean_return"]
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_it_leaves_the_world_and_its_luck_alone():
    searcher, player = searcher_for(CLIMBER, PROBLEM, rollouts=500)
    luck = player.task.world.engine.stream.copy()
    searcher.decide(8)
    assert (player.task.simulator.state, player.task.world.engine.stream) == (0, luck)


def test_an_agent_counts_its_steps_and_says_when_it_overrides_the_rules():
    agent = CLIMBER.agent_for(PROBLEM, search=Search(rollouts=2000))
    assert agent.sample_action({}) == {"leap": True}
    assert str(agent.explain()).startswith("search overrode the rules: in ")
    assert "leap led climb by" in str(agent.explain())
    assert str(agent.explain().comparisons[0]) == "leap trails climb by 1 by its rules"
    near_the_top = [agent.sample_action({"rung": 3}) for _ in range(9)]
    assert near_the_top == [{"climb": True}] * 6 + [{}] + [{"climb": True}] * 2
    assert str(agent.explain()).startswith("climb leads ")
    agent.reset()
    assert agent.sample_action({}) == {"leap": True}


@METHODS
def test_what_is_not_allowed_is_not_chosen_nor_counted_on(uct):
    agent = CLIMBER.agent_for(PROBLEM, search=Search(rollouts=2000, uct=uct))
    assert agent.choose(steps_left=4)[0] == [LEAP]
    assert agent.choose(lambda action: action.name != "leap")[0] == [CLIMB]
    searcher, _ = searcher_for(CLIMBER, PROBLEM, rollouts=2000, uct=uct)
    assert searcher.decide(4, barred=[LEAP]).actions.tolist() == [IDLE]


def test_a_robot_that_searches_serves_everyone(policy):
    run = rehearsal.Rehearsal(read_scenario(bundled("worlds/flat.yaml")))
    result = run.serve(policy, search=Search(rollouts=300))
    assert (result["served"], result["collisions"]) == (6, 0)


def test_work_is_cut_to_fit_the_time_even_if_it_slows_down(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(budget.time, "perf_counter", lambda: clock[0])

    def run(seconds_per_step, groups):
        clock[0] += 40 * groups * seconds_per_step
        return 40 * groups

    allowance = budget.Budget(Search(seconds=0.1), 1e-5)
    for pace in (1e-5, 1e-6, 1e-6, 1.5e-5):
        began = clock[0]
        allowance.begin()
        allowance.spend("trials", 1.0, 1, 40, partial(run, pace))
        assert 0.095 < clock[0] - began <= 0.1


def test_rollouts_shorten_where_noise_grows_and_lengthen_if_audits_fail():
    random, foresight = np.random.default_rng(0), Foresight(40)
    leads = random.normal(size=(200, 10, 40))
    leads[:, :, 0] += np.linspace(-1, 1, 10)
    foresight.measure(leads)
    first, short = (foresight.length(40, lambda length: 2000 / length) for _ in range(2))
    assert (first, 7 <= short <= 13) == (40, True)
    assert foresight.audit(short, 40, 0.1, 1.0)
    assert not any(foresight.audit(short, 40, -1.5, 1.0) for _ in range(3))
    assert foresight.length(40, lambda length: 2000 / length) == 2 * short


def test_a_horizon_of_any_length_is_searched_only_so_far():
    endless = problem_of(LADDER.replace("horizon = 8", "horizon = 1000000").replace("0.6", "1.0"))
    assert CLIMBER.agent_for(endless, search=Search(rollouts=500)).sample_action({"rung": 1}) == {
        "leap": True
    }

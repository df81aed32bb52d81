"""The thesis's equations, on numbers that can be checked by hand."""

import numpy as np
import pytest
from searching import CLIMB, IDLE, LADDER, liking, mean_return, searcher_for
from support import problem_of

from rrl_ros.learning.search.rollouts import roll_out
from rrl_ros.learning.search.settings import Search, Uct, with_variants

PROBLEM = problem_of(LADDER)
CLIMBER = liking(PROBLEM, climb=20.0, leap=4.0, noop=2.0)
INSPECTION = problem_of("""
domain inspection {
    pvariables {
        flat : { state-fluent, bool, default = false };
        sent : { state-fluent, bool, default = false };
        drain : { action-fluent, bool, default = false };
        send : { action-fluent, bool, default = false };
        clock : { state-fluent, int, default = 0 };
    };
    cpfs { flat' = flat | drain; sent' = sent | (send ^ clock >= 29); clock' = clock + 1; };
    reward = -1 + 20 * [~sent ^ sent'];
    termination { flat; };
}
instance round { domain = inspection; max-nondef-actions = 1; horizon = 30; discount = 1.0; }
""")


def rollout(policy, problem, length, steps_left, **settings):
    searcher, _ = searcher_for(policy, problem, rollouts=1, **settings)
    searcher.planner.task.simulator.reset()
    return roll_out(searcher.sandbox, searcher.planner.estimators, length, steps_left)


def root_of(searcher, rung, steps_left):
    """By action, the visits and the mean return."""
    method = searcher.method
    moves = method.list_moves(np.array([float(rung)]), steps_left)
    actions = [method.moves.actions[method.moves.starts[move]] for move in moves]
    visits, totals = (
        each[moves][np.argsort(actions)] for each in (method.tree.visits, method.tree.totals)
    )
    return visits, totals / np.maximum(visits, 1)


def test_example_30_a_dead_end_costs_every_step_that_is_left():
    drainer, sender = liking(INSPECTION, drain=1.0), liking(INSPECTION, send=2.0, noop=1.0)
    assert rollout(drainer, INSPECTION, 30, 30, dead_end_costs=False) == -1
    assert rollout(drainer, INSPECTION, 30, 30) == -30
    assert rollout(drainer, INSPECTION, 5, 30) == -30
    assert rollout(sender, INSPECTION, 30, 30) == -10
    assert mean_return(sender, INSPECTION, rollouts=200) == -10
    assert mean_return(sender, INSPECTION, rollouts=200, dead_end_costs=False) == -1


def test_b_and_c_a_rollout_follows_the_policy_and_ends_with_its_q_value():
    informed = Uct(informed=True)
    assert rollout(CLIMBER, PROBLEM, 8, 8, uct=informed) == 4 * -0.5 + 4 * 3
    assert rollout(CLIMBER, PROBLEM, 2, 8, uct=informed) == 2 * -0.5 + 20
    assert rollout(CLIMBER, PROBLEM, 2, 2, uct=informed) == 2 * -0.5
    searcher, _ = searcher_for(CLIMBER, PROBLEM, rollouts=1, uct=Uct())
    returns = set()
    for _ in range(20):
        searcher.planner.task.simulator.reset()
        returns.add(roll_out(searcher.sandbox, searcher.planner.estimators, 1, 1))
    assert returns == {0, -0.25, -0.5}


def test_d_mixes_the_q_value_into_the_leaf():
    searcher, _ = searcher_for(CLIMBER, PROBLEM, rollouts=3, uct=Uct(informed=True, leaf_mix=0.25))
    searcher.decide(8)
    visits, means = root_of(searcher, 0, 8)
    assert visits.tolist() == [1, 1, 1]
    assert means[CLIMB] == 0.25 * 20 + 0.75 * (4 * -0.5 + 4 * 3)
    assert means[IDLE] == 0.25 * 2 + 0.75 * (4 * -0.5 + 3 * 3)


@pytest.mark.parametrize(("mix", "best"), [(0.0, IDLE), (0.02, IDLE), (0.03, CLIMB), (1.0, CLIMB)])
def test_a_mixes_the_q_value_into_the_root(mix, best):
    """In the last step, climbing trails by 0.5 and its Q-value leads by 18: even at a mix of 1/37."""
    searcher, _ = searcher_for(CLIMBER, PROBLEM, rollouts=30, uct=Uct(root_mix=mix))
    assert searcher.decide(1).actions.tolist() == [best]


@pytest.mark.parametrize("reuse", [True, False])
def test_the_tree_is_reused_within_an_episode_only(reuse):
    searcher, _ = searcher_for(CLIMBER, PROBLEM, rollouts=3000, uct=Uct(reuse=reuse))
    searcher.decide(8)
    assert (root_of(searcher, 3, 7)[0].sum() > 50) == reuse
    searcher.reset()
    assert root_of(searcher, 3, 7)[0].sum() == 0


def test_the_letters_name_the_thesiss_settings_and_a_file_has_the_last_word():
    assert with_variants(Search(), "plain").uct == Uct()
    assert with_variants(Search(uct=Uct(rollout_length=9, reuse=False)), "ABCD").uct == Uct(
        root_mix=0.5, informed=True, rollout_length=9, leaf_mix=0.5, reuse=False
    )

"""A search reads no hidden fact, and is misled neither by their absence nor by a wrong model."""

from dataclasses import replace

import numpy as np
import pytest
from searching import LADDER, liking, mean_return, searcher_for
from support import LAMPS, problem_of

from rrl_ros.domains.service_robot import HIDDEN, generate
from rrl_ros.errors import InputError
from rrl_ros.learning.evaluation import evaluate, no_policy
from rrl_ros.learning.search.sandbox import advance
from rrl_ros.learning.search.settings import Search, Uct
from rrl_ros.rddl.problem import Problem

BOX = """
domain box {
    pvariables {
        FULL : { non-fluent, bool, default = false };
        prize : { state-fluent, bool, default = false };
        opened : { state-fluent, bool, default = false };
        open : { action-fluent, bool, default = false };
    };
    cpfs { prize' = prize | (open ^ FULL); opened' = opened | open; };
    reward = 5 * prize - open;
    action-preconditions { open => ~opened; };
}
non-fluents contents { domain = box; non-fluents { FULL; }; }
instance gift { domain = box; non-fluents = contents; max-nondef-actions = 1; horizon = 4; discount = 1.0; }
"""


def unlisted(problem):
    visible = [each for each in problem.instance.non_fluents if each.fluent not in HIDDEN]
    return Problem(problem.domain, replace(problem.instance, non_fluents=visible))


@pytest.mark.parametrize("uct", [None, Uct(informed=True)], ids=["default", "uct"])
def test_it_acts_the_same_whether_or_not_the_instance_lists_hidden_facts(policy, uct):
    problem, search = generate(0, people=2, items=3, tables=3), Search(rollouts=100, uct=uct)
    told, untold = (policy.agent_for(each, 0, search) for each in (problem, unlisted(problem)))
    world, kinds = policy.player(problem).task.simulator, set()
    for _ in range(problem.instance.horizon):
        told.simulator.state = untold.simulator.state = world.state
        actions, _ = told.choose()
        assert (untold.choose()[0], str(untold.explain())) == (actions, str(told.explain()))
        kinds |= {world.names.actions[each].name for each in actions}
        world.step(actions)
    assert {"find_person", "talk_to_person"} <= kinds


def test_service_robot_is_served_no_worse(policy):
    problems = [generate(seed) for seed in range(3)]
    alone, searching = (
        evaluate(policy, problems, 2, search=each) for each in (None, Search(rollouts=200))
    )
    assert searching["success_rate"] == 1
    assert searching["mean_return"] >= alone["mean_return"] - 1


def test_a_hidden_fact_is_unknown_rather_than_false():
    box = problem_of(BOX)
    assert mean_return(liking(box, ["FULL"], open=1.0), box, rollouts=200) == 14
    empty = problem_of(BOX.replace("{ FULL; }", "{ }"))
    assert mean_return(liking(empty, open=1.0), empty, rollouts=200) == 0
    assert mean_return(liking(empty, ["FULL"], open=1.0), empty, rollouts=200) == -1


def test_a_step_is_unknown_only_if_a_hidden_fact_decides_it():
    lamps = problem_of(
        LAMPS.replace(
            "action-preconditions {",
            "state-invariants { exists_{?l : lamp} [BROKEN(?l)]; };\naction-preconditions {",
        )
    )
    searcher, _ = searcher_for(no_policy([lamps], ["BROKEN"]), lamps, rollouts=1)
    searcher.planner.task.simulator.reset()
    assert advance(searcher.sandbox, np.array([0], np.int32)) == 0
    assert np.isnan(advance(searcher.sandbox, np.array([1], np.int32)))


def test_with_no_policy_it_finds_out_what_is_wanted_and_serves_it():
    problem = generate(0, people=1, items=2, tables=2)
    result = evaluate(no_policy([problem], HIDDEN), [problem], 3, search=Search(rollouts=3000))
    assert result["goals"] >= 1


def test_it_plans_in_the_model_until_real_steps_correct_it():
    slippery = problem_of(LADDER.replace("default = 0.6", "default = 0.0"))
    sure = problem_of(LADDER.replace("default = 0.6", "default = 1.0")).domain
    climber = liking(slippery, climb=1.0)
    assert mean_return(climber, slippery, rollouts=500) == 4 * -0.5 + 4 * 3
    assert mean_return(climber, slippery, model=sure, rollouts=500, known_after=100) < 0
    searcher, _ = searcher_for(climber, slippery, sure, rollouts=500)
    returns = [searcher.play(np.random.default_rng(0)).returns[0] for _ in range(12)]
    assert returns[0] < returns[-1] == 4 * -0.5 + 4 * 3


def test_example_27_real_steps_make_no_oracle_and_a_blind_model_does_not_mislead():
    box, blind = problem_of(BOX), problem_of(BOX.replace("| (open ^ FULL)", "")).domain
    searcher, _ = searcher_for(liking(box, ["FULL"], open=1.0), box, blind, rollouts=100)
    assert [searcher.play(np.random.default_rng(0)).returns[0] for _ in range(5)] == [14] * 5
    seen = searcher.sandbox.seen
    assert seen.size[0] == 2
    assert (seen.visits[1], seen.states[1].tolist()) == (5, [0, 1])


def test_a_model_may_order_its_fluents_otherwise_but_must_have_them_all():
    lines = LADDER.split("\n")
    lines[4], lines[5] = lines[5], lines[4]
    problem, shuffled = problem_of(LADDER), problem_of("\n".join(lines)).domain
    climber = liking(problem, climb=1.0)
    assert mean_return(climber, problem, 5, shuffled, rollouts=300, known_after=99) == mean_return(
        climber, problem, 5, rollouts=300
    )
    with pytest.raises(InputError, match="'hop' differs"):
        mean_return(
            climber, problem, 1, problem_of(LADDER.replace("leap", "hop")).domain, rollouts=9
        )

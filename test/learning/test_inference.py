import numpy as np
import pytest
from support import LAMPS, SHARED, bundled_problem, needs_shared, problem_of

from rrl_ros.domains.service_robot import HIDDEN, generate
from rrl_ros.learning.evaluation import evaluate
from rrl_ros.learning.inference.knowledge import Knowledge
from rrl_ros.learning.observation import Task
from rrl_ros.learning.settings import Settings
from rrl_ros.learning.training import train
from rrl_ros.learning.vocabulary import infer_vocabulary
from rrl_ros.rddl.problem import load_problem


def summary(problem, hidden=()):
    vocabulary = infer_vocabulary([problem], hidden)
    known = vocabulary.knowledge
    targets = [" ".join(each.name for each in goal.target.atoms()) for goal in vocabulary.goals]
    return targets, known.location, known.terminal != "false", known.dead_end != "false"


def test_revealed_facts_set_goals_and_hidden_ones_are_out_of_sight():
    assert summary(generate(0), HIDDEN) == (["object_at", "object_with"], "robot_at", False, False)
    assert not set(HIDDEN) & set(infer_vocabulary([generate(0)], HIDDEN).predicates)


@needs_shared
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("recon/rc3", (["lifeDetected pictureTaken"], "agentAt", True, False)),  # Example 18
        ("robot_fetch/rf1", (["object_at"], "robot_at", True, False)),
        ("robot_inspection/ri1", (["object_info_received"], "robot_at", True, True)),
        ("triangle_tireworld/tt3", (["goal-location vehicle-at"], "vehicle-at", True, True)),
        ("academic_advising/aa3", (["passed"], "none", True, False)),
        ("blocks_world/on10", (["on"], "none", True, False)),
        ("blocks_world/stack5", (["on_table on_table"], "none", True, False)),
    ],
)
def test_the_thesis_domains(name, expected):
    instance = SHARED / "rddl" / f"{name}.rddl"
    assert summary(load_problem(instance.with_name("domain.rddl"), instance)) == expected


@pytest.mark.parametrize(
    ("domain", "expected"),
    [
        ("SysAdmin_MDP_ippc2011", (["running"], "none", False, False)),
        ("Navigation_MDP_ippc2011", (["robot-at"], "robot-at", True, True)),
        (
            "TriangleTireworld_MDP_ippc2014",
            (["goal-location vehicle-at"], "vehicle-at", True, True),
        ),
    ],
)
def test_competition_domains(domain, expected):
    assert summary(load_problem(domain, "1")) == expected


def test_a_goal_may_stand_in_the_termination():
    assert "on" in summary(bundled_problem("blocks_world/on5"))[0]


def test_no_state_is_terminal_while_something_else_pays():
    assert summary(problem_of(LAMPS))[2]
    tipped = LAMPS.replace("- 0.5 * press(?l)", "+ [if (lit(?l)) then CHANCE * press(?l) else 0]")
    assert not summary(problem_of(tipped))[2]


@pytest.mark.parametrize(
    ("reward", "is_final"),
    [
        ("3 * [WANTED(?l) ^ ~lit(?l) ^ lit'(?l)]", False),  # switch it off, and earn again
        ("3 * [WANTED(?l) ^ lit'(?l)] - 3 * [WANTED(?l) ^ lit(?l)]", True),  # no gain in that
        ("[WANTED(?l) ^ lit(?l)] - [~press(?l) ^ ~BROKEN(?l)]", False),  # resting costs
        ("[WANTED(?l) ^ lit(?l)] - [press(?l) ^ ~BROKEN(?l)]", True),
    ],
)
def test_no_state_is_terminal_where_acting_on_could_pay(reward, is_final):
    changed = LAMPS.replace("[WANTED(?l) ^ lit(?l)] - 0.5 * press(?l)", reward)
    assert summary(problem_of(changed))[2] == is_final


@pytest.mark.parametrize(
    "domain",
    ["TriangleTireworld_MDP_ippc2014", "CooperativeRecon_MDP_ippc2011", "SkillTeaching_MDP_ippc2011", "Elevators_MDP_ippc2011"],
)  # fmt: skip
def test_an_action_that_is_left_out_does_no_more_than_doing_nothing(domain):
    problem, random = load_problem(domain, "1"), np.random.default_rng(0)
    world = Task(problem, infer_vocabulary([problem], ())).simulator

    def outcome(state, action, seed):
        world.state = state
        world.seed(seed)
        return world.step([action]), world.state.tolist()

    for seed in range(30):
        state, offered = world.state, world.legal_actions(visible=True)
        left_out = np.setdiff1d(world.legal_actions(), offered)
        reward, resting = outcome(state, 0, seed)
        for action in left_out:
            its_reward, its_state = outcome(state, action, seed)
            assert its_reward <= reward and its_state == resting
        outcome(state, random.choice(offered), seed)
    assert len(left_out) or "Tireworld" not in domain


PITS = """
domain pits {
    types { room : object; };
    pvariables {
        DOOR(room, room) : { non-fluent, bool, default = false };
        EXIT(room) : { non-fluent, bool, default = false };
        PIT(room) : { non-fluent, bool, default = false };
        at(room) : { state-fluent, bool, default = false };
        dead : { state-fluent, bool, default = false };
        go(room) : { action-fluent, bool, default = false };
    };
    cpfs {
        at'(?r) = if (~dead ^ exists_{?a : room, ?b : room} [at(?a) ^ DOOR(?a, ?b) ^ go(?b)])
            then go(?r) else at(?r);
        dead' = dead | exists_{?r : room} [at'(?r) ^ PIT(?r)];
    };
    reward = exists_{?r : room} [at(?r) ^ EXIT(?r)];
}
non-fluents cave { domain = pits; objects { room : {a, b, c, d}; };
    non-fluents { DOOR(a, b); DOOR(b, a); DOOR(a, c); DOOR(c, a); PIT(b); EXIT(c); EXIT(d); }; }
instance i { domain = pits; non-fluents = cave; init-state { at(a); };
    max-nondef-actions = 1; horizon = 6; discount = 1.0; }
"""


def test_a_guard_in_an_if_rules_actions_out_and_any_one_exit_is_one_goal():
    problem = problem_of(PITS)
    assert summary(problem) == (["EXIT at"], "at", True, True)
    policy = train([problem], Settings(episodes=300)).policy
    assert [*policy.agent_for(problem).explain().values] in (
        ["go(c)", "noop", "go(b)"],
        ["go(c)", "go(b)", "noop"],
    )
    assert evaluate(policy, [problem], 3)["goals"] == 1
    assert (
        evaluate(policy, [problem_of(PITS.replace("at(a);", "at(a); dead;"))], 3)["dead_ends"] == 1
    )


def test_what_the_user_gives_replaces_what_is_inferred():
    given = Knowledge(goals=["lit(hall)", "lit(porch)"], dead_end="lit(hall)", terminal="false")
    problem = problem_of(LAMPS.replace("init-state {", "init-state { lit(hall);"))
    policy = train([problem], Settings(episodes=50, knowledge=given)).policy
    result = evaluate(policy, [problem], 3)
    assert (result["goals"], result["dead_ends"], result["success_rate"]) == (1, 1, 0)


def test_a_rewarded_action_stands_for_the_effect_that_its_precondition_forbids():
    text = LAMPS.replace("[WANTED(?l) ^ lit(?l)] - 0.5 * press(?l)", "20 * press(?l)")
    problem = problem_of(text.replace("=> ~BROKEN(?l)", "=> ~lit(?l)"))
    assert infer_vocabulary([problem], ()).knowledge.goals == ("forall_{?l : lamp} [lit(?l)]",)

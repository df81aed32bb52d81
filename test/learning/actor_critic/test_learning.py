import pytest
from support import LAMPS, bundled_problem, problem_of

from rrl_ros.domains.generators import generate
from rrl_ros.errors import InputError
from rrl_ros.learning.evaluation import evaluate
from rrl_ros.learning.explaining.rules import rules_of
from rrl_ros.learning.settings import Natural, Settings
from rrl_ros.learning.training import train
from rrl_ros.rddl.problem import load_problem

QUICK = Settings(episodes=3000)


def test_it_learns_a_short_policy_and_carries_it_to_more_than_64_actions():
    policy = train([problem_of(LAMPS)], QUICK).policy
    assert evaluate(policy, [problem_of(LAMPS)], 5)["mean_return"] == 6
    assert sum(map(len, rules_of(policy).values())) <= 3
    many = LAMPS.replace("{hall,", "{" + "".join(f"spare{n}, " for n in range(150)) + "hall,")
    assert evaluate(policy, [problem_of(many)], 5)["success_rate"] == 1


@pytest.mark.parametrize("goal", ["stack", "unstack", "on"])
def test_five_blocks_teach_it_ten(goal):
    policy = train([bundled_problem(f"blocks_world/{goal}5")], Settings(episodes=8000)).policy
    larger = [generate(f"{goal}10", seed) for seed in range(30)]
    assert evaluate(policy, larger, 2)["success_rate"] >= 0.95


def test_distance_leads_it_across_a_grid_where_the_thesis_has_a_plateau():
    small = [generate("recon", seed, {"side": 4, "objects": 2}) for seed in range(6)]
    large = [generate("recon", seed, {"side": 9, "objects": 3}) for seed in range(20)]

    def goals(concepts):
        settings = Settings(episodes=4000, natural=Natural(concepts=concepts))
        return evaluate(train(small, settings).policy, large, 5)["goals"]

    assert goals(["chains", "distance"]) > 1.25 * goals(["chains"])


def test_it_takes_several_actions_at_once():
    pair = problem_of(LAMPS.replace("actions = 1", "actions = 2"))
    policy = train([pair], QUICK).policy
    assert evaluate(policy, [pair], 5)["mean_return"] == 7
    assert policy.agent_for(pair).sample_action({}) == {"press___hall": True, "press___porch": True}


def test_it_keeps_to_a_constraint_that_needs_several_at_once():
    both = LAMPS.replace("preconditions {", "preconditions { press(hall) <=> press(porch);")
    problem = problem_of(both.replace("actions = 1", "actions = 2"))
    result = evaluate(train([problem], QUICK).policy, [problem], 5)
    assert result["mean_return"] == 7 and "illegal_steps" not in result


SHOP = """
domain shop {
    types { shelf : object; colour : {@blank, @red, @blue}; };
    pvariables {
        LABEL(shelf) : { non-fluent, colour, default = @red };
        paint(shelf) : { state-fluent, colour, default = @blank };
        stock : { state-fluent, int, default = 0 };
        brush(shelf) : { action-fluent, colour, default = @blank };
        order : { action-fluent, int, default = 0 };
    };
    cpfs {
        paint'(?s) = if (brush(?s) == @blank) then paint(?s) else brush(?s);
        stock' = stock + order;
    };
    reward = [sum_{?s : shelf} [paint(?s) == LABEL(?s)]] - abs[stock - 5];
    action-preconditions { order >= 0; order <= 3; };
}
non-fluents two { domain = shop; objects { shelf : {top, low}; }; non-fluents { LABEL(low) = @blue; }; }
instance day { domain = shop; non-fluents = two; max-nondef-actions = 3; horizon = 6; discount = 1.0; }
"""


def test_enums_and_integers_in_states_and_actions(tmp_path):
    (path := tmp_path / "shop.rddl").write_text(SHOP)
    policy = train([load_problem(path, path)], Settings(episodes=8000)).policy
    ours = evaluate(policy, [problem_of(SHOP)], 3)["mean_return"]
    assert ours >= 2  # the best is 3, and doing nothing earns -30
    env, agent = (
        pytest.importorskip("pyRDDLGym").make(str(path), str(path)),
        policy.agent(path, path),
    )
    state, total = env.reset()[0], 0
    for _ in range(env.horizon):
        state, reward, *_ = env.step(agent.sample_action(state))
        total += reward
    assert total == ours
    for state in (
        {"stock": 2.5},
        {"stock": float("nan")},
        {"paint___top": 7},
        {"paint___top": "top"},
    ):
        with pytest.raises(InputError, match=f"'{next(iter(state))}' is of type"):
            agent.sample_action(state)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("init-state {", "init-state { lit(hall); lit(porch);"),  # nothing to decide
        ("[WANTED(?l) ^ lit(?l)] - 0.5 * press(?l)", "0"),
        ("horizon = 5", "horizon = 1"),
        (
            "CHANCE : { non-fluent, real, default = 1.0 }",
            "CHANCE : { non-fluent, real, default = 0.0 }",
        ),
        ("- 0.5 * press(?l)", "- 1e12 * press(?l)"),
    ],
)
@pytest.mark.parametrize("episodes", [1, 400])
def test_a_problem_with_nothing_to_learn_gives_a_policy_that_does_no_harm(old, new, episodes):
    problem = problem_of(LAMPS.replace(old, new))
    run = train([problem], Settings(episodes=episodes))
    assert run.episodes == episodes
    assert evaluate(run.policy, [problem], 2)["mean_return"] >= 0 or episodes == 1

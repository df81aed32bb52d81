import json
from dataclasses import replace

import pytest
from support import bundled_problem, problem_of, rrl, rrl_json

from rrl_ros.errors import InputError
from rrl_ros.learning.evaluation import evaluate
from rrl_ros.learning.settings import DeadEnds, Settings
from rrl_ros.learning.storage import load, save
from rrl_ros.learning.training import train

SMALL, LARGE = (bundled_problem(f"robot_inspection/{each}") for each in ("ri1", "ri2"))
BRIDGES = """
domain bridges {
    types { bridge : object; };
    pvariables {
        ROTTEN(bridge) : { non-fluent, bool, default = false };
        WANTED(bridge) : { non-fluent, bool, default = true };
        RISK : { non-fluent, real, default = 1.0 };
        crossed(bridge) : { state-fluent, bool, default = false };
        fallen : { state-fluent, bool, default = false };
        cross(bridge) : { action-fluent, bool, default = false };
    };
    cpfs {
        fallen' = [exists_{?b : bridge} [cross(?b) ^ ROTTEN(?b)]] ^ Bernoulli(RISK);
        crossed'(?b) = crossed(?b) | (cross(?b) ^ ~fallen');
    };
    reward = sum_{?b : bridge} [10 * [WANTED(?b) ^ ~crossed(?b) ^ crossed'(?b)]];
    termination { fallen; };
}
non-fluents river {
    domain = bridges;
    objects { bridge : {old, new, stone}; };
    non-fluents { ROTTEN(old); };
}
instance walk {
    domain = bridges; non-fluents = river; max-nondef-actions = 1; horizon = 8; discount = 1.0;
}
"""


def td(problem, start=None, **settings):
    return train([problem], Settings(learner="td", episodes=600, **settings), start=start)


def bridges(risk, at_once=1):
    text = BRIDGES.replace("default = 1.0", f"default = {risk}")
    return problem_of(text.replace("actions = 1", f"actions = {at_once}"))


@pytest.fixture(scope="module")
def careful():
    return td(SMALL, dead_ends=DeadEnds()).policy


def test_dead_ends_of_a_small_problem_spare_most_of_those_on_a_large_one(careful):
    plain = td(LARGE)
    assert plain.dead_ends == plain.curve[-1].dead_ends > 200
    for dead_ends in (DeadEnds(), DeadEnds(learn=False), None):
        run = td(LARGE, careful, carry="dead_ends", dead_ends=dead_ends)
        assert run.dead_ends < plain.dead_ends / 5
    assert run.policy.dead_ends == careful.dead_ends
    assert evaluate(run.policy, [LARGE], 100)["dead_ends"] < 0.05


def test_the_dead_ends_can_be_carried_alone(careful):
    forgetful = replace(careful, dead_ends=())
    assert td(SMALL, forgetful, carry="dead_ends").policy == td(SMALL).policy
    with pytest.raises(InputError, match="give --init"):
        td(SMALL, carry="dead_ends")


def test_a_risk_that_pays_is_taken():
    policy = td(problem := bridges(0.1), dead_ends=DeadEnds()).policy
    assert policy.dead_ends and not any(each.heeded for each in policy.dead_ends)
    assert evaluate(policy, [problem], 300)["mean_return"] > 25


def test_what_a_wrong_model_taught_is_unlearned():
    misled, safe = td(bridges(1.0), dead_ends=DeadEnds()).policy, bridges(0.0)
    assert evaluate(misled, [safe], 5)["mean_return"] == 20
    policy = td(safe, misled, dead_ends=DeadEnds(daring=0.1)).policy
    assert not policy.dead_ends and evaluate(policy, [safe], 5)["mean_return"] == 30


def test_the_default_learner_leaves_a_forbidden_action_out_of_its_sets():
    problem = bridges(1.0, at_once=2)
    policy = train([problem], Settings(episodes=600, dead_ends=DeadEnds())).policy
    assert evaluate(policy, [problem], 20)["mean_return"] == 20
    player = policy.player(problem)
    actions, values, is_set = player.appraise()
    values[:] = [0, 9, 1, 1]
    chosen = actions[player.choose(len(actions), is_set)]
    assert [*map(player.task.simulator.names.label, chosen)] == ["cross(new)", "cross(stone)"]


def test_ground_situations_stay_with_their_objects(tmp_path):
    settings = DeadEnds(first_order=False, generalise=False, daring=0)
    save(policy := td(SMALL, dead_ends=settings).policy, tmp_path)
    assert load(tmp_path) == policy and all(each.action for each in policy.dead_ends)
    with pytest.raises(InputError, match="same objects"):
        policy.player(LARGE)
    assert not td(LARGE, policy, carry="dead_ends").policy.dead_ends


def test_they_are_saved_and_explained(tmp_path):
    save(policy := td(bridges(1.0), dead_ends=DeadEnds()).policy, tmp_path)
    assert load(tmp_path) == policy
    assert "cross(?bridge): ROTTEN(?bridge) (failed" in rrl("explain", tmp_path).stdout
    (path := tmp_path / "bridges.rddl").write_text(BRIDGES)
    (risk,) = rrl_json("explain", tmp_path, path, path)["dead_ends"]
    assert (risk["action"], risk["condition"]) == ("cross(old)", "ROTTEN(?bridge)")


@pytest.mark.parametrize(
    "damage",
    [
        {"block": "fly"}, {"block": "(any action)"}, {"failed": 10**9}, {"tried": 0},
        {"condition": [[999, [], False]]}, {"condition": [["robot_at", [0, 7], False]]},
        {"condition": [["low_energy", ["robot"], True]]}, {"action": "move(r1, wp9)"},
    ],
    ids=str,
)  # fmt: skip
def test_a_damaged_situation_is_refused(careful, tmp_path, damage):
    save(careful, tmp_path)
    content = json.loads((tmp_path / "policy.json").read_text())
    content["dead_ends"][0] |= damage
    (tmp_path / "policy.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=r"do not fit|damaged"):
        load(tmp_path)

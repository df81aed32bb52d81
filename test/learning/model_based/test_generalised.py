import json
from dataclasses import replace

import pytest
from support import LAMPS, bundled_problem, problem_of, rrl, rrl_json

import rrl_ros
from rrl_ros.learning.evaluation import evaluate
from rrl_ros.learning.model_based.generalised import Generalised
from rrl_ros.learning.model_based.settings import Gk
from rrl_ros.learning.settings import Settings
from rrl_ros.learning.storage import save, to_files
from rrl_ros.model_learning.environment import BlackBox
from rrl_ros.rddl.parser import parse

QUICK = Settings(gk=Gk(imagined_episodes=600))
# The same world, in words from which nothing can be inferred.
VEILED = LAMPS.replace("if (press(?l))", "if (press(?l) + 0 > 0)").replace(
    "[WANTED(?l) ^ lit(?l)]", "min[WANTED(?l) + 0, lit(?l) + 0]"
)


def train_generalised(problems, settings, **more):
    learner = Generalised(problems, settings, **more)
    return learner.train(), learner.model.domain


def test_it_solves_robot_fetch_in_few_real_episodes_and_counts_them_all(monkeypatch):
    played, play = [], BlackBox.play
    monkeypatch.setattr(BlackBox, "play", lambda *given: played.append(play(*given)) or played[-1])
    run, _ = train_generalised(
        [problem := bundled_problem("robot_fetch/rf1")], Settings(episodes=120)
    )
    assert (run.episodes, run.steps) == (len(played), sum(map(len, played)))
    assert run.episodes == 120
    assert evaluate(run.policy, [problem], 20)["success_rate"] == 1


def test_real_episodes_keep_out_of_the_dead_ends_of_a_smaller_problem():
    small, large = (bundled_problem(f"triangle_tireworld/{each}") for each in ("tt3", "tt6"))
    settings = Settings(episodes=40, gk=Gk(imagined_episodes=2000))
    source, alone = (train_generalised([each], settings)[0] for each in (small, large))
    carrying = settings.model_copy(update={"carry": "dead_ends"})
    warned, _ = train_generalised([large], carrying, start=source.policy)
    assert warned.dead_ends <= 0.2 * alone.dead_ends > 0


def test_too_few_episodes_leave_the_given_policy_as_it_is():
    given, said = train_generalised([problem := problem_of(LAMPS)], QUICK)[0].policy, []
    run, _ = train_generalised([problem], Settings(episodes=2), start=given, say=said.append)
    assert run.policy is given
    assert run.curve[0].mean_return == 6
    assert "It stays" in said[-1]


def test_how_the_domain_is_written_makes_no_difference():
    first, second = (train_generalised([problem_of(each)], QUICK)[0] for each in (LAMPS, VEILED))
    assert to_files(first.policy) == to_files(second.policy)
    assert evaluate(second.policy, [problem_of(VEILED)], 3)["mean_return"] == 6


def test_the_policy_keeps_to_the_actions_that_it_had_a_choice_of_in_the_model():
    """Testing a lamp changes nothing, so the model never offers it. The real domain does."""
    text = LAMPS.replace(
        "press(lamp) :", "test(lamp) : { action-fluent, bool, default = false }; press(lamp) :"
    )
    problem = problem_of(text.replace("else lit(?l)", "else lit(?l) | (test(?l) > 1)"))
    agent = train_generalised([problem], QUICK)[0].policy.agent_for(problem)
    assert not any(each.startswith("test") for each in agent.explain().values)


def test_a_known_model_is_not_learned_and_success_is_judged_by_the_real_goals():
    wrong = parse(LAMPS.replace("[WANTED(?l) ^", "[~WANTED(?l) ^")).domain()
    said = []
    run, model = train_generalised(
        [problem := problem_of(LAMPS)], QUICK, known=wrong, say=said.append
    )
    assert "The model is wrong about" in said[-1]
    assert model is wrong
    result = evaluate(run.policy, [problem], 3)
    assert (result["mean_return"], result["success_rate"]) == (0, 0)


def test_the_command_saves_the_policy_the_curve_and_a_model_to_search_in(tmp_path):
    (lamps := tmp_path / "lamps.rddl").write_text(LAMPS)
    (config := tmp_path / "quick.yaml").write_text("gk: {imagined_episodes: 600}")
    train = ["train", lamps, lamps, "--out", out := tmp_path / "policy", "--config", config]
    assert rrl_json(*train, "--method", "gk", "--episodes", 30)["steps"] == 150
    assert rrl_ros.load(out).method == "gk"
    assert not [*out.glob("checkpoint*")]
    search = ["--search-rollouts", 20, "--model", out / "learned_model.rddl"]
    assert rrl_json("evaluate", out, lamps, lamps, "--episodes", 2, *search)["mean_return"] == 6
    assert "only with --method gk" in rrl(*train).stderr
    assert "--model needs" in rrl(*train[:-2], "--model", lamps).stderr


@pytest.mark.parametrize(
    "advice", ["lit(@hall)", "forall_{?l : lamp} [press(?l) => gone(?l)]", "(("]
)
def test_damaged_advice_is_refused(advice, tmp_path):
    policy = train_generalised([problem := problem_of(LAMPS)], QUICK)[0].policy
    save(replace(policy, vocabulary=replace(policy.vocabulary, advice=(advice,))), tmp_path)
    assert json.loads((tmp_path / "policy.json").read_text())["vocabulary"]["advice"] == [advice]
    with pytest.raises(rrl_ros.InputError, match="advice"):
        rrl_ros.load(tmp_path).agent_for(problem)

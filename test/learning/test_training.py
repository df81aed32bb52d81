import re

import numpy as np
import pytest
from support import LAMPS, SHARED, needs_shared, problem_of

from rrl_ros.documents import Document
from rrl_ros.domains.service_robot import HIDDEN, generate
from rrl_ros.errors import InputError
from rrl_ros.files import bundled
from rrl_ros.learning.evaluation import evaluate
from rrl_ros.learning.settings import Natural, Settings
from rrl_ros.learning.training import train
from rrl_ros.rddl.problem import load_problems

SERVICE = SHARED / "rddl/service_robot"


def test_the_documented_settings_are_the_defaults():
    assert Document(bundled("config/lq.yaml")).read(Settings) == Settings()


def test_a_seed_repeats_exactly():
    first, again, other = (
        train([generate(0)], Settings(episodes=60), seed=seed) for seed in (1, 1, 2)
    )
    assert first.policy == again.policy != other.policy


def test_it_keeps_the_policy_that_did_best_in_validation():
    problems, bests = [generate(0)], []
    run = train(
        problems, Settings(episodes=1000, natural=Natural(prune=False)), checkpoint=bests.append
    )
    scores = [each.score for each in bests]
    assert scores == sorted(scores) and scores[0] < scores[-1]
    assert run.policy == next(each.policy for each in bests if each.score == scores[-1])


def test_training_goes_on_from_a_policy(policy):
    trained = train([generate(7)], Settings(episodes=2), start=policy).policy
    assert trained.vocabulary.hidden == policy.vocabulary.hidden
    assert evaluate(trained, [generate(7)], 20)["success_rate"] > 0.8


def test_the_default_policy_serves_larger_problems_than_it_has_seen(policy):
    problems = [
        generate(100 + seed, people=5, items=10, tables=8, carried=0.25, known=0.2)
        for seed in range(20)
    ]
    assert evaluate(policy, problems, 10)["success_rate"] >= 0.97


def test_a_policy_for_another_domain_is_refused(policy):
    with pytest.raises(InputError, match="another domain"):
        policy.player(problem_of(LAMPS))


@pytest.fixture(scope="module")
def thesis_policy():
    instances = [SERVICE / f"sr3_{number:02}.rddl" for number in range(1, 11)]
    return train(load_problems(SERVICE / "domain.rddl", instances), hidden=HIDDEN).policy


@needs_shared
def test_it_achieves_the_goals_in_pyrddlgym(thesis_policy):
    make, goals = pytest.importorskip("pyRDDLGym").make, []
    for number in range(11, 21):
        files = str(SERVICE / "domain.rddl"), str(SERVICE / f"sr3_{number}.rddl")
        env, agent = make(*files, enforce_action_constraints=True), thesis_policy.agent(*files)
        for seed in range(3):
            state, _ = env.reset(seed=seed)
            agent.reset()
            for _ in range(env.horizon):
                state, *_ = env.step(agent.sample_action(state))
            goals.append(
                sum(value for key, value in state.items() if key.startswith("reward_received"))
            )
    assert np.mean(goals) >= 5.7


@needs_shared
def test_hidden_facts_and_names_make_no_difference(thesis_policy, tmp_path):
    text = (SERVICE / "sr3_11.rddl").read_text()
    (blind := tmp_path / "blind.rddl").write_text(
        re.sub(r"PERSON_.*", "", text).replace("wp", "spot")
    )
    knowing = thesis_policy.agent(SERVICE / "domain.rddl", SERVICE / "sr3_11.rddl")
    unknowing, world = thesis_policy.agent(SERVICE / "domain.rddl", blind), knowing.simulator
    for _ in range(60):
        state = world.names.describe(world.state)
        action = knowing.sample_action(state)
        renamed = unknowing.sample_action(
            {key.replace("wp", "spot"): v for key, v in state.items()}
        )
        assert [key.replace("spot", "wp") for key in renamed] == list(action)
        world.step(place for place, each in enumerate(world.names.actions) if each.key in action)


@pytest.mark.parametrize("learner", ["natural", "td"])
def test_continual_learning_takes_the_problems_in_turn(learner):
    problems = [problem_of(LAMPS.replace("horizon = 5", f"horizon = {each}")) for each in (3, 5, 9)]
    run = train(problems, Settings(learner=learner, episodes=420, continual=True))
    episodes, steps, _, validated, _ = np.array([[0, 0, 0, np.nan, 0], *run.curve]).T
    assert steps.tolist() == np.interp(episodes, [0, 140, 280, 420], [0, 420, 1120, 2380]).tolist()
    assert np.isnan(validated[episodes <= 280]).all()
    assert evaluate(run.policy, problems[1:2], 5)["mean_return"] == 6

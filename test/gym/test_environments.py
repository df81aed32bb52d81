import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support import LAMPS

from rrl_ros.errors import InputError
from rrl_ros.gym import RddlEnv, RddlVectorEnv

PROBLEMS = [
    ("triangle_tireworld", "tt3"),
    ("Elevators_MDP_ippc2014", "1"),
    ("Elevators_MDP_ippc2014", "2"),
    ("ChromaticDice_ippc2018", "1"),
]


@pytest.fixture
def lamps(tmp_path):
    (path := tmp_path / "lamps.rddl").write_text(
        LAMPS.replace("cpfs {", "termination { lit(hall) ^ lit(porch); }; cpfs {")
    )
    return path


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("domain", "instance"), PROBLEMS)
def test_gymnasiums_checker_has_no_complaint(domain, instance):
    env = gymnasium.make("rrl_ros/RDDL-v0", domain=domain, instance=instance).unwrapped
    check_env(env)
    _, info = env.reset(seed=0)
    assert env.action_space.sample(info["action_mask"]) in env.action_space
    assert not env.step(env.sample_legal_action())[4]["failed"]


def test_an_episode_by_hand(lamps):
    env = RddlEnv(lamps, lamps)
    observation, info = env.reset(seed=0)
    assert (observation.tolist(), info["action_mask"].tolist()) == ([0, 0, 1], [1, 1, 1, 0])
    assert env.step(env.action_names.index("press(attic)"))[4]["failed"]
    assert env.step(1)[1:4] == (-0.5, False, False)
    assert env.step(2)[1:4] == (0.5, True, False)
    with pytest.raises(InputError, match="1 action in Discrete"):
        env.step(4)


def test_a_reset_mask_leaves_the_others_alone(lamps):
    envs = RddlVectorEnv(lamps, lamps, 2)
    envs.reset(seed=0)
    envs.step([1, 1])
    observations, _ = envs.reset(options={"reset_mask": np.array([True, False])})
    assert observations.tolist() == [[0, 0, 1], [1, 0, 1]]
    assert envs.step([2, 2])[2].tolist() == [False, True]


def test_drawing_an_action_leaves_the_worlds_luck_alone():
    env = RddlEnv("SysAdmin_MDP_ippc2011", 1)
    env.reset(seed=0)
    played = [(action := env.sample_legal_action(), env.step(action)[1]) for _ in range(30)]
    env.reset(seed=0)
    assert [(action, env.step(action)[1]) for action, _ in played] == played


def test_a_mask_gives_no_hidden_fact_away(lamps):
    assert RddlEnv(lamps, lamps, hide=["BROKEN"]).reset()[1]["action_mask"].all()
    assert RddlVectorEnv(lamps, lamps, 2, hide=["BROKEN"]).reset()[1]["action_mask"].all()


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"cpfs {": "state-invariants { ~lit(porch) | lit(hall); }; cpfs {"},
        {
            "action-preconditions {": "action-preconditions { press(hall) + press(porch) <= 1 - lit(hall);"
        },
        {"actions = 1": "actions = 2", "BROKEN(attic);": ""},
    ],
)
def test_the_vector_env_does_what_separate_envs_do(lamps, changes):
    for old, new in changes.items():
        lamps.write_text(lamps.read_text().replace(old, new))
    ours, separate = (
        gymnasium.make_vec("rrl_ros/RDDL-v0", 70, mode, domain=lamps, instance=lamps)
        for mode in ("vector_entry_point", "sync")
    )
    ours.action_space.seed(0)
    np.testing.assert_equal(ours.reset(seed=0), separate.reset(seed=0))
    for _ in range(20):
        actions = ours.action_space.sample()
        np.testing.assert_equal(ours.step(actions), separate.step(actions))

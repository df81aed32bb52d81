import pytest
from searching import LADDER, liking
from support import problem_of, rrl, rrl_json

import rrl_ros
from rrl_ros.files import bundled
from rrl_ros.learning.storage import save
from rrl_ros.robot_runs.processes import Roster, RunOptions


@pytest.fixture
def ladder(tmp_path):
    (path := tmp_path / "ladder.rddl").write_text(LADDER.replace("0.6", "1.0"))
    save(liking(problem_of(LADDER), climb=1.0), tmp_path / "policy")
    return tmp_path / "policy", path, path


def test_evaluate_searches_with_a_policy_a_variant_a_model_or_nothing(ladder, tmp_path):
    (config := tmp_path / "search.yaml").write_text("rollouts: 300\nuct: {root_mix: 1}")
    (model := tmp_path / "model.rddl").write_text(LADDER.replace("0.6", "0.0"))
    for arguments, expected in (
        ((*ladder, "--search-time", 0), 10),
        ((*ladder, "--search-rollouts", 300), 17.5),
        ((*ladder, "--search-config", config, "--uct", "B"), 10),
        ((*ladder, "--search-rollouts", 300, "--model", model), 10),
        (("none", *ladder[1:], "--search-rollouts", 300), 17.5),
    ):
        assert rrl_json("evaluate", *arguments, "--episodes", 1)["mean_return"] == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--search-time", "nan"), "seconds should be a finite number"),
        (("--search-time", 1, "--search-rollouts", 5), "not by both"),
        (("--search-time", 1, "--uct", "AE"), "letters ABCD"),
        (("--uct", "A"), "needs --search-time"),
        (("--model", "other.rddl"), "needs a search"),
        (("--hide", "GRIP"), "--hide goes with no policy"),
    ],
)
def test_evaluate_refuses(ladder, options, cause):
    done = rrl("evaluate", *ladder, *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@pytest.mark.parametrize(
    "bound",
    [{"search_time": each} for each in (-1, float("nan"), float("inf"), "soon")]
    + [{"search_rollouts": each} for each in (0, 2.5)],
)
def test_an_agent_refuses_a_bad_bound(ladder, bound):
    with pytest.raises(rrl_ros.InputError, match="the search's"):
        rrl_ros.load(ladder[0]).agent(*ladder[1:], **bound)


def test_an_agent_with_next_to_no_time_still_acts(ladder):
    agent = rrl_ros.load(ladder[0]).agent(*ladder[1:], search_time=1e-9)
    assert agent.sample_action({}) == {"climb": True}


def test_run_checks_the_time_and_hands_it_to_the_single_agent(tmp_path):
    done = rrl("run", bundled("worlds/room.yaml"), "--search-time", -1)
    assert (done.returncode, "should be greater than 0" in done.stderr) == (2, True)
    roster = Roster(tmp_path, "tiago", RunOptions(search_time=0.1))
    processes = [*roster.world(), *roster.robot(), *roster.agent(tmp_path, deadlines=False)]
    assert [each.name for each in processes if "--search-time=0.1" in each.command] == [
        "single_agent"
    ]

"""Each learner in a TDORMDP, and the commands for one."""

from pathlib import Path

import numpy as np
import pytest
from chores import CHORES, TEXT, WORKER, timing
from support import problem_of, rrl, rrl_json

from rrl_ros.domains.service_robot import HIDDEN, generate
from rrl_ros.errors import InputError
from rrl_ros.learning.evaluation import evaluate
from rrl_ros.learning.model_based.generalised import Generalised
from rrl_ros.learning.settings import Settings, read_settings
from rrl_ros.learning.timed.reading import read_timing
from rrl_ros.learning.training import train

TIGHT = timing({"within": 13}, hindsight=False)
"""Only three rushes meet it, though work is cheaper."""


def learned(timed, preset=None, **more):
    settings = read_settings(Path(preset), CHORES, ()) if preset else Settings()
    settings = settings.model_copy(update={"timing": timed, "episodes": 600, **more})
    return train([CHORES], settings).policy


@pytest.mark.parametrize("preset", [None, "first_order", "mqte", "dyna", "mbfs"])
def test_a_learner_comes_to_hurry(preset):
    assert evaluate(learned(TIGHT, preset), [CHORES], 5, timing=TIGHT)["goals"] == 3


def test_hindsight_learns_a_task_from_episodes_in_which_all_was_late():
    def mean_return(*, hindsight):
        hopeless = timing({"within": 6}, durations={"work": 10, "rush": 10}, hindsight=hindsight)
        return evaluate(learned(hopeless, "first_order"), [CHORES], 20)["mean_return"]

    assert mean_return(hindsight=True) == 27 > mean_return(hindsight=False)


def test_an_absent_object_is_as_if_it_were_not_in_the_problem(policy):
    """Someone who never calls and is sent nothing, and their waypoint, against the same problem
    with one person.
    """
    alone, crowd = (generate(3, people=count, items=2, tables=3) for count in (1, 4))
    strangers = read_timing([Path("strangers")], [crowd], HIDDEN)
    offers = []
    for problem in (alone, crowd):
        player = policy.player(problem, timing=strangers)
        actions, values, _ = player.appraise()
        names = player.task.simulator.names.actions
        offers.append(
            {str(names[a]): round(float(v), 6) for a, v in zip(actions, values, strict=True)}
        )
    assert offers[0] == offers[1]
    assert len(policy.player(crowd).appraise()[0]) >= len(offers[1])


def test_objects_come_and_go_in_an_episode():
    one_by_one = timing(
        objects={"chore": "~done(?x) ^ [ASKED(?x) | exists_{?c : chore} [done(?c)]]"}
    )
    problem = problem_of(TEXT.replace("ASKED(mop); ASKED(wash); ", ""))
    player = WORKER.player(problem, timing=one_by_one)
    simulator = player.task.simulator

    def workable():
        actions = (simulator.names.actions[each] for each in player.appraise()[0])
        return {each.objects[0] for each in actions if each.name == "work"}

    assert workable() == {"dust"}
    simulator.step([[str(each) for each in simulator.names.actions].index("work(dust)")])
    assert workable() == {"mop", "wash"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", r"gives no durations"),
        ("durations:\n  wrok: 3\n", r":2: .*no action called 'wrok'.*work"),
        ("durations:\n  work(mop, dust): 3\n", r":2: .*takes 1"),
        ("durations:\n  work(map): 3\n", r":2: .*no chore called 'map'"),
        ("durations:\n  work: 0\n", r":2: "),
        ("deadlines:\n  - {within: 5, after: 9}\n", r":2: .*less than"),
        ("deadlines:\n  - {within: 5, of: map}\n", r":2: .*no object called 'map'"),
        ("deadlines:\n  - {within: 5, action: hurry}\n", r":2: .*no action called 'hurry'"),
        ("deadlines:\n  - {within: 5}\n  - {within: 2, of: mop}\n", r":3: .*never applies"),
        ("objects:\n  chores: done(?x)\n", r":2: .*no type of objects called 'chores'"),
        ("objects:\n  chore: dune(?x)\n", r":2: .*dune"),
    ],
)
def test_a_mistake_in_a_timing_file_gets_its_line_and_cause(tmp_path, text, cause):
    (path := tmp_path / "timing.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_timing([path], [CHORES], ())


def test_the_hardest_class_is_trained_and_evaluated_without_ros(tmp_path, policy_folder):
    problem = "service_robot", "sr3", "--timing", "deadlines", "--timing", "strangers"
    blind, searching = (
        rrl_json("evaluate", policy_folder, *problem, "--episodes", 20, *more)
        for more in ((), ("--search-rollouts", 500))
    )
    assert blind["success_rate"] < 0.5 < searching["success_rate"]
    assert blind["violations"] > searching["violations"]
    done = rrl(
        "train",
        "service_robot",
        "sr1",
        *problem[2:],
        "--hide",
        ",".join(HIDDEN),
        "--episodes",
        1500,
        "--out",
        tmp_path,
    )
    assert done.returncode == 0, done.stderr
    assert rrl_json("evaluate", tmp_path, "service_robot", "sr1", *problem[2:])["goals"] > 1
    assert np.isfinite(blind["elapsed"])


def test_a_deadline_that_is_for_no_goal_is_refused():
    aimless = problem_of(TEXT.replace("10 * [ASKED(?c) ^ ~done(?c) ^ done'(?c)]", "0"))
    with pytest.raises(InputError, match="no goal is known"):
        train([aimless], Settings(timing=TIGHT))
    with pytest.raises(InputError, match="no goal has the objects dust, mop"):
        WORKER.player(CHORES, timing=timing({"of": ["dust", "mop"], "within": 5}))


def test_gk_keeps_time_in_the_model_that_it_learns():
    policy = Generalised([CHORES], Settings(timing=TIGHT, episodes=60)).train().policy
    assert evaluate(policy, [CHORES], 5, timing=TIGHT)["goals"] == 3

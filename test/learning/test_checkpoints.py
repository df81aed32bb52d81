import os
import signal
import subprocess
from functools import partial

import pytest
from support import RRL, bundled_problem, rrl, rrl_json, wait_until

import rrl_ros
from rrl_ros.learning.checkpoints import Checkpoint
from rrl_ros.learning.settings import DeadEnds, Dyna, Intrinsic, Mqte, Settings, Td
from rrl_ros.learning.training import train

PROBLEMS = [bundled_problem("robot_fetch/rf1")]
EVERY_REWARD = Intrinsic(rewards=("count", "count_approximated", "tde", "dowham", "t2g"))


@pytest.mark.parametrize(
    "settings",
    [
        Settings(episodes=1000),
        Settings(learner="td", episodes=400, td=Td(mqte=Mqte())),
        Settings(learner="td", episodes=400, dead_ends=DeadEnds()),
        Settings(learner="td", episodes=400, td=Td(dyna=Dyna(rollouts=50), intrinsic=EVERY_REWARD)),
    ],
    ids=["natural", "td", "dead ends", "intrinsic"],
)
def test_a_resumed_run_ends_as_one_that_never_stopped(settings, tmp_path):
    problems = [bundled_problem("triangle_tireworld/tt3")] if settings.dead_ends else PROBLEMS

    def checkpoint():
        return Checkpoint(tmp_path, problems, settings, (), 0, None)

    def write_the_first(run):
        if len(run.curve) == 12:
            checkpoint().write(run)

    whole = train(problems, settings, checkpoint=write_the_first)
    resumed = train(problems, settings, resume=checkpoint().read())
    assert (resumed.policy, str(resumed.curve)) == (whole.policy, str(whole.curve))
    assert Checkpoint(tmp_path, problems, settings, (), 1, None).read() is None
    assert Checkpoint(tmp_path, problems, settings, (), 0, None, problems[0].domain).read() is None
    os.truncate(checkpoint().folder / "run.npz", 500)
    with pytest.raises(rrl_ros.InputError, match="damaged"):
        checkpoint().read()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_goes_on_and_the_old_policy_is_kept_until_then(stop, tmp_path):
    arguments = ["train", "robot_fetch", "rf1", "--out", tmp_path]
    rrl_json(*arguments, "--episodes", 8)
    old = rrl_ros.load(tmp_path)
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        [*RRL, *arguments], stderr=subprocess.PIPE, text=True, preexec_fn=heeding
    ) as process:
        (best,) = wait_until(lambda: [*tmp_path.glob("checkpoint-*/policy.json")])
        process.send_signal(stop)
        said = process.communicate(timeout=60)[1]
    assert process.returncode == (130 if stop == signal.SIGINT else -stop)
    assert "Traceback" not in said
    assert rrl_ros.load(tmp_path) == old != rrl_ros.load(best)
    assert "Resuming after" in rrl(*arguments).stderr
    assert evaluate_success(tmp_path) == 1 and not best.exists()


def evaluate_success(folder):
    return rrl_json("evaluate", folder, "robot_fetch", "rf1")["success_rate"]

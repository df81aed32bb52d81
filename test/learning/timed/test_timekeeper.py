"""The search against deadlines, with a policy that knows of none."""

import numpy as np
import pytest
from chores import CHORES, WORKER, timing

from rrl_ros.learning.evaluation import evaluate
from rrl_ros.learning.search.settings import Search, Uct
from rrl_ros.learning.timed.timekeeper import Timekeeper

METHODS = pytest.mark.parametrize("uct", [None, Uct()], ids=["checked", "uct"])


def summary(timed, episodes=60, **search):
    return evaluate(
        WORKER, [CHORES], episodes, search=Search(**search) if search else None, timing=timed
    )


@METHODS
def test_it_finds_the_one_order_that_meets_every_deadline(uct):
    timed = timing({"within": 10.5, "staggered": True}, durations={"work": 10, "rush": 11})
    assert summary(timed)["success_rate"] < 0.5
    assert summary(timed, rollouts=500, uct=uct)["success_rate"] > 0.9


def test_it_learns_that_a_dearer_action_is_quicker():
    assert summary(timing({"within": 13}), rollouts=500)["success_rate"] > 0.9


def test_it_lets_one_go_to_save_the_others():
    slow = {"work": 10, "rush": 10, "work(dust)": 25, "rush(dust)": 25}
    result = summary(timing({"within": 26}, durations=slow), rollouts=500)
    assert result["goals"] == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize(("noise", "keeps"), [(0.0, True), (0.1, False)])
def test_a_search_is_kept_only_while_the_clock_is_as_predicted(noise, keeps, monkeypatch):
    """The rules for tree reuse. With noise, some step takes longer than predicted, or much less."""
    player = WORKER.player(CHORES, timing=timing({"within": 100}, noise=noise))
    keeper, fresh = Timekeeper(player, WORKER.player, Search(rollouts=100)), []
    for action in keeper.forecast.actions[1:] * 50:
        keeper.forecast.durations.note(action, {"work": 10, "rush": 4}[action.name])
    forget = keeper.method.forget
    monkeypatch.setattr(keeper.method, "forget", lambda: fresh.append(forget()))
    for episode in range(10):
        keeper.play(np.random.default_rng(episode))
    assert (len(fresh) == 2 * 10) == keeps

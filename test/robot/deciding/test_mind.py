"""Learning at work, in a domain that is not the service robot's."""

import json
from dataclasses import replace

import pytest
from chores import CHORES, WORKER
from searching import liking
from support import rrl

from rrl_ros.errors import InputError
from rrl_ros.learning.evaluation import evaluate
from rrl_ros.learning.search.settings import Search
from rrl_ros.rddl.domain_writer import domain_text
from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.deciding import notebook
from rrl_ros.robot.deciding.mind import Mind

SECONDS = {"work": 10.0, "rush": 4.0}


def work(mind, rounds, deadlines=None):
    """Returns the last round's actions."""
    for _ in range(rounds):
        facts, now, actions = set(), 0.0, []
        while (action := mind.choose(facts, now, deadlines=deadlines).action).name in SECONDS:
            facts, now = facts | {Ground("done", action.objects)}, now + SECONDS[action.name]
            mind.note(facts, now, worked=True)
            actions.append(str(action))
    return actions


def test_deadlines_are_met_with_the_durations_that_it_has_seen():
    mind = Mind(CHORES, WORKER, deadline_search=Search(rollouts=10_000))
    assert work(mind, 10, {("wash",): 5.0, ("mop",): 9.0})[:2] == ["rush(wash)", "rush(mop)"]
    assert mind.choose(set(), 0.0, deadlines={("wash",): 2.0}).hopeless == (("wash",),)


def test_a_poor_policy_improves_and_the_given_one_is_left_alone(tmp_path):
    hasty = liking(CHORES, work=30.0, rush=31.0)
    mind = Mind(CHORES, hasty, memory=tmp_path)
    work(mind, 150)
    mind.save()
    reopened = Mind(CHORES, replace(hasty), memory=tmp_path)
    returns = [evaluate(each, [CHORES], 5)["mean_return"] for each in (hasty, reopened.policy)]
    assert returns == [21, 27]
    assert reopened.durations == mind.durations


def test_a_good_policy_stays_good():
    mind = Mind(CHORES, WORKER)
    work(mind, 100)
    assert evaluate(mind.policy, [CHORES], 5)["mean_return"] == 27


def test_a_model_is_learned_from_its_log_even_after_a_crash(tmp_path):
    work(Mind(CHORES, WORKER, memory=tmp_path), 10)
    with (log := tmp_path / "steps.jsonl").open("a") as file:
        file.write('{"instance": "inst')
    work(Mind(CHORES, liking(CHORES, rush=1.0), memory=tmp_path), 10)
    assert len([json.loads(line) for line in log.read_text().splitlines()]) == 60
    (domain := tmp_path / "domain.rddl").write_text(domain_text(CHORES.domain))
    out = tmp_path / "learned.rddl"
    done = rrl("learn-model", domain, *tmp_path.glob("instance-*"), "--log", log, "--out", out)
    assert done.returncode == 0, done.stderr
    assert "work(?" in out.read_text().partition("cpfs")[2]


def test_the_log_does_not_grow_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr(notebook, "LOG_LIMIT", 2000)
    work(Mind(CHORES, WORKER, memory=tmp_path), 30)
    assert 2000 < sum(each.stat().st_size for each in tmp_path.glob("*.jsonl")) < 4500


def test_a_full_disk_stops_no_work_and_is_told_of_once(tmp_path, capsys, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(notebook, "write_atomically", fail)
    assert len(work(Mind(CHORES, WORKER, memory=tmp_path), 10)) == 3
    assert capsys.readouterr().out.count("No space left") == 1


@pytest.mark.parametrize("text", ["", '{"version": 2, "durations": {}}', '{"durations": 3}'])
def test_damaged_durations_are_named_and_kept(tmp_path, text):
    (path := tmp_path / "durations.json").write_text(text)
    with pytest.raises(InputError, match=r"durations\.json"):
        Mind(CHORES, WORKER, memory=tmp_path)
    assert path.read_text() == text

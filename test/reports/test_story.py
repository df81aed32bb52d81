"""From journals to the story of a run."""

import errno
from dataclasses import replace

import pytest
from pages import data_of

from rrl_ros.files import bundled
from rrl_ros.reports import journal, story
from rrl_ros.reports.journal import (
    UNTIMED,
    Chose,
    Finished,
    Mishap,
    Moved,
    Status,
    Verdict,
    keeping_journal,
    note,
    read_journals,
)
from rrl_ros.reports.recorders import Tracer
from rrl_ros.reports.story import tell
from rrl_ros.robot.geometry import Pose, Sort, Thing
from rrl_ros.robot.senses import Request, Requests
from rrl_ros.robot.tiago import HOME
from rrl_ros.robot_runs import reporting
from rrl_ros.robot_runs.processes import RunOptions, Sim
from rrl_ros.robot_runs.reporting import Reporter, report_path
from rrl_ros.scenario.referee import Referee
from rrl_ros.scenario.scenario import read_scenario
from rrl_ros.scenario.snapshot import Snapshot

ROOM = bundled("worlds/room.yaml")
MUG = Request("1", "mug", "ana", 2.0, within=30.0)


def test_the_referee_has_the_last_word_and_knows_what_the_robot_never_heard():
    entries = [
        Status(2, MUG),
        Status(20, MUG, "served"),
        Verdict(21, "1", "mug", "failed", "it is not there"),
        Verdict(40, "2", "book", "failed", "time is up"),
    ]
    wishes = [MUG, Request("2", "book", "ana", 5), Request("3", "pen", "ana", 99)]
    errands = tell(entries, None, wishes).errands
    assert [(e.item, e.start, e.due, e.end, e.reason) for e in errands] == [
        ("mug", 2, 32, 21, "it is not there"),
        ("book", 5, None, 40, "time is up"),
    ]


def test_a_line_that_a_kill_cut_short_costs_no_other(tmp_path):
    with keeping_journal(tmp_path, "agent"):
        note(Chose(7, "r", "move", "move to ana", "why"))
    with keeping_journal(tmp_path, "supervisor"):
        note(Finished(UNTIMED, "r", "killed"))
    with (tmp_path / "agent.rrl-journal").open("ab") as file:
        file.write(b'1.0 Chose {"time": 9, "robot": "Zo\xc3')
    [act] = tell(*read_journals(tmp_path)).acts
    assert (act.action, act.start, act.end, act.failure) == ("move to ana", 7, 7, "killed")


def test_a_long_run_keeps_its_last_part_and_what_stands_still(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "JOURNAL_LIMIT", 20_000)
    monkeypatch.setattr(story, "ROW_LIMIT", 20)
    tracer, mug = Tracer(), Thing(Sort.ITEM, "mug", Pose(1, 2))
    with keeping_journal(tmp_path, "node"):
        for time in range(2000):
            tracer.trace(time, [Thing(Sort.ROBOT, "r", Pose(time % 7)), mug])
            note(Chose(time, "r", "move", "move", "why"))
    told = tell(*read_journals(tmp_path), [MUG])
    assert told.errands == []
    assert sum(each.stat().st_size for each in tmp_path.iterdir()) <= 40_000
    assert (told.is_cut, told.start, told.end, len(told.acts)) == (True, 1980, 1999, 21)
    assert [point[1:] for point in told.tracks["mug"].points] == [(1, 2, 0)]
    assert len(told.tracks["r"].points) == 20


def test_the_replay_begins_with_the_story_though_the_referee_came_late():
    told = tell([Chose(0, "r", "wait", "wait", ""), Moved(0.2, {"r": (3, 1, 2, 0)})], None)
    assert told.tracks["r"].points == [(0, 1, 2, 0)]


def test_a_collision_is_noted_with_what_was_hit(tmp_path):
    scenario = read_scenario(ROOM)
    referee, sofa = Referee(scenario), scenario.site.briefing.furniture["sofa"]
    start = Snapshot(0.0, scenario.site.briefing.start, HOME, scenario.truth.items, None)
    against = sofa.pose.then(Pose(0, sofa.width / 2 + 0.2))
    with keeping_journal(tmp_path, "referee"):
        for now in (start, start._replace(time=60, robot=against)):
            referee.watch(now, Requests(), [])
    [mishap] = tell(*read_journals(tmp_path)).mishaps
    assert (mishap.time, mishap.what, mishap.cause[-4:]) == (60, "tiago collided", "sofa")


@pytest.fixture
def reporter(tmp_path):
    read_scenario(ROOM).save(tmp_path)
    options = replace(RunOptions(Sim.KINEMATIC), stay=True)
    return Reporter(tmp_path / "report.html", ROOM, tmp_path, options)


def test_a_report_is_there_while_the_run_lasts_and_a_full_disk_leaves_it(
    reporter, tmp_path, monkeypatch, capsys
):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(reporting, "_REFRESH_EVERY", 0)
    with keeping_journal(tmp_path, "node"):
        note(Mishap(3, "trouble", "a cause"))
    reporter.refresh()
    monkeypatch.setattr("os.fsync", full)
    assert not reporter.finish({}, "")
    assert "report.html: cannot write it: No space left" in capsys.readouterr().err
    assert data_of(reporter.path)["story"]["mishaps"][0]["what"] == "trouble"


def test_no_two_reports_share_a_default_name(tmp_path):
    one, other = (report_path(None, tmp_path) for _ in range(2))
    assert (one.parent, one == other) == (tmp_path, False)

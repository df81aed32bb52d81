"""What keeps a run of months from stopping, or from filling the disk."""

import os

from support import wait_until

from rrl_ros.robot_runs import logs, supervisor
from rrl_ros.robot_runs.processes import RESPAWN_LIMIT, Process


def test_restarts_that_are_far_apart_never_end_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(supervisor, "RESPAWN_WINDOW", 0.04)
    crash, said = Process("perception", ["sh", "-c", "exit 4"], fatal=False), []
    with supervisor.Supervisor([crash], os.environ, tmp_path, said.append) as running:
        wait_until(lambda: running.check() or len(said) > 2 * RESPAWN_LIMIT)
    assert set(said) == {"perception exited with status 4; starting it again"}


def test_a_log_is_capped_while_its_writer_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "LOG_LIMIT", 100)
    log, lines, heard = logs.Log(tmp_path / "node.log"), [f"line {n}" for n in range(500)], []
    with log.path.open("ab", buffering=0) as writer:
        for line in lines:
            writer.write(f"{line}\n".encode())
            heard += log.news()
    assert heard == lines
    assert sum(each.stat().st_size for each in tmp_path.iterdir()) < 220
    kept = ((tmp_path / "node.log.1").read_text() + log.path.read_text()).splitlines()
    assert kept == lines[-len(kept) :]


def test_only_the_newest_of_the_logs_of_ros_are_kept(tmp_path):
    for number in range(80):
        (path := tmp_path / f"{number}.log").touch()
        os.utime(path, (number, number))
    logs.trim_ros_logs(tmp_path)
    assert {int(each.stem) for each in tmp_path.iterdir()} == {*range(30, 80)}

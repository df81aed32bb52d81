"""`rrl run`, as a user starts it."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from pages import report_named_in
from PIL import Image
from support import RRL, needs_gazebo, needs_ros, rrl, rrl_json, wait_until

from rrl_ros.errors import InputError
from rrl_ros.files import bundled
from rrl_ros.robot_runs.isolation import isolated_environment
from rrl_ros.robot_runs.preparation import prepare
from rrl_ros.robot_runs.processes import Process, RunOptions, Sim
from rrl_ros.robot_runs.supervisor import RunError, Supervisor
from rrl_ros.scenario.scenario import read_scenario

ROOM = bundled("worlds/room.yaml")
pytestmark = [needs_ros, pytest.mark.usefixtures("policy_folder")]


@contextmanager
def running(until):
    """A run, and its children by module name, once the robot has said `until`."""
    command = [*RRL, "run", ROOM, "--sim", "kinematic", "--json", "--time-limit", "600"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            assert any(until in line for line in run.stderr)
            children = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
            modules = (Path(f"/proc/{pid}/cmdline").read_text().split("\0")[3] for pid in children)
            yield (
                run,
                {
                    module.split(".")[-1]: int(pid)
                    for module, pid in zip(modules, children, strict=True)
                },
            )
        finally:
            run.kill()


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


@needs_gazebo
def test_the_demo_serves_everyone_in_gazebo():
    result = rrl_json("demo")
    assert (result["requests"], result["served"], result["collisions"]) == (6, 6, 0)
    flat = read_scenario(bundled("worlds/flat.yaml"))
    assert all(
        flat.surfaces[wish.to].holds(result["items"][wish.item]) for wish in flat.truth.wishes
    )


@needs_gazebo
def test_a_run_is_filmed_and_one_that_serves_nobody_exits_with_1(tmp_path):
    video, out = tmp_path / "film.gif", tmp_path / "my run"
    result = rrl_json("run", ROOM, "--time-limit", 4, "--video", video, "--out", out, status=1)
    assert [each["item"] for each in result["failures"]] == ["mug", "book"]
    with Image.open(video) as film:
        assert film.n_frames > 2
        assert len(film.convert("RGB").getcolors()) > 50
    assert (
        rrl("check", bundled("rddl/service_robot/domain.rddl"), out / "instance.rddl").returncode
        == 0
    )


def test_a_run_in_a_used_folder_learns_afresh(tmp_path):
    def steps_logged():
        rrl_json("run", ROOM, "--sim", "kinematic", "--time-limit", 8, "--out", tmp_path, status=1)
        return {each: each.read_text() for each in tmp_path.rglob("steps.jsonl")}

    first, both = steps_logged(), steps_logged()
    assert (len(first), len(both)) == (1, 2) and first.items() < both.items()


@pytest.mark.parametrize("name", ["world.sdf", "result.json"])
def test_a_users_own_file_is_not_overwritten(tmp_path, name):
    (own := tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="would be overwritten"):
        prepare(ROOM, tmp_path, RunOptions(Sim.KINEMATIC))
    assert ([*tmp_path.iterdir()], own.read_text()) == ([own], "mine")


def test_an_agent_that_dies_is_started_again():
    with running(until="pick up") as (run, children):
        os.kill(children["single_agent"], signal.SIGKILL)
        output, errors = run.communicate(timeout=200)
    assert "single_agent was killed by SIGKILL; starting it again" in errors
    assert (json.loads(output)["served"], run.returncode) == (2, 0)


@pytest.mark.parametrize("victim", ["kinematic_simulator", "referee"])
def test_a_fatal_death_stops_the_others_and_says_why(victim):
    with running(until="tiago:") as (run, children):
        os.kill(children[victim], signal.SIGKILL)
        output, errors = run.communicate(timeout=30)
    assert (output, run.returncode) == ("", 3)
    assert f"Stopped, because {victim} was killed by SIGKILL" in errors
    assert all(map(is_gone, children.values()))
    assert f"{victim} was killed" in report_named_in(errors)["story"]["mishaps"][-1]["cause"]


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_no_process_outlives_the_command(number, status):
    with running(until="tiago:") as (run, children):
        run.send_signal(number)
        assert run.wait(30) == status
        if number == signal.SIGINT:
            assert report_named_in(run.stderr.read())["notes"] == ["The run was interrupted."]
    assert len(children) == 6
    wait_until(lambda: all(map(is_gone, children.values())), 10)


def test_ros_listens_on_loopback_alone():
    with running(until="tiago:") as (_, children):
        descriptors = (
            each for pid in children.values() for each in Path(f"/proc/{pid}/fd").iterdir()
        )
        ours = {str(each.readlink()) for each in descriptors if each.is_socket()}
        tables = (Path("/proc/net", name) for name in ("udp", "udp6", "tcp", "tcp6"))
        rows = [
            line.split()
            for table in tables
            if table.exists()
            for line in table.read_text().splitlines()[1:]
        ]
    assert {row[1].split(":")[0] for row in rows if f"socket:[{row[9]}]" in ours} == {"0100007F"}


def test_runs_at_the_same_time_are_kept_apart(monkeypatch):
    monkeypatch.setenv("ROS_STATIC_PEERS", "127.0.0.2")
    with isolated_environment() as one, isolated_environment() as other:
        assert all(one[name] != other[name] for name in ("ROS_DOMAIN_ID", "GZ_PARTITION"))
        assert "ROS_STATIC_PEERS" not in one


def test_a_node_that_keeps_dying_ends_the_run(tmp_path):
    crash = Process("perception", ["sh", "-c", "echo no camera >&2; exit 4"], fatal=False)
    with (
        pytest.raises(
            RunError, match="perception exited with status 4 after 5 restarts: no camera"
        ),
        Supervisor([crash], os.environ, tmp_path, print) as supervisor,
    ):
        supervisor.wait(tmp_path / "never")


def test_the_lines_of_two_processes_are_not_mixed(tmp_path):
    scripts = {"slow": "printf half; sleep 0.5; echo way", "quick": "sleep 0.2; echo whole"}
    processes = [Process(e, ["sh", "-c", f"{s}; sleep 99"], True, True) for e, s in scripts.items()]
    said = []
    with Supervisor(processes, os.environ, tmp_path, said.append) as supervisor:
        wait_until(lambda: supervisor.check() or len(said) == 2)
    assert sorted(said) == ["halfway", "whole"]


@needs_gazebo
def test_a_fleet_is_filmed(tmp_path):
    video = tmp_path / "film.gif"
    rrl_json("run", bundled("worlds/fleet.yaml"), "--time-limit", 8, "--video", video, status=1)
    with Image.open(video) as film:
        assert film.n_frames > 2

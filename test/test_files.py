"""Every reader on every kind of damage, and every writer on a full disk."""

import errno
import hashlib
import io
import json
import os
import pickle
import random
import re
import resource
import shutil
import signal
import stat
import subprocess
import sys
from contextlib import contextmanager
from importlib.util import find_spec
from unittest.mock import Mock

import numpy as np
import pytest
from dinners import dinner
from PIL import Image
from support import LAMPS, needs_ros, problem_of

from rrl_ros.cli import main
from rrl_ros.coordination.pddl.mapping import PddlMapping
from rrl_ros.errors import InputError, message_of
from rrl_ros.experiments.design import read_experiment
from rrl_ros.files import MEGABYTE, bundled, write_atomically
from rrl_ros.learning import storage
from rrl_ros.learning.checkpoints import Checkpoint
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.rule_lists.reading import parse_rules
from rrl_ros.learning.settings import Settings, read_settings
from rrl_ros.learning.timed.durations import Durations
from rrl_ros.learning.timed.reading import read_timing
from rrl_ros.learning.training import train
from rrl_ros.learning.vocabulary import infer_vocabulary
from rrl_ros.model_learning.history import load_histories
from rrl_ros.model_learning.logs import read_log
from rrl_ros.rddl.problem import load_problem
from rrl_ros.reports.journal import Calling, keeping_journal, note
from rrl_ros.robot.deciding.notebook import Notebook
from rrl_ros.robot_jobs.reading import read_job
from rrl_ros.robot_runs.preparation import prepare
from rrl_ros.robot_runs.processes import FILM_FAULT, Process, RunOptions, Sim
from rrl_ros.robot_runs.supervisor import RunError, Supervisor
from rrl_ros.scenario.fleet import setting_of
from rrl_ros.scenario.scenario import read_scenario
from rrl_ros.simulation.film import Film

PROBLEM = problem_of(LAMPS)
SETTINGS = Settings(episodes=100)
DINNER = read_scenario(bundled("examples/dinner/scenario.yaml"))
STEP = {"state": ["lit___attic"], "action": ["press___hall"], "next_state": ["lit___hall"]}


def checkpoint(folder):
    return Checkpoint(folder, [PROBLEM], SETTINGS, (), 0, None)


def notebook(folder):
    return Notebook(folder / "memory", storage.load(folder / "policy"))


def save_rules(folder, text):
    words = infer_vocabulary([PROBLEM], (), for_rules=True)
    storage.save(Policy.of_rules(words, parse_rules(text, words)), folder)


def read_pddl(folder):
    from rrl_ros.coordination.pddl.reading import read_problem

    read_problem(PddlMapping(setting_of(DINNER, folder / "mapping.yaml", 1)))


def service_robot(folder):
    return load_problem(folder / "domain.rddl", folder / "sr1.rddl")


READERS = {
    "domain.rddl": service_robot,
    "sr1.rddl": service_robot,
    "deadlines.yaml": lambda at: read_timing([at / "deadlines.yaml"], [service_robot(at)], ()),
    "lq.yaml": lambda at: read_settings(at / "lq.yaml", PROBLEM, ()),
    "scenario.yaml": lambda at: read_scenario(at / "scenario.yaml"),
    "maps/room.yaml": lambda at: read_scenario(at / "room.yaml"),
    "maps/room.png": lambda at: read_scenario(at / "room.yaml"),
    "policy/policy.json": lambda at: storage.load(at / "policy"),
    "policy/weights-*": lambda at: storage.load(at / "policy"),
    "rules/rules.txt": lambda at: storage.load(at / "rules"),
    "quick.yaml": lambda at: read_experiment(at / "quick.yaml", ["cerrla"]),
    "checkpoint-*/run.npz": lambda at: checkpoint(at).read(),
    "memory/durations.json": lambda at: notebook(at).durations(),
    "memory/policy-*/policy.json": lambda at: notebook(at).policy(),
    "log.jsonl": lambda at: read_log(
        at / "log.jsonl", load_histories(at / "lamps.rddl", [at / "lamps.rddl"], ())
    ),
}
if find_spec("rclpy"):
    READERS["job/job.yaml"] = lambda at: read_job(at / "job/job.yaml")
if find_spec("unified_planning"):
    READERS |= dict.fromkeys(["mapping.yaml", "domain.pddl", "problem.pddl"], read_pddl)
OTHER_FORMATS = ("domain.rddl", "lq.yaml", "policy/policy.json", "policy/weights-*", "log.jsonl")


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    dinner(folder)
    for source in ("worlds", "rddl/service_robot"):
        shutil.copytree(bundled(source), folder, dirs_exist_ok=True)
    shutil.copytree(bundled("examples/inspection"), folder / "job")
    for source in ("config/lq.yaml", "experiments/quick.yaml"):
        shutil.copy(bundled(source), folder)
    save_rules(folder / "rules", "wanted(L) -> press(L)\n")
    (folder / "lamps.rddl").write_text(LAMPS)
    (folder / "log.jsonl").write_text(json.dumps(STEP) + "\n")
    policy = train([PROBLEM], SETTINGS, checkpoint=checkpoint(folder).write).policy
    storage.save(policy, folder / "policy")
    notebook(folder).save(policy, Durations())
    return folder


@pytest.fixture
def folder(originals, tmp_path):
    return shutil.copytree(originals, tmp_path / "files")


def oversize(path):
    """It begins as an image of that size would."""
    path.write_bytes(b"P5 20000 20000 255\n")
    os.truncate(path, 400 * MEGABYTE)


def refusal(read, folder):
    try:
        read(folder)
    except InputError as error:
        return str(error)
    return None


@pytest.mark.parametrize("name", READERS)
def test_a_damaged_file_is_refused_by_name(name, folder, originals):
    read, (path,) = READERS[name], folder.glob(name)
    own = path.read_bytes()
    assert not refusal(read, folder)
    others = {next(originals.glob(each)).read_bytes() for each in OTHER_FORMATS} - {own}
    for content in (random.Random(0).randbytes(3000), *others):
        path.write_bytes(content)
        assert path.name in (refusal(read, folder) or ""), content[:60]
    for length in (0, 9, len(own) // 3, len(own) // 2):
        path.write_bytes(own[:length])
        said = refusal(read, folder)
        # The first lines of YAML or of a list of rules may be a whole file.
        assert str(folder) in said if said else path.suffix in (".yaml", ".txt"), length
    oversize(path)
    assert path.name in (said := refusal(read, folder)) and re.search("large|damaged", said)
    path.unlink()
    path.mkdir()
    assert path.name in (refusal(read, folder) or "")


@pytest.mark.parametrize("escape", [r"\0", r"\ud800"])
def test_an_escape_that_no_file_name_can_hold_is_refused(escape, folder):
    (path := folder / "room.yaml").write_text(f'robots: {{r: [0, 0]}}\nmap: "a{escape}"\n')
    assert f"{path}:2: this escape" in refusal(read_scenario, path)


def test_no_flipped_byte_in_a_checkpoint_gives_a_traceback(folder):
    path = checkpoint(folder).folder / "run.npz"
    own, said = path.read_bytes(), set()
    for place in range(entry := own.index(b"PK\1\2"), entry + 46):  # in the zip's directory
        path.write_bytes(own[:place] + b"\x7f" + own[place + 1 :])
        said.add(refusal(READERS["checkpoint-*/run.npz"], folder))
    assert said == {None, f"{path}: the checkpoint is damaged; delete its folder to start again"}


def test_a_policy_with_an_endless_number_is_refused(folder):
    (folder / "policy/policy.json").write_text("9" * 5000)
    assert "not a policy" in refusal(storage.load, folder / "policy")


@needs_ros
def test_a_fleet_refuses_a_robots_damaged_memory_before_it_starts(folder, policy_folder):
    (folder / "memory/slate").mkdir()
    (damaged := folder / "memory/slate/durations.json").write_text("{")
    options = RunOptions(Sim.KINEMATIC, policy_folder, memory=folder / "memory")
    said = refusal(lambda at: prepare(at / "scenario.yaml", at / "out", options), folder)
    assert said.startswith(f"{damaged}: this is damaged")


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_loading_a_policy_runs_no_code_from_it(folder):
    trap, manifest = (
        Trap(folder / "sprung"),
        json.loads((folder / "policy/policy.json").read_text()),
    )
    np.save(objects := io.BytesIO(), np.array([trap]), allow_pickle=True)
    for content in (pickle.dumps(trap), objects.getvalue()):
        manifest["weights"] = f"weights-{hashlib.sha256(content).hexdigest()[:16]}.npy"
        (folder / "policy" / manifest["weights"]).write_bytes(content)
        (folder / "policy/policy.json").write_text(json.dumps(manifest))
        assert "do not fit" in refusal(storage.load, folder / "policy")
    assert not trap.path.exists()


@contextmanager
def full_disk():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def command(line):
    return lambda at, policy: main.app(line.format(at, policy).split(), standalone_mode=False)


def write_film(folder, _):
    film = Film(DINNER)
    film.add(Image.new("RGB", (16, 9)), 0)
    film.save(folder / "out/film.gif")


def prepare_run(folder, policy):
    prepare(folder / "room.yaml", folder / "out", RunOptions(Sim.KINEMATIC, policy))
    (folder / "out/result.json").write_text("{}")


@pytest.mark.parametrize(
    "write",
    [
        command("train {0}/lamps.rddl {0}/lamps.rddl --episodes 20 --out {0}/out"),
        command("learn-model {0}/lamps.rddl {0}/lamps.rddl --transitions 9 --out {0}/out/a.rddl"),
        command("generate rf1 --count 2 --out {0}/out"),
        command("markers {0}/scenario.yaml --out {0}/out/markers.pdf"),
        command("allocate {0}/scenario.yaml --policy {1} --chart {0}/out/chart.svg"),
        command("allocate {0}/scenario.yaml --policy {1} --pddl {0}/out"),
        lambda at, policy: Notebook(at / "out", own := storage.load(policy)).save(own, Durations()),
        write_film,
        pytest.param(prepare_run, marks=needs_ros),
    ],
    ids=["policy", "model", "instances", "markers", "chart", "pddl", "memory", "film", "run"],
)
def test_a_full_disk_is_named_and_takes_nothing_away(write, folder, policy_folder, capsys):
    def saved():
        return {each: each.read_bytes() for each in out.rglob("*") if each.is_file()}

    (out := folder / "out").mkdir()
    write(folder, policy_folder)
    before = saved()
    with pytest.raises(OSError) as caught, full_disk():
        write(folder, policy_folder)
    assert message_of(caught.value).startswith(str(out))
    assert message_of(caught.value).endswith("cannot write it: File too large")
    assert before and saved() == before


def test_a_full_disk_with_room_for_the_rules_alone_leaves_the_old_ones(tmp_path):
    save_rules(tmp_path, "always -> any")
    with pytest.raises(OSError), full_disk():
        save_rules(tmp_path, "always -> noop")
    assert storage.load(tmp_path).rule_list.text == "always -> any"


def test_a_journal_on_a_full_disk_prints_nothing(tmp_path, capsys):
    with full_disk(), keeping_journal(tmp_path, "own"):
        note(Calling(0, ("ana",) * 100))
    assert not capsys.readouterr().err


def test_a_full_cache_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("RRL_CACHE", str(tmp_path))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: Mock(free=0))
    monkeypatch.setattr(main, "app", Mock(side_effect=OSError(errno.ENOSPC, "No space")))
    with pytest.raises(SystemExit, match="2"):
        main.main()
    assert capsys.readouterr().err == f"{tmp_path}: No space\n"


@pytest.mark.parametrize(
    ("logged", "fault"),
    [
        (FILM_FAULT, ""),
        (f"{FILM_FAULT}no room", "no room"),
        ("", "the run ended before a film was made"),
    ],
)
def test_a_run_on_a_full_disk_says_so_and_what_became_of_its_film(
    logged, fault, tmp_path, monkeypatch
):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: Mock(free=0))
    simulator = Process("gazebo_simulator", ["echo", logged], fatal=False)
    running = Supervisor([simulator], os.environ, tmp_path / "logs", print)
    with pytest.raises(RunError, match=f"holds {tmp_path} is full"), running:
        running.wait(tmp_path / "never", lambda: None)
    assert running.fault_in_film() == fault


def test_a_kill_in_the_middle_of_writing_leaves_the_old_file(tmp_path):
    (path := tmp_path / "kept").write_text("old")
    program = f"""if True:
        import pathlib, resource, signal, rrl_ros.files
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        rrl_ros.files.write_atomically(pathlib.Path({str(path)!r}), "new" * 100)
    """
    assert subprocess.call([sys.executable, "-c", program], timeout=60) == -signal.SIGXFSZ
    assert path.read_text() == "old"


def test_an_output_follows_a_link_and_never_replaces_what_is_no_file(tmp_path):
    (link := tmp_path / "link").symlink_to(target := tmp_path / ("long" * 60))
    write_atomically(link, "new")
    assert link.is_symlink() and target.read_text() == "new"
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(OSError, match="not a regular file"):
        write_atomically(pipe, "new")
    assert stat.S_ISFIFO(pipe.stat().st_mode)


def test_a_film_with_no_frames_says_so(tmp_path):
    assert "nothing was filmed" in refusal(Film(DINNER).save, tmp_path / "film.gif")

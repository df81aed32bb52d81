"""`rrl experiment` on the local cores, and on a real scheduler with workers, all on loopback."""

import csv
import json
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import psutil
import pytest
from support import LAMPS, RRL, wait_until

from rrl_ros.cli.experiment import answer_of

EXPERIMENT = """\
seeds: 3
test_episodes: 20
methods:
  =défaut: {episodes: 60, settings: {natural: {prune: false}}}
  by chance: {baseline: random}
problems:
  "@home | <b>": {domain: mes lampes.rddl, train: mes lampes.rddl}
"""
SAME_EITHER_WAY = ("results.csv", "curves.csv", "summary.csv", "summary.md", "curves.png")


def write_experiment(folder):
    folder.mkdir(exist_ok=True)
    (folder / "mes lampes.rddl").write_text(LAMPS.replace("default = 1.0", "default = 0.7"))
    (folder / "lamps.yaml").write_text(EXPERIMENT, encoding="utf-8")
    return folder / "lamps.yaml"


@contextmanager
def started(*command, cwd):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*map(str, command)], cwd=cwd, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def rows_of(table):
    return [*csv.DictReader(table.read_text(encoding="utf-8").splitlines())]


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """Its folder, and the addresses at which it listened."""
    file = write_experiment(tmp_path_factory.mktemp("local"))
    with started(*RRL, "experiment", file, "--workers", 1, "--json", cwd=file.parent) as run:
        assert any("1/6" in line for line in run.stderr)
        family = [parent := psutil.Process(run.pid), *parent.children(recursive=True)]
        sockets = [each for process in family for each in process.net_connections()]
        assert json.loads(run.communicate(timeout=300)[0])["failures"] == []
    return file.parent / "lamps-results", {each.laddr.ip for each in sockets}


def test_the_local_cluster_is_on_loopback_alone(local):
    assert local[1] == {"127.0.0.1"}


def test_a_trial_gives_what_its_commands_give(local):
    out, _ = local
    lamps, row = str(out.parent / "mes lampes.rddl"), rows_of(out / "results.csv")[-1]
    alone = answer_of(["simulate", lamps, lamps, "--episodes=20", "--seed=2"])
    assert (row["seed"], float(row["mean_return"])) == ("2", pytest.approx(alone["mean_return"]))


def test_the_tables_show_learning_and_keep_names_as_text(local):
    out, _ = local
    learned, chance = (e for e in rows_of(out / "summary.csv") if e["measure"] == "mean_return")
    assert (learned["method"], learned["problem"]) == ("'=défaut", "'@home | <b>")
    assert float(learned["mean"]) > float(chance["mean"]) + float(chance["margin"])
    assert r"| @home \| \<b\> |" in (out / "summary.md").read_text(encoding="utf-8")
    assert rows_of(out / "curves.csv")[-1]["episodes"] == "60"


def test_a_cluster_resumes_and_outlives_a_worker_with_none_of_the_users_files(local, tmp_path):
    file, out, card = write_experiment(tmp_path / "mine"), tmp_path / "out", tmp_path / "card.json"
    shutil.copytree(local[0] / "finished-trials", out / "finished-trials")
    for number, each in enumerate(sorted((out / "finished-trials").iterdir())[1:]):
        each.unlink() if number else each.write_text('{"figures": {"mean_')
    dask = sys.executable, "-m", "dask"
    private = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    with ExitStack() as stack:

        def start(*command):
            return stack.enter_context(started(*command, cwd=tmp_path))

        start(*dask, "scheduler", *private, "--port", 0, "--scheduler-file", card)
        wait_until(lambda: card.exists() and card.read_text().endswith("}"))
        address = json.loads(card.read_text())["address"]
        run = start(*RRL, "experiment", file, "--scheduler", address, "--out", out, "--json")
        assert any("Waiting up to" in line for line in run.stderr)
        shutil.rmtree(file.parent)
        worker = *dask, "worker", address, *private, "--no-nanny", "--nthreads", 1
        first = start(*worker)
        assert any("joined" in line for line in run.stderr)
        first.kill()
        start(*worker, "--nthreads", 2)
        output, errors = run.communicate(timeout=300)
    assert (run.returncode, json.loads(output)["resumed"]) == (0, 1)
    assert "Lost the worker" in errors
    for name in SAME_EITHER_WAY:
        assert (out / name).read_bytes() == (local[0] / name).read_bytes()

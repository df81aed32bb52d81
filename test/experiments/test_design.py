"""Experiment files, and what becomes of their mistakes."""

import os

import pytest
from support import LAMPS, ROOT, rrl
from typer.testing import CliRunner

from rrl_ros.cli import experiment
from rrl_ros.cli.main import app
from rrl_ros.cli.train import Method
from rrl_ros.errors import InputError
from rrl_ros.experiments.archive import Archive
from rrl_ros.experiments.design import read_experiment
from rrl_ros.experiments.trials import Failure, run_trial
from rrl_ros.installation import needs
from rrl_ros.reports.bands import band, estimate

METHODS = [each.value for each in Method]
ON_LAMPS = "problems:\n  lamps: {domain: lamps.rddl, train: lamps.rddl}\n"


@pytest.fixture
def read(tmp_path):
    (tmp_path / "lamps.rddl").write_text(LAMPS)

    def read(text):
        (tmp_path / "e.yaml").write_text(text)
        return read_experiment(tmp_path / "e.yaml", METHODS)

    return read


@pytest.mark.parametrize(
    "file", sorted((ROOT / "experiments").glob("*.yaml")), ids=lambda e: e.name
)
def test_the_committed_experiments_are_valid(file):
    trials = read_experiment(file, METHODS)
    assert len({each.key for each in trials}) == len(trials) > 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"methods:\n  a: {{method: lqq}}\n{ON_LAMPS}", "e.yaml:2: .*did you mean 'lq'"),
        (f"methods:\n  a: {{config: gone.yaml}}\n{ON_LAMPS}", "e.yaml:2: .*gone.yaml: cannot read"),
        (f"methods:\n  a: {{baseline: noop, episodes: 5}}\n{ON_LAMPS}", "e.yaml:2: .*no other key"),
        (f"methods: {{}}\n{ON_LAMPS}", "e.yaml:1: methods: give at least one"),
        (f"seeds: [1, 1]\nmethods: {{a: }}\n{ON_LAMPS}", "e.yaml:1: .*1 is listed twice"),
        (f"methods:\n  CERRLA: {{episodes: 5}}\n{ON_LAMPS}", "e.yaml:2: .*{method: cerrla}"),
        (f"methods:\n  lq:\n  random:\n{ON_LAMPS}", "e.yaml:3: .*{baseline: random}"),
        (f"methods:\n  ground:\n{ON_LAMPS}", "e.yaml:2: .*{config: ground}"),
        (f"seeds: 6000\nmethods: {{a: , b: }}\n{ON_LAMPS}", "e.yaml:1: .*limit is 10,000"),
        ("methods: {a: }\nproblems:\n  p: {domain: recon, train: rc9}", "e.yaml:3: .*has rc3"),
        ("methods: {a: }\nproblems:\n  p: {domain: recon, train: *.rddl}", "e.yaml:3: .*quotes"),
        ("methods: {a: }\nproblems:\n  p: {domain: recon, train: x*.rddl}", "e.yaml:3: no file"),
        ("methods: {a: }\n" + ON_LAMPS.replace("}", ", hide: WANTD}"), "e.yaml:3: .*'WANTED'"),
    ],
)
def test_a_mistake_is_refused_with_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("config: mine.yaml", "mine.yaml:2: unknown key 'episode'"),
        ("settings: {episode: 3}", "e.yaml:2: a on lamps: unknown key 'episode'"),
        ("config: grond", "e.yaml:2: a on lamps: .*did you mean 'ground'"),
    ],
)
def test_a_worker_complains_of_the_users_own_file(read, tmp_path, keys, message):
    (tmp_path / "mine.yaml").write_text("# mine\nepisode: 3\n")
    cell = read(f"methods:\n  a: {{{keys}}}\n{ON_LAMPS}")[0].cell
    with pytest.raises(InputError, match=message):
        raise cell.at_home(run_trial(experiment.answer_of, cell.recipe, 0))


def test_a_crash_fails_one_trial_and_other_code_is_refused(read, monkeypatch):
    recipe = read(f"methods: {{a: }}\n{ON_LAMPS}")[0].cell.recipe
    assert run_trial(lambda words: 1 / 0, recipe, 0) == Failure(
        "ZeroDivisionError: division by zero"
    )
    monkeypatch.setattr("rrl_ros.experiments.trials.code_digest", lambda: "older")
    with pytest.raises(RuntimeError, match="another version"):
        run_trial(experiment.answer_of, recipe, 0)


def test_a_result_counts_under_another_name_but_not_for_an_edited_file(read, tmp_path):
    first, renamed = (read(f"methods: {{{name}: }}\n{ON_LAMPS}")[0].key for name in "ab")
    (tmp_path / "lamps.rddl").write_text(LAMPS.replace("horizon = 5", "horizon = 6"))
    assert first == renamed != read(f"methods: {{a: }}\n{ON_LAMPS}")[0].key


def test_a_methods_own_episodes_come_before_the_files(read):
    methods = "methods: {a: , b: {episodes: 8}, c: {settings: {episodes: 12}}}"
    cells = (each.cell for each in read(f"seeds: 1\nepisodes: 20\n{methods}\n{ON_LAMPS}"))
    results = (run_trial(experiment.answer_of, each.recipe, 0) for each in cells)
    assert [each.figures["training_episodes"] for each in results] == [20, 8, 12]


def test_check_counts_the_trials():
    checked = CliRunner().invoke(app, ["check", str(ROOT / "experiments/quick.yaml")])
    assert checked.stdout.endswith("fine. trials: 36\n")


def test_a_locale_that_cannot_spell_a_path_is_named(tmp_path):
    text = "methods: {a: }\n" + ON_LAMPS.replace("lamps.", "é.")
    (file := tmp_path / "e.yaml").write_text(text, encoding="utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = rrl("check", file, env=os.environ | ascii_only)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)


def test_a_users_own_table_is_not_overwritten(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(InputError, match="would be overwritten"):
        Archive(tmp_path)


def test_without_dask_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(needs, "find_spec", lambda name: None)
    assert ".[experiments]" in str(CliRunner().invoke(app, ["experiment", "e.yaml"]).exception)


def test_a_band_is_students_interval_and_holds_a_curve_that_ends_early():
    episodes, mean, margin = band([[(1, 0.0), (5, 2.0)], [(1, 0.0), (9, 4.0)]])
    assert (episodes[-1], mean[-1], margin[0]) == (9, 3, 0)
    assert margin[-1] == pytest.approx(12.706, abs=1e-3)
    assert estimate([0.1] * 3)[1] == 0

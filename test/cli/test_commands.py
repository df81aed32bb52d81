import csv
import subprocess
import sys

import pytest
from PIL import Image
from support import LAMPS, rrl, rrl_json

import rrl_ros
from rrl_ros.files import bundled


@pytest.fixture
def lamps(tmp_path):
    (path := tmp_path / "lamps.rddl").write_text(LAMPS)
    return path


def test_train_evaluate_and_the_python_agent(lamps, tmp_path):
    out = tmp_path / "new folder/policy"
    trained = rrl_json("train", lamps, lamps, "--out", out, "--episodes", 600, "--hide", "BROKEN")
    assert (trained["episodes"], trained["steps"]) == (600, 3000)
    with (out / "curve.csv").open() as table:
        *_, last = csv.DictReader(table)
    assert (last["episodes"], last["steps"]) == ("600", "3000")
    assert Image.open(out / "curve.png").size == (840, 480)
    played = rrl_json("evaluate", out, lamps, lamps, "--episodes", 3)
    assert (played["mean_return"], played["stderr"], played["goals"]) == (6, 0, 2)
    agent = rrl_ros.load(out).agent(lamps, lamps)
    assert agent.sample_action({"lit___hall": True, "lit___attic": True}) == {"press___porch": True}
    with pytest.raises(rrl_ros.InputError, match="did you mean 'lit___hall'"):
        agent.sample_action({"lit__hall": True})
    for state in (None, ({}, {}), {"lit___hall": "False"}):
        with pytest.raises(rrl_ros.InputError):
            agent.sample_action(state)


def test_what_it_infers_can_be_pasted_into_the_settings_and_explain_shows_it(lamps, tmp_path):
    train = ["train", lamps, lamps, "--out", tmp_path, "--episodes", 600]
    shown = rrl(*train).stderr
    assert "WANTED(?l) => lit(?l)" in shown
    (config := tmp_path / "mine.yaml").write_text(shown.replace("location: none", "location: lit"))
    rrl_json(*train, "--config", config)
    explained = rrl_json("explain", tmp_path)
    assert explained["knowledge"]["location"] == "lit" and explained["rules"]
    assert "location: lit" in rrl("explain", tmp_path).stdout
    decision = rrl_json("explain", tmp_path, lamps, lamps, "--step", 1, "--why-not", "noop")
    assert {*decision["played"], *decision["chosen"]} == {"press(hall)", "press(porch)"}
    assert "leads noop by" in decision["reason"]
    assert "Q-values" in rrl("explain", tmp_path, lamps, lamps).stdout


def test_simulate_repeats_with_a_seed(lamps):
    first, again = (
        rrl_json("simulate", lamps, lamps, "--episodes", 40, "--seed", 3) for _ in range(2)
    )
    assert (first["mean_return"], first["steps"]) == (again["mean_return"], 200)
    assert rrl_json("simulate", lamps, lamps, "--policy", "noop")["mean_return"] == 0


def test_check_takes_rddl_and_scenarios(lamps):
    found = rrl_json("check", lamps, bundled("worlds/room.yaml"))["files"]
    assert [*found.values()] == [
        {"state_variables": 3, "actions": 3},
        {"tables": 2, "people": 1, "items": 2, "requests": 2},
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("check absent.rddl", "absent.rddl: cannot read it"),
        ("run lamps.rddl", "lamps.rddl:2: not valid YAML"),
        ("evaluate . lamps.rddl lamps.rddl", "no policy here"),
        ("train lamps.rddl lamps.rddl --out p --config bad.yaml", "bad.yaml:1: unknown key 'gama'"),
        (
            "train lamps.rddl lamps.rddl --out p --config goal.yaml",
            "goal.yaml:3: goals, in instance 'evening': undeclared",
        ),
        (
            "train lamps.rddl lamps.rddl --out p --config td.yaml",
            "td.yaml:1: these settings count only",
        ),
        ("train lamps.rddl lamps.rddl --out p --config bare.yaml", "needs quotes"),
        ("train lamps.rddl lamps.rddl --out p --config grund", "did you mean 'ground'"),
        ("train lamps.rddl lamps.rddl --out lamps.rddl/p", "Not a directory"),
    ],
)
def test_bad_input_exits_with_2_and_prints_no_json(lamps, arguments, message):
    lamps.with_name("bad.yaml").write_text("gama: 0.5")
    lamps.with_name("goal.yaml").write_text("knowledge:\n  goals:\n  - lid(hall)")
    lamps.with_name("bare.yaml").write_text("knowledge:\n  goals:\n  - exists_{?l : lamp} lit(?l)")
    lamps.with_name("td.yaml").write_text("td: {tau: 1}")
    done = rrl(*arguments.split(), "--json", cwd=lamps.parent)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_help_loads_nothing_heavy():
    code = "import sys, rrl_ros.cli.main; print({'numpy', 'numba', 'pydantic', 'rclpy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_generated_instances_and_short_names(tmp_path):
    files = rrl_json("generate", "sr3", "people=4", "--count", 2, "--out", tmp_path / "many")[
        "files"
    ]
    assert [
        each["actions"]
        for each in [*rrl_json("check", "service_robot", *files)["files"].values()][1:]
    ] == [190] * 2
    assert (
        rrl_json("simulate", "SysAdmin_MDP_ippc2011", 1, "--episodes", 300, "--batch", 256)["steps"]
        == 12000
    )
    assert "did you mean 'recon'?" in rrl("simulate", "recno", "rc3").stderr
    assert "the domain has rc3, rc6" in rrl("simulate", "recon", "rc4").stderr

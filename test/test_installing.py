import json
import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT, needs_ros


@pytest.fixture
def checkout(tmp_path):
    copy = tmp_path / "workspace/src/rrl_ros"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "docs"))
    return copy


@needs_ros
def test_the_documented_colcon_command_builds_a_workspace_that_runs(checkout):
    readme = (ROOT / "README.md").read_text().splitlines()
    build = next(line for line in readme if line.startswith("colcon build"))
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    for name in ("AMENT_PREFIX_PATH", "LD_LIBRARY_PATH"):
        paths = environment[name].split(":")
        environment[name] = ":".join(path for path in paths if "/interfaces-" not in path)
    script = f"""
        set -e; {build} >&2; source install/setup.bash; rm -r src
        test -f install/rrl_ros/share/rrl_ros/launch/service_robot.launch.py
        install/rrl_ros/bin/rrl run install/rrl_ros/share/rrl_ros/worlds/room.yaml --sim kinematic --json
    """
    done = subprocess.run(
        ["bash", "-c", script],
        cwd=checkout.parent.parent,
        env=environment,
        capture_output=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stderr.decode()
    assert json.loads(done.stdout)["served"] == 2


def test_pip_installs_the_command_and_its_data(checkout, tmp_path):
    prefix = tmp_path / "prefix"
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
    ]
    subprocess.run(
        [*pip, "--ignore-installed", "--prefix", prefix, checkout], check=True, timeout=300
    )
    share, packages = prefix / "share/rrl_ros", next(prefix.glob("lib/*/site-packages"))
    done = subprocess.run(
        [
            prefix / "bin/rrl",
            "check",
            share / "worlds/room.yaml",
            share / "rddl/service_robot/domain.rddl",
        ],
        env=os.environ | {"PYTHONPATH": str(packages)},
        capture_output=True,
        timeout=300,
    )
    assert done.stdout.count(b": fine") == 2, done.stderr


def test_run_says_in_one_line_that_it_needs_conda(tmp_path):
    (tools := tmp_path / "bin").mkdir()
    for name in ("bash", "cut", "dirname", "find", "head", "sha256sum", "sort"):
        (tools / name).symlink_to(shutil.which(name))
    environment = {"PATH": str(tools), "HOME": str(tmp_path)}
    done = subprocess.run([ROOT / "run", "true"], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "run: install micromamba, mamba or conda first; none is on PATH\n"

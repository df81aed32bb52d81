import json
import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT, needs_ros, rrl

from rrl_ros.installation.libraries import libraries
from rrl_ros.installation.needs import GAZEBO_RELEASES


def without_interfaces(**settings):
    """As after pip install, with ROS and nothing built."""
    environment = os.environ | settings
    for name in ("AMENT_PREFIX_PATH", "LD_LIBRARY_PATH", "PYTHONPATH"):
        paths = environment[name].split(":")
        environment[name] = ":".join(path for path in paths if "/interfaces-" not in path)
    return environment


@pytest.fixture
def checkout(tmp_path):
    copy = tmp_path / "workspace/src/rrl_ros"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "docs"))
    return copy


@needs_ros
def test_the_documented_colcon_command_builds_a_workspace_that_runs(checkout):
    readme = (ROOT / "README.md").read_text().splitlines()
    build = next(line for line in readme if "colcon build" in line)
    environment = without_interfaces(PYTHONPATH="")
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


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_fresh_environment_trains_and_with_the_extra_runs(source, checkout, tmp_path, request):
    if not request.config.getoption("--exhaustive"):
        pytest.skip("it downloads ROS; use --exhaustive")
    packing = {
        "wheel": f"pip wheel --no-deps {checkout}; url=file://$(echo $PWD/*.whl)",
        "git": f"""git init {checkout}; git -C {checkout} add .; url=git+file://localhost{checkout}
            git -C {checkout} -c user.name=a -c user.email=a@example.org commit -qm all""",
    }
    script = f"""
        set -e; exec 3>&1 1>&2; python3 -m venv venv; . venv/bin/activate; {packing[source]}
        pip install "rrl_ros @ $url"
        rrl train robot_fetch rf1 --episodes 20 --out policy
        pip install "rrl_ros[ros] @ $url"; deactivate; rm -rf {checkout}
        venv/bin/rrl demo --sim kinematic --json >&3
        venv/bin/rrl demo --sim kinematic
    """
    ours = ("AMENT_", "CMAKE_", "CONDA_", "LD_LIBRARY", "PYTHON", "_ROS_WHEELS")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    paths = (path for path in os.get_exec_path() if not path.startswith(sys.prefix))
    environment |= {"PATH": ":".join(paths), "RRL_CACHE": str(tmp_path / "cache")}
    done = subprocess.run(
        ["bash", "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True,
        timeout=3600,
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["served"] == result["requests"] > 0
    assert done.stderr.count("Building rrl_msgs") == 1


@needs_ros
def test_the_doctor_and_a_refusal_give_the_same_remedy(tmp_path):
    environment = without_interfaces(RRL_CACHE=str(tmp_path), CXX="no-such-compiler")
    missing = json.loads(rrl("doctor", "--json", env=environment).stdout)["missing"]
    assert missing[0]["name"] == "rrl_msgs" and "compiler" in missing[1]["name"]
    refused = rrl("status", env=environment)
    assert refused.returncode == 2
    assert refused.stderr == "this needs {name}: {remedy}\n".format(**missing[1])


@needs_ros
def test_a_build_that_fails_shows_its_log_and_does_not_count(tmp_path):
    environment = without_interfaces(RRL_CACHE=str(tmp_path), CC="false")
    done = rrl("status", env=environment)
    assert done.returncode == 2 and ".log: could not build rrl_msgs" in done.stderr
    assert "1 package failed" in done.stderr and not [*tmp_path.glob("*/.complete")]


def test_a_library_that_is_too_old_counts_as_missing(tmp_path, monkeypatch):
    assert all(each.find() for each in libraries())
    (info := tmp_path / "pydantic-1.10.14.dist-info").mkdir()
    (info / "METADATA").write_text("Name: pydantic\nVersion: 1.10.14\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert [each.name[:8] for each in libraries() if not each.find()] == ["pydantic"]


@pytest.mark.parametrize("release", GAZEBO_RELEASES, ids=lambda each: each.name)
def test_gazebos_modules_are_those_of_the_release_that_is_there(release, tmp_path):
    messages = {f"{e.lower()}_pb2": e for e in ("Boolean", "Empty", "Image", "LaserScan")}
    modules = {release.sim: "Model", release.transport: "Node", release.math: "Pose3d"}
    for module, name in (modules | {f"{release.msgs}.{m}": n for m, n in messages.items()}).items():
        (file := tmp_path / f"{module.replace('.', '/')}.py").parent.mkdir(exist_ok=True)
        file.write_text(f"{name} = __name__")
    program = "from rrl_ros.nodes.gazebo_api import *; print(sim.Model, transport.Node, Pose3d)"
    environment = {"PYTHONPATH": f"{tmp_path}:{ROOT}"}
    said = subprocess.check_output([sys.executable, "-S", "-c", program], env=environment)
    assert said.decode().split() == [*modules]


def test_help_imports_no_heavy_library():
    imports = rrl("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "typer" in loaded and not loaded & {"numpy", "pydantic", "yaml", "lark", "dask", "rich"}

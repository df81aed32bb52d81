"""Everything that can be refused is refused here, before any process starts."""

import os
from collections.abc import Callable
from importlib.machinery import PathFinder
from pathlib import Path

from rrl_ros.errors import InputError, Location
from rrl_ros.rddl.writer import instance_text
from rrl_ros.runs.default_policy import cached_folder, is_cached, train_default_policy
from rrl_ros.runs.processes import Process, RunOptions, Sensors, Sim, list_processes
from rrl_ros.runs.warming import warm_up
from rrl_ros.scenario.referee import RESULT
from rrl_ros.scenario.scenario import read_scenario
from rrl_ros.scenario.sdf.world import write_world


def prepare(
    scenario_file: Path,
    folder: Path,
    options: RunOptions,
    train: Callable[[], None] = train_default_policy,
) -> list[Process]:
    """Fill `folder` with what the processes read, and list them."""
    scenario = read_scenario(scenario_file, to_run=True)
    _check_machine(options)
    if options.policy is None and not is_cached():
        train()
    policy = (options.policy or cached_folder()).resolve()
    deadlines = warm_up(scenario, policy, options)
    folder.mkdir(parents=True, exist_ok=True)
    for left_over in (folder / RESULT, folder / "site/memory.json"):
        left_over.unlink(missing_ok=True)
    scenario.save(folder)
    (folder / "instance.rddl").write_text(instance_text(scenario.problem()), encoding="utf-8")
    write_world(
        scenario,
        folder,
        window=options.window,
        filmed=options.video is not None,
        rendered=options.sensors == Sensors.RENDERED,
    )
    return list_processes(
        folder.resolve(), scenario.site.briefing.robot, policy, options, deadlines
    )


def _is_installed(package: str, module: str) -> bool:
    spec = PathFinder.find_spec(package)
    return bool(spec and PathFinder.find_spec(module, spec.submodule_search_locations))


def _check_machine(options: RunOptions) -> None:
    if not (_is_installed("rclpy", "node") and _is_installed("rrl_msgs", "srv")):
        raise InputError("this needs ROS 2 and rrl_msgs: use ./run, or source a colcon workspace")
    if options.sim == Sim.GAZEBO and not _is_installed("gz", "sim9"):
        raise InputError("this needs Gazebo Ionic's Python bindings: use ./run, or --sim kinematic")
    if options.sim != Sim.GAZEBO and (options.window or options.video):
        raise InputError("only Gazebo can be shown or filmed")
    if options.sim == Sim.KINEMATIC and options.sensors == Sensors.RENDERED:
        raise InputError("only Gazebo renders sensors")
    if options.window and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise InputError("there is no display for Gazebo's window")
    if options.video and (options.video.suffix != ".gif" or not options.video.parent.is_dir()):
        raise InputError(
            "a video needs a name that ends in .gif, in a folder that exists",
            Location(options.video),
        )

"""One TIAGo serves a scenario. These are the processes of `rrl run`, under your ROS settings."""

from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown
from launch.logging import launch_config

from rrl_ros.files import bundled
from rrl_ros.runs.preparation import prepare
from rrl_ros.runs.processes import RESPAWN_LIMIT, RunOptions, Sim

ARGUMENTS = (
    ("scenario", str(bundled("worlds/flat.yaml")), "A scenario file.", None),
    ("sim", "gazebo", "The simulator.", [each.value for each in Sim]),
    ("policy", "", "A policy's folder. By default one is trained and cached.", None),
    ("search_time", "", "Seconds of search for each decision. By default none.", None),
    ("headless", "true", "Whether Gazebo runs without its window.", ["true", "false"]),
    ("pace", "", "The most times real time to run at; 0 is no limit.", None),
    ("time_limit", "", "Simulated seconds after which the referee ends the run.", None),
    ("seed", "0", "For the sensors' noise, and for ties between actions.", None),
    ("namespace", "", "For the robot's nodes. By default, its name.", None),
    ("out", "", "The folder for result.json. By default, launch's log folder.", None),
    ("log_level", "info", "For every node.", ["debug", "info", "warn", "error", "fatal"]),
)


def start_processes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    options = RunOptions(
        sim=Sim(given["sim"]),
        policy=Path(given["policy"]) if given["policy"] else None,
        seed=int(given["seed"]),
        window=given["headless"] == "false",
        pace=float(given["pace"]) if given["pace"] else None,
        time_limit=float(given["time_limit"]) if given["time_limit"] else None,
        search_time=float(given["search_time"]) if given["search_time"] else None,
        namespace=given["namespace"],
        log_level=given["log_level"],
    )
    folder = Path(given["out"] or launch_config.log_dir)
    return [
        ExecuteProcess(
            cmd=process.command,
            name=process.name,
            output="both",
            respawn=not process.fatal,
            respawn_max_retries=RESPAWN_LIMIT,
            on_exit=Shutdown(reason=f"{process.name} has exited") if process.fatal else None,
        )
        for process in prepare(Path(given["scenario"]), folder, options)
    ]


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=about, choices=choices)
        for name, default, about, choices in ARGUMENTS
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start_processes)])

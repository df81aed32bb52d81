"""A robot serves or does a job. These are the processes of `rrl run`, under your ROS settings."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    LogInfo,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnShutdown
from launch.logging import launch_config

from rrl_ros.files import bundled
from rrl_ros.robot_runs.preparation import prepare
from rrl_ros.robot_runs.processes import (
    PLANNING_TIME,
    RESPAWN_LIMIT,
    Coordination,
    Localiser,
    Navigation,
    RunOptions,
    Sensors,
    Sim,
    default_sensors,
)
from rrl_ros.robot_runs.reporting import Reporter, report_path, result_in

_T = TypeVar("_T")
_FLAG = ["true", "false"]
ARGUMENTS = (
    ("scenario", "", "A scenario file. By default the flat, or none for a job.", None),
    ("job", "", "A job file, to do instead of serving requests.", None),
    ("sim", "gazebo", "The simulator; none is your own robot.", [each.value for each in Sim]),
    ("use_sim_time", "", "Whether to go by /clock. By default, unless sim is none.", ["", *_FLAG]),
    ("sensors", "", "By default ideal, and rendered if sim is none.", ["", *map(str, Sensors)]),
    ("localiser", "own", "Outside takes the pose from amcl_pose.", [*map(str, Localiser)]),
    ("navigation", "own", "Nav2 hands moves to navigate_to_pose.", [*map(str, Navigation)]),
    ("coordination", "auction", "How several robots share the work.", [*map(str, Coordination)]),
    ("mapping", "", "For the planner: a YAML file that names your own PDDL.", None),
    ("planning_time", str(PLANNING_TIME), "With a mapping, the seconds for a search.", None),
    ("only", "", "Run just these robots, for a fleet on another host. Commas part them.", None),
    ("without", "", "Leave these robots to other hosts. Commas part them.", None),
    ("policy", "", "A policy's folder. By default one is trained and cached.", None),
    ("search_time", "", "Seconds of search for each decision.", None),
    ("stay", "false", "Whether to stay on duty once the requests have ended.", _FLAG),
    ("memory", "", "A folder in which the robot keeps what it learns.", None),
    ("headless", "true", "Whether Gazebo runs without its window.", _FLAG),
    ("use_rviz", "false", "Whether to start RViz.", _FLAG),
    ("pace", "", "The most times real time to run at; 0 is no limit.", None),
    ("time_limit", "", "Simulated seconds after which the run ends.", None),
    ("seed", "0", "For the sensors' noise, and for ties between actions.", None),
    ("namespace", "", "For the robot's nodes. By default its name; / is none.", None),
    ("out", "", "For the result and the report. By default, launch's log folder.", None),
    ("log_level", "info", "For every node.", ["debug", "info", "warn", "error", "fatal"]),
)


def _names(text: str) -> tuple[str, ...]:
    return tuple(each.strip() for each in text.split(","))


def start_processes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations

    def optional(name: str, convert: Callable[[str], _T]) -> _T | None:
        return convert(given[name]) if given[name] else None

    options = RunOptions(
        sim=Sim(given["sim"]),
        policy=optional("policy", Path),
        seed=int(given["seed"]),
        window=given["headless"] == "false",
        pace=optional("pace", float),
        time_limit=optional("time_limit", float),
        search_time=optional("search_time", float),
        namespace=given["namespace"],
        log_level=given["log_level"],
        sensors=optional("sensors", Sensors) or default_sensors(Sim(given["sim"])),
        stay=given["stay"] == "true",
        memory=optional("memory", Path),
        job=optional("job", Path),
        localiser=Localiser(given["localiser"]),
        navigation=Navigation(given["navigation"]),
        use_sim_time=optional("use_sim_time", lambda text: text == "true"),
        coordination=Coordination(given["coordination"]),
        mapping=optional("mapping", Path),
        planning_time=float(given["planning_time"]),
        only=optional("only", _names) or (),
        without=optional("without", _names) or (),
        rviz=given["use_rviz"] == "true",
    )
    file = optional("scenario", Path) or options.job or bundled("worlds/flat.yaml")
    folder = Path(given["out"] or launch_config.log_dir)
    processes = prepare(file, folder, options)
    reporter = Reporter(report_path(None, folder), file, folder, options)

    def report(*_: object) -> list[Action]:
        result = result_in(folder, is_job=any(each.name == "job" for each in processes))
        is_written = reporter.finish(result, "" if result else "The run was stopped")
        return [LogInfo(msg=f"The report is {reporter.path}")] * is_written

    started = [
        ExecuteProcess(
            cmd=process.command,
            name=process.name,
            output="both",
            respawn=not process.fatal,
            respawn_max_retries=RESPAWN_LIMIT,
            on_exit=Shutdown(reason=f"{process.name} has exited") if process.fatal else None,
        )
        for process in processes
    ]
    return [RegisterEventHandler(OnShutdown(on_shutdown=report, handle_once=True)), *started]


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=about, choices=choices)
        for name, default, about, choices in ARGUMENTS
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start_processes)])

"""The one list of a run's processes, which `rrl run` and `ros2 launch` both start."""

import re
import sys
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

RESPAWN_LIMIT = 5


class Sim(StrEnum):
    GAZEBO = "gazebo"
    KINEMATIC = "kinematic"


class Sensors(StrEnum):
    IDEAL = "ideal"
    RENDERED = "rendered"


@dataclass(frozen=True)
class RunOptions:
    sim: Sim = Sim.GAZEBO
    policy: Path | None = None
    seed: int = 0
    window: bool = False
    pace: float | None = None
    """The most times real time to run at; 0 is no limit. By default 1 with a window, else 0."""
    time_limit: float | None = None
    video: Path | None = None
    namespace: str | None = None
    log_level: str = "info"
    search_time: float | None = None
    """Seconds for each decision."""
    sensors: Sensors = Sensors.IDEAL
    stay: bool = False
    """Whether to stay on duty once the scenario's requests have ended."""
    memory: Path | None = None
    """Where the robot keeps what it learns."""


class Process(NamedTuple):
    name: str
    command: list[str]
    fatal: bool
    """Its exit ends the run. The others are started again, up to RESPAWN_LIMIT times."""
    narrates: bool = False
    """Its standard output is for the user."""


def namespace_for(robot: str) -> str:
    return robot if re.fullmatch(r"[A-Za-z]+[0-9]*(_[A-Za-z0-9]+)*", robot) else "robot"


def list_processes(
    folder: Path, robot: str, policy: Path, options: RunOptions, deadlines: bool
) -> list[Process]:
    """The robot's nodes are given only `site`, which holds no hidden fact."""
    namespace = (options.namespace or namespace_for(robot)).strip("/")

    def node(module: str, its_folder: Path, **settings: object) -> list[str]:
        flags = [
            f"--{key.replace('_', '-')}={value}"
            for key, value in settings.items()
            if value is not None
        ]
        ros = ["--ros-args", "-r", f"__ns:=/{namespace}", "--log-level", options.log_level]
        return [
            sys.executable,
            "-P",
            "-m",
            f"rrl_ros.nodes.{module}",
            str(its_folder),
            *flags,
            *ros,
        ]

    site, seed = folder / "site", options.seed
    pace = float(options.window) if options.pace is None else options.pace
    if options.sim == Sim.GAZEBO:
        simulator = node(
            "gazebo_bridge",
            folder,
            seed=seed,
            pace=pace,
            video=options.video,
            sensors=options.sensors,
        )
    else:
        simulator = node("kinematic_simulator", folder, seed=seed, pace=pace)
    return [
        Process(f"{options.sim}_simulator", simulator, fatal=True),
        *([Process("gazebo_window", ["gz", "sim", "-g"], fatal=True)] if options.window else []),
        Process(
            "referee",
            node("referee", folder, time_limit=options.time_limit, stay=options.stay or None),
            fatal=True,
        ),
        Process("desk", node("desk", site), fatal=False),
        Process("perception", node("perception", site, sensors=options.sensors), fatal=False),
        Process("action_servers", node("action_servers", site), fatal=False),
        Process(
            "single_agent",
            node(
                "single_agent",
                site,
                policy=policy,
                seed=seed,
                search_time=options.search_time,
                memory=options.memory,
                deadlines=deadlines or None,
            ),
            fatal=False,
            narrates=True,
        ),
    ]

import math
from pathlib import Path
from typing import Annotated

import typer

from rrl_ros.cli.common import AsJson, Seed
from rrl_ros.cli.evaluate import SearchTime
from rrl_ros.cli.serving import serve
from rrl_ros.errors import InputError
from rrl_ros.files import bundled
from rrl_ros.robot_runs.processes import (
    PLANNING_TIME,
    Coordination,
    Localiser,
    Navigation,
    RunOptions,
    Sensors,
    Sim,
    default_sensors,
)


def _finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter("must be a finite number")
    return value


Simulator = Annotated[
    Sim, typer.Option(help="Kinematic has no physics and needs no Gazebo. None is your own robot.")
]
Senses = Annotated[
    Sensors | None,
    typer.Option(help="Rendered is the camera and the laser: the default with no simulator."),
]
Window = Annotated[bool, typer.Option("--gui", help="Show Gazebo's window.")]
Pace = Annotated[
    float | None,
    typer.Option(
        min=0, callback=_finite, help="The most times real time to run at; 0 is no limit."
    ),
]
Mapping = Annotated[
    Path | None, typer.Option(help="For the planner: a YAML file that names your own PDDL.")
]
Video = Annotated[Path | None, typer.Option(dir_okay=False, help="Film the run to this GIF.")]
ReportFile = Annotated[
    Path | None,
    typer.Option(dir_okay=False, help="For the HTML report. By default a new file in the cache."),
]


def demo(
    sim: Simulator = Sim.GAZEBO,
    sensors: Senses = None,
    gui: Window = False,
    pace: Pace = None,
    video: Video = None,
    report: ReportFile = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Learn a policy, then serve three people in a flat."""
    if sim == Sim.NONE:
        raise InputError("the demo's flat exists only in a simulator; see `rrl run --sim none`")
    sensors = sensors or default_sensors(sim)
    options = RunOptions(sim, seed=seed, window=gui, pace=pace, video=video, sensors=sensors)
    serve(bundled("worlds/flat.yaml"), options, None, report, as_json=as_json)


def run(
    scenario: Annotated[
        Path,
        typer.Argument(help="A scenario file, or with --sim none a job file.", show_default=False),
    ],
    sim: Simulator = Sim.GAZEBO,
    sensors: Senses = None,
    coordination: Annotated[
        Coordination, typer.Option(help="How several robots share the work.")
    ] = Coordination.AUCTION,
    mapping: Mapping = None,
    planning_time: Annotated[
        float, typer.Option(min=0, callback=_finite, help="With --mapping: seconds for a search.")
    ] = PLANNING_TIME,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="ROBOT", help="Run just this robot, for a fleet on another host."),
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option(metavar="ROBOT", help="Leave this robot to another host.")
    ] = None,
    job: Annotated[
        Path | None, typer.Option(help="A job file, to do instead of serving requests.")
    ] = None,
    localiser: Annotated[
        Localiser, typer.Option(help="Outside takes the pose from amcl_pose.")
    ] = Localiser.OWN,
    navigation: Annotated[
        Navigation, typer.Option(help="Nav2 hands moves to navigate_to_pose.")
    ] = Navigation.OWN,
    namespace: Annotated[
        str | None, typer.Option(help="For the nodes. By default the robot's name; / is none.")
    ] = None,
    use_sim_time: Annotated[
        bool, typer.Option("--use-sim-time", help="With --sim none: go by your own /clock.")
    ] = False,
    policy: Annotated[
        Path | None, typer.Option(help="By default one is trained and cached.")
    ] = None,
    search_time: SearchTime = None,
    gui: Window = False,
    pace: Pace = None,
    time_limit: Annotated[
        float | None, typer.Option(min=1, callback=_finite, help="In simulated seconds.")
    ] = None,
    video: Video = None,
    report: ReportFile = None,
    out: Annotated[
        Path | None, typer.Option(file_okay=False, help="Keep the RDDL, the SDF and the logs here.")
    ] = None,
    stay: Annotated[
        bool, typer.Option("--stay", help="Stay on duty for `rrl request`, until Ctrl-C.")
    ] = False,
    memory: Annotated[
        Path | None, typer.Option(file_okay=False, help="Keep what the robot learns here.")
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Start the simulator and the robot's nodes, serve the requests, and stop."""
    options = RunOptions(
        sim,
        policy,
        seed,
        gui,
        pace,
        time_limit,
        video,
        search_time=search_time,
        sensors=sensors or default_sensors(sim),
        coordination=coordination,
        mapping=mapping,
        planning_time=planning_time,
        only=tuple(only or ()),
        without=tuple(without or ()),
        job=job,
        localiser=localiser,
        navigation=navigation,
        namespace=namespace,
        use_sim_time=use_sim_time or None,
        stay=stay,
        memory=memory and memory.resolve(),
    )
    serve(scenario, options, out, report, as_json=as_json)

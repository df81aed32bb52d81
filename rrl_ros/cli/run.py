import json
import math
import shutil
import signal
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from rrl_ros.cli.common import AsJson, Seed, progress_bar
from rrl_ros.cli.evaluate import SearchTime
from rrl_ros.files import bundled
from rrl_ros.runs.processes import RunOptions, Sensors, Sim


def _finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter("must be a finite number")
    return value


Simulator = Annotated[Sim, typer.Option(help="Kinematic has no physics and needs no Gazebo.")]
Window = Annotated[bool, typer.Option("--gui", help="Show Gazebo's window.")]
Pace = Annotated[
    float | None,
    typer.Option(
        min=0, callback=_finite, help="The most times real time to run at; 0 is no limit."
    ),
]
Video = Annotated[Path | None, typer.Option(dir_okay=False, help="Film the run to this GIF.")]


def demo(
    sim: Simulator = Sim.GAZEBO,
    gui: Window = False,
    pace: Pace = None,
    video: Video = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Learn a policy, then serve three people in a flat."""
    options = RunOptions(sim, seed=seed, window=gui, pace=pace, video=video)
    _serve(bundled("worlds/flat.yaml"), options, None, as_json=as_json)


def run(
    scenario: Annotated[Path, typer.Argument(help="A scenario file.", show_default=False)],
    sim: Simulator = Sim.GAZEBO,
    sensors: Annotated[Sensors, typer.Option(help="What the robot senses with.")] = Sensors.IDEAL,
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
        sensors=sensors,
        stay=stay,
        memory=memory and memory.resolve(),
    )
    _serve(scenario, options, out, as_json=as_json)


def _serve(scenario: Path, options: RunOptions, out: Path | None, *, as_json: bool) -> None:
    from rrl_ros.runs.supervisor import RunError

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    folder = out or Path(tempfile.mkdtemp(prefix="rrl-run-"))
    is_kept = out is not None
    try:
        result = _play(scenario, options, folder, sys.stderr if as_json else sys.stdout)
    except KeyboardInterrupt:
        print("Interrupted: every process has been stopped.", file=sys.stderr)
        raise typer.Exit(130) from None
    except RunError as error:
        is_kept = True
        print(f"Stopped, because {error}\nThe logs are in {folder / 'logs'}", file=sys.stderr)
        raise typer.Exit(3) from None
    finally:
        if not is_kept:
            shutil.rmtree(folder)
    print(json.dumps(result) if as_json else _summary(result))
    raise typer.Exit(int(result["served"] < result["requests"]))


def _play(scenario: Path, options: RunOptions, folder: Path, console: Any) -> dict[str, Any]:
    from rrl_ros.runs.default_policy import train_default_policy
    from rrl_ros.runs.isolation import isolated_environment, joinable
    from rrl_ros.runs.preparation import prepare
    from rrl_ros.runs.supervisor import Supervisor
    from rrl_ros.scenario.referee import RESULT

    say = partial(print, file=console, flush=True)

    def train() -> None:
        say("Learning a policy on small problems in RDDL. The first time, this compiles too.")
        began = time.monotonic()
        with progress_bar("Training") as progress:
            train_default_policy(progress)
        say(f"Learned in {time.monotonic() - began:.0f} s.")

    processes = prepare(scenario, folder, options, train)
    began, filming = time.monotonic(), options.video is not None
    with isolated_environment() as environment, joinable(environment):
        say(f"Starting {options.sim}, with ROS_DOMAIN_ID={environment['ROS_DOMAIN_ID']}.")
        with Supervisor(
            processes, environment, folder / "logs", say, filming=filming
        ) as supervisor:
            supervisor.wait(folder / RESULT)
    result = json.loads((folder / RESULT).read_text(encoding="utf-8"))
    return result | {"wall_seconds": round(time.monotonic() - began, 1)}


def _summary(result: dict[str, Any]) -> str:
    failures = [
        f"Not served: {each['item']} ({each['id']}): {each['reason']}"
        for each in result["failures"]
    ]
    total = (
        "Served {served} of {requests} with {collisions} collisions. "
        "{sim_seconds:.0f} simulated seconds took {wall_seconds:.0f}."
    )
    return "\n".join([*failures, total.format(**result)])

"""What `rrl run` and `rrl demo` do: start the processes, wait for the end, and report."""

import json
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from rrl_ros.cli.common import train_aloud
from rrl_ros.errors import InputError
from rrl_ros.robot_runs.isolation import (
    domain_of,
    isolated_environment,
    joinable,
    users_environment,
)
from rrl_ros.robot_runs.processes import Process, RunOptions, Sim

if TYPE_CHECKING:
    from rrl_ros.robot_runs.reporting import Reporter


def serve(
    scenario: Path, options: RunOptions, out: Path | None, report: Path | None, *, as_json: bool
) -> None:
    from rrl_ros.robot_runs.reporting import report_path
    from rrl_ros.robot_runs.supervisor import RunError

    report = report_path(report, out)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    folder = out or Path(tempfile.mkdtemp(prefix="rrl-run-"))
    is_kept = out is not None
    try:
        result = _play(scenario, options, folder, report, sys.stderr if as_json else sys.stdout)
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
    if "fault_in_film" in result:
        raise InputError(result["fault_in_film"])
    is_done = result.get("done", result.get("served", 0) >= result.get("requests", 0))
    raise typer.Exit(int(not is_done))


def _play(
    file: Path, options: RunOptions, folder: Path, report: Path, console: Any
) -> dict[str, Any]:
    """However the processes end, there is a report."""
    from rrl_ros.reports.journal import UNTIMED, Mishap, keeping_journal, note
    from rrl_ros.robot_runs.preparation import prepare
    from rrl_ros.robot_runs.reporting import Reporter
    from rrl_ros.robot_runs.supervisor import RunError

    say = partial(print, file=console, flush=True)
    processes = prepare(file, folder, options, partial(train_aloud, say))
    reporter = Reporter(report, file, folder, options)
    result, ending = dict[str, Any](), ""
    with keeping_journal(folder, "supervisor"):
        try:
            result = _supervise(processes, options, folder, say, reporter)
        except KeyboardInterrupt:
            ending = "The run was interrupted"
            raise
        except RunError as error:
            ending = "The run stopped early"
            note(Mishap(UNTIMED, ending, str(error)))
            raise
        finally:
            if is_written := reporter.finish(result, ending):
                say(f"The report is {report}")
    return result | {"report": str(report) if is_written else None}


def _supervise(
    processes: list[Process], options: RunOptions, folder: Path, say: Callable[[str], None],
    reporter: "Reporter",
) -> dict[str, Any]:  # fmt: skip
    from rrl_ros.robot_jobs.job import RESULT as JOB_RESULT
    from rrl_ros.robot_runs.reporting import result_in
    from rrl_ros.robot_runs.supervisor import Supervisor
    from rrl_ros.scenario.referee import RESULT

    is_job, is_simulated = (any(e.name == name for e in processes) for name in ("job", "referee"))
    stays = options.stay or not (is_simulated or is_job)
    began, filming = time.monotonic(), options.video is not None
    users = users_environment(runs_gazebo=options.sim == Sim.GAZEBO)
    settings = nullcontext(users) if options.is_networked else isolated_environment()
    with settings as environment, joinable(environment):
        what = options.sim if is_simulated else "the nodes"
        say(f"Starting {what}, with ROS_DOMAIN_ID={domain_of(environment)}.")
        if stays:
            asking = "" if is_job else "`rrl request` asks for an item, and "
            say(f"On duty until Ctrl-C. In another terminal, {asking}`rrl status` shows the robot.")
            say(f"Each minute, it writes {reporter.path}")
        with Supervisor(processes, environment, folder / "logs", say, filming=filming) as running:
            try:
                running.wait(folder / (JOB_RESULT if is_job else RESULT), reporter.refresh)
            except KeyboardInterrupt:
                if not stays:
                    raise
    result = result_in(folder, is_job=is_job)
    if filming and (fault := running.fault_in_film()):
        result["fault_in_film"] = fault
    return result | {"wall_seconds": round(time.monotonic() - began, 1)}


def _summary(result: dict[str, Any]) -> str:
    if "done" in result:
        return _summary_of_job(result)
    if "served" not in result:
        return f"Stopped after {result['wall_seconds']:.0f} s."
    failures = [
        f"Not served: {each['item']} ({each['id']}): {each['reason']}"
        for each in result["failures"]
    ]
    total = (
        "Served {served} of {requests} with {collisions} collisions. "
        "{sim_seconds:.0f} simulated seconds took {wall_seconds:.0f}."
    )
    return "\n".join([*failures, total.format(**result)])


def _summary_of_job(result: dict[str, Any]) -> str:
    met = result["goals"] - len(result["unmet"])
    collisions = " and {collisions} collisions" * ("collisions" in result)
    total = "of {goals} goals in {seconds:.0f} s, with {actions} actions" + collisions
    return "\n".join([
        *(f"Not met: {goal}" for goal in result["unmet"]),
        *[f"Gave up, because {result['cause']}."] * bool(result["cause"]),
        f"Met {met} {total.format(**result)}.",
    ])  # fmt: skip

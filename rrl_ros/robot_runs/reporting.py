"""Writes the report of a run, from what its processes have left in its folder."""

import json
import sys
import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from rrl_ros.errors import InputError, Location, message_of
from rrl_ros.files import cache_folder, write_atomically
from rrl_ros.reports.html import Report, page_text, plan_of
from rrl_ros.reports.journal import Mishap, read_journals
from rrl_ros.reports.story import Story, tell
from rrl_ros.robot.senses import Request
from rrl_ros.robot_jobs.job import RESULT as JOB_RESULT
from rrl_ros.robot_jobs.reading import is_job
from rrl_ros.robot_runs.processes import RunOptions, Sim
from rrl_ros.scenario.referee import RESULT
from rrl_ros.scenario.scenario import load_scenario

_REFRESH_EVERY = 60.0
_SIMULATORS = {Sim.GAZEBO: "Gazebo", Sim.KINEMATIC: "kinematic simulator", Sim.NONE: "no simulator"}


def report_path(chosen: Path | None, out: Path | None) -> Path:
    """Unless the user has chosen it, a name that no file has."""
    if not chosen:
        name = f"report-{datetime.now():%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:6]}.html"
        return ((out or cache_folder() / "reports") / name).absolute()
    if chosen.suffix.lower() not in (".html", ".htm"):
        raise InputError("a report needs a name that ends in .html", Location(chosen))
    chosen.parent.mkdir(parents=True, exist_ok=True)  # so that a bad folder costs no run
    return chosen.absolute()


def result_in(folder: Path, *, is_job: bool) -> dict[str, Any]:
    refereed = _read(folder / RESULT)
    seen = {key: refereed[key] for key in ("collisions", "items") if key in refereed}
    return _read(folder / JOB_RESULT) | seen if is_job else refereed


def _read(result: Path) -> dict[str, Any]:
    """There is none without a referee, or from a node that was stopped as it started."""
    return json.loads(result.read_bytes()) if result.exists() else {}


class Reporter:
    def __init__(self, path: Path, file: Path, folder: Path, options: RunOptions) -> None:
        """`file` is the scenario or the job, and `folder` has been prepared."""
        self.path, self._folder, self._options = path, folder, options
        self._title = file.name.encode(errors="replace").decode()
        self._scenario = scenario = None if is_job(file) else load_scenario(folder)
        self._written_at, self._plan = time.monotonic(), None
        self._about = [f"{datetime.now():%Y-%m-%d %H:%M}", _SIMULATORS[options.sim]]
        self._about += [f"{options.sensors} sensors"] * bool(scenario) + [f"seed {options.seed}"]
        if scenario and not options.only:
            briefing = scenario.site.briefing
            tables = {name: table.box for name, table in briefing.tables.items()}
            floor, obstacles = scenario.site.floor, scenario.truth.obstacles
            self._plan = plan_of(floor, tables, briefing.furniture, obstacles)
            self._about += [f"shared by the {options.coordination}"] * scenario.is_fleet

    def refresh(self) -> None:
        """Now and then, so that a long run has a report while it lasts, and after a power cut."""
        if time.monotonic() - self._written_at > _REFRESH_EVERY:
            self._written_at = time.monotonic()
            with suppress(OSError):
                self._write({}, "Written while the run was still going")

    def finish(self, result: Mapping[str, Any], ending: str) -> bool:
        """Says whether it could: a full disk costs the report, and not the result."""
        try:
            self._write(result, ending)
        except OSError as error:
            print(f"No report. {message_of(error)}", file=sys.stderr)
            return False
        return True

    def _write(self, result: Mapping[str, Any], ending: str) -> None:
        options, truth = self._options, self._scenario.truth if self._scenario else None
        is_scored = not (options.job or options.only or options.sim == Sim.NONE)
        wishes = truth.wishes if truth and is_scored else []
        story = tell(*read_journals(self._folder), (Request(*e[:3], e.at) for e in wishes))
        cause = result.get("cause") or "the job ended first"
        story.mishaps += [
            Mishap(story.end, f"Not met: {e}", cause) for e in result.get("unmet", ())
        ]
        headline, is_success = _headline(story, result)
        robots = [*(options.only or (truth.robots if truth else ()))]
        notes = [f"{ending}."] * bool(ending)
        if story.is_cut:
            notes.append("The run was long, so this page has only its last part.")
        if options.only or options.without:
            notes.append("Each host reports its own robots' decisions. The fleet's has the replay.")
        if options.sim == Sim.NONE and self._plan:
            notes.append("With no simulator, the replay shows what the robot believed.")
        report = Report(
            self._title, self._about, headline, is_success and not ending, story, robots,
            self._plan, _figures(result), notes,
        )  # fmt: skip
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path, page_text(report))


def _headline(story: Story, result: Mapping[str, Any]) -> tuple[str, bool]:
    if "done" in result:
        met = result["goals"] - len(result["unmet"])
        return f"Met {met} of {result['goals']} goals", result["done"]
    fates = [each.fate for each in story.errands if each.id]
    if not fates:
        return "No request came here", True
    return f"Served {fates.count('served')} of {len(fates)}", {*fates} <= {"served", "cancelled"}


def _figures(result: Mapping[str, Any]) -> dict[str, str]:
    figures = {"collisions": str(result["collisions"])} if "collisions" in result else {}
    if result.get("joint_gap"):
        figures["gap in a joint hand-over"] = f"{result['joint_gap']:g} s"
    if "wall_seconds" in result:
        figures["on the wall clock"] = f"{result['wall_seconds']:.0f} s"
    return figures

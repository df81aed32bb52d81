import json
import sys
import time
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from rrl_ros.cli.common import AsJson, Seed, train_aloud
from rrl_ros.cli.run import Mapping
from rrl_ros.errors import InputError, Location
from rrl_ros.robot_runs.processes import PLANNING_TIME, Coordination


def allocate(
    scenario: Annotated[Path, typer.Argument(help="A scenario file.", show_default=False)],
    method: Annotated[
        Coordination, typer.Option(help="How to share the work.")
    ] = Coordination.AUCTION,
    mapping: Mapping = None,
    pddl: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="Write a PDDL domain, problem and plan to this folder."),
    ] = None,
    chart: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Draw a Gantt chart: PNG, SVG or PDF.")
    ] = None,
    time_limit: Annotated[
        float, typer.Option(min=0, help="Seconds for the planner's solver.")
    ] = PLANNING_TIME,
    policy: Annotated[
        Path | None, typer.Option(help="By default one is trained and cached.")
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Share a scenario's requests among its robots, without running them."""
    from rrl_ros.coordination.methods import by_auction, by_planner
    from rrl_ros.coordination.pddl.export import write_pddl
    from rrl_ros.coordination.pddl.scheduling import PddlScheduler
    from rrl_ros.coordination.schedule import Scheduler
    from rrl_ros.learning.storage import load
    from rrl_ros.reports.gantt import write_gantt
    from rrl_ros.robot_runs.default_policy import cached_folder, is_cached, train_default_policy
    from rrl_ros.scenario.fleet import bidders_of, fleet_of, setting_of
    from rrl_ros.scenario.scenario import read_scenario

    if chart and (chart.suffix not in (".png", ".svg", ".pdf") or not chart.parent.is_dir()):
        cause = "a chart needs a name that ends in .png, .svg or .pdf, in a folder that exists"
        raise InputError(cause, Location(chart))
    if not time_limit < float("inf"):
        raise InputError("--time-limit must be a finite number")
    if mapping and method != Coordination.PLANNER:
        raise InputError("--mapping needs --method planner")
    read = read_scenario(scenario)
    if not policy and not is_cached():
        train_aloud(partial(print, file=sys.stderr), train_default_policy)
    way = by_planner(time_limit, seed) if method == Coordination.PLANNER else by_auction(seed)
    bidders, began = bidders_of(read, load(policy or cached_folder())), time.perf_counter()
    fleet = fleet_of(read)
    if mapping:
        setting = setting_of(read, mapping, time_limit)
        schedule = PddlScheduler(fleet.chart, bidders, way, setting).allocate(fleet.lots)
    else:
        schedule = Scheduler(fleet.chart, bidders, way).allocate(fleet.lots)
    seconds = round(time.perf_counter() - began, 3)
    result = schedule.described() | {"optimal": schedule.is_optimal, "seconds": seconds}
    if pddl:
        write_pddl(fleet, schedule, pddl)
    print(json.dumps(result) if as_json else _table(result))
    if chart:
        write_gantt(schedule.awards, [*bidders], chart)
    raise typer.Exit(int(bool(schedule.refusals)))


def _table(result: dict[str, Any]) -> str:
    served, left = result["allocated"], result["unallocated"]
    width = max((len(each["robot"] or "") for each in served), default=0)
    lines = [
        f"{each['start']:7.1f} to {each['end']:7.1f} s  {each['robot'] or '':{width}}  "
        + ("{item} from {from} to {to}" if each["robot"] else "{item} is at {to}").format(**each)
        for each in served
    ]
    lines += ["Not allocated: {item} ({id}): {reason}".format(**each) for each in left]
    proof = " No schedule serves more." * (result["optimal"] and bool(left))
    return "\n".join([*lines, f"Allocated {len(served)} of {len(served) + len(left)}.{proof}"])

"""Everything that can be refused is refused here, before any process starts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from rrl_ros.coordination.pddl.matching import require_requests
from rrl_ros.coordination.pddl.plans import Feedback
from rrl_ros.coordination.pddl.script import SCRIPT, SCRIPT_FILE, Script
from rrl_ros.coordination.pddl.search import first_answer
from rrl_ros.errors import InputError, Location
from rrl_ros.files import drafting
from rrl_ros.learning.search.settings import bounded
from rrl_ros.learning.storage import load
from rrl_ros.learning.training import Progress
from rrl_ros.rddl.writer import instance_text
from rrl_ros.reports.journal import JOURNALS
from rrl_ros.robot.site import BRIEFING
from rrl_ros.robot_jobs.facts import Facts
from rrl_ros.robot_jobs.foreman import Foreman
from rrl_ros.robot_jobs.job import RESULT as JOB_RESULT
from rrl_ros.robot_jobs.reading import is_job, read_job
from rrl_ros.robot_jobs.training import policy_folder, train_for
from rrl_ros.robot_runs.default_policy import cached_folder, train_default_policy
from rrl_ros.robot_runs.processes import (
    FLEET,
    Coordination,
    Localiser,
    Navigation,
    Process,
    Roster,
    RunOptions,
    Sensors,
    Sim,
)
from rrl_ros.robot_runs.refusals import check_fleet, check_hosts, check_machine, check_options
from rrl_ros.robot_runs.warming import warm_up, warm_up_fleet
from rrl_ros.scenario.fleet import lots_of, setting_of
from rrl_ros.scenario.referee import RESULT
from rrl_ros.scenario.scenario import Scenario, read_scenario
from rrl_ros.scenario.sdf.world import write_world

Training = Callable[[Progress], None]
Overseer = Callable[[Training], None]
"""Runs a training, and may show its progress."""
_KEPT_OVER_RESTARTS = ("memory", "place", "ledger", "commons", "script")


def _unwatched(training: Training) -> None:
    training(lambda played, episodes, mean_return: None)


def prepare(
    file: Path, folder: Path, options: RunOptions, oversee: Overseer = _unwatched
) -> list[Process]:
    """Fill `folder` with what the processes read, and list them. `file` is a scenario, or else a
    job for a robot that is not ours.
    """
    scenario = None
    if not is_job(file):
        scenario = read_scenario(file)
    elif options.sim != Sim.NONE or options.job not in (None, file):
        cause = "this is a job: run it with --sim none, or give a scenario and then --job"
        raise InputError(cause, Location(file))
    elif options.rviz or options.localiser != Localiser.OWN or options.navigation != Navigation.OWN:
        raise InputError("RViz, localiser and navigation are for our robot, which needs a scenario")
    else:
        options = replace(options, job=file)
    check_hosts(file, scenario, options)
    check_options(options)
    if is_fleet := bool(scenario and scenario.is_fleet):
        assert scenario
        check_fleet(file, scenario, options)
        options = replace(options, namespace=FLEET)
    check_machine(options)
    script = _first_plan(scenario, options.mapping, options) if options.mapping else None
    roster = Roster(folder.resolve(), scenario.site.briefing.robot if scenario else None, options)
    if options.job:
        deciding = _prepare_job(options.job, roster, options, oversee)
    else:
        assert scenario
        policy = _policy(options, cached_folder(), partial(oversee, train_default_policy))
        if is_fleet:
            warm_up_fleet(scenario, policy, options)
            deciding = roster.fleet([*scenario.truth.robots], policy)
        else:
            deciding = roster.agent(policy, deadlines=warm_up(scenario, policy, options))
    with drafting(folder) as draft:
        if scenario:
            _write(scenario, draft, options)
        if script:
            (draft / "site" / SCRIPT_FILE).write_bytes(SCRIPT.dump_json(script))
        _refuse_to_overwrite(folder, draft)
        _clear(folder)
    if not scenario:
        return deciding
    if options.only:
        return [each for each in deciding if each.robot in options.only]
    here = [each for each in deciding if each.robot not in options.without]
    return [*roster.world(), *([] if is_fleet else roster.robot()), *here]


def _policy(options: RunOptions, cached: Path, train: Callable[[], None]) -> Path:
    if options.policy:
        return options.policy.resolve()
    try:
        load(cached)
    except InputError:
        train()
    return cached.resolve()


def _first_plan(scenario: Scenario | None, mapping: Path, options: RunOptions) -> Script:
    """It finds the mistakes in the user's PDDL, and spares the robots a wait."""
    if options.coordination != Coordination.PLANNER or not (scenario and scenario.is_fleet):
        raise InputError("--mapping needs --coordination planner, and several robots")
    setting = setting_of(scenario, mapping, options.planning_time)
    answer = first_answer(setting, Feedback(places=scenario.site.briefing.items))
    if not options.stay:
        require_requests(answer, lots_of(scenario), setting)
    script = Script(replace(setting, mapping=mapping.absolute()))
    script.adopt(answer)
    return script


def _prepare_job(
    file: Path, roster: Roster, options: RunOptions, oversee: Overseer
) -> list[Process]:
    job = read_job(file)
    policy = _policy(options, policy_folder(job), partial(oversee, partial(train_for, job)))
    # Refuses a policy that does not fit, and compiles the kernels that the node will load.
    search = bounded(options.search_time)
    foreman = Foreman(job, load(policy), 0, search, options.memory, stay=True)
    foreman.decide(Facts(job).now, 0.0)
    return roster.job(file.absolute(), policy, job.commands)


def _refuse_to_overwrite(folder: Path, draft: Path) -> None:
    """But for what an earlier run has left."""
    if (folder / "site" / BRIEFING).exists() or any(folder.glob(JOURNALS[0])):
        return
    drafted = (folder / each.relative_to(draft) for each in draft.rglob("*") if each.is_file())
    for taken in filter(Path.exists, (*drafted, folder / RESULT, folder / JOB_RESULT)):
        cause = "no run wrote this, and it would be overwritten: give another --out"
        raise InputError(cause, Location(taken))


def _clear(folder: Path) -> None:
    """Of what an earlier run left, and this one's nodes would take for their own."""
    kept = (f"site*/{each}.json" for each in _KEPT_OVER_RESTARTS)
    for left_over in (RESULT, JOB_RESULT, *JOURNALS, *kept):
        for each in folder.glob(left_over):
            each.unlink()


def _write(scenario: Scenario, folder: Path, options: RunOptions) -> None:
    scenario.save(folder)
    if options.sim == Sim.NONE:
        return
    (folder / "instance.rddl").write_text(instance_text(scenario.problem()), encoding="utf-8")
    write_world(
        scenario,
        folder,
        window=options.window,
        filmed=options.video is not None,
        rendered=options.sensors == Sensors.RENDERED,
    )

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from rrl_ros.cli.common import AsJson
from rrl_ros.errors import InputError, Location


def check(
    files: Annotated[list[Path], typer.Argument(help="RDDL and YAML files.", show_default=False)],
    as_json: AsJson = False,
) -> None:
    """Check a domain with its instances, or scenarios, jobs and experiments."""
    documents = [file for file in files if file.suffix.lower() in (".yaml", ".yml")]
    rddl = [file for file in files if file not in documents]
    found = dict([*_check_rddl(rddl), *((str(file), _check_yaml(file)) for file in documents)])
    if as_json:
        print(json.dumps({"files": found}))
        return
    for file, counts in found.items():
        print(
            f"{file}: fine. "
            + ", ".join(f"{key.replace('_', ' ')}: {n}" for key, n in counts.items())
        )


def _check_yaml(file: Path) -> dict[str, int]:
    from rrl_ros.cli.train import Method
    from rrl_ros.documents import has_any_key
    from rrl_ros.experiments.design import read_experiment
    from rrl_ros.robot_jobs.reading import is_job, read_job
    from rrl_ros.scenario.scenario import read_scenario

    if is_job(file):
        job = read_job(file)
        servers = {order.server for order in job.orders}
        return {
            "topics": len(job.feeds),
            "action_servers": len(servers),
            "nodes": len(job.commands),
        }
    if has_any_key(file, "methods", "problems"):
        return {"trials": len(read_experiment(file, [*Method]))}
    scenario = read_scenario(file)
    return {
        "tables": len(scenario.site.briefing.tables),
        "people": len(scenario.truth.people),
        "items": len(scenario.truth.items),
        "requests": len(scenario.truth.wishes),
    }


def _check_rddl(files: list[Path]) -> Iterator[tuple[str, dict[str, int]]]:
    if not files:
        return
    from rrl_ros.rddl.catalog import find_files
    from rrl_ros.rddl.parser import read
    from rrl_ros.rddl.problem import check_domain, problem_from
    from rrl_ros.rddl.rollouts import play_baseline
    from rrl_ros.rddl.simulator import Simulator

    first, rest = find_files(files[0], files[1:])
    documents = [read(file) for file in (first, *rest)]
    domains = [document for document in documents if document.domains]
    if not domains:
        raise InputError("found no domain; name its file too", Location(files[0], 1))
    domain = domains[0]
    for document in documents:
        domain = document if document.domains else domain
        if document.domains and not document.instances:
            yield str(document.file), {"fluents": len(check_domain(document.domain()).fluents)}
            continue
        simulator = Simulator(problem_from(domain, document))
        # Some faults, such as a probability above 1, only show in play.
        simulator.engine = simulator.engine._replace(horizon=min(simulator.engine.horizon, 100))
        play_baseline(simulator, 5, random=True)
        sizes = {
            "state_variables": len(simulator.state),
            "actions": simulator.action_count - 1,
        }
        yield str(document.file), sizes

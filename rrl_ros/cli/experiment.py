import io
import json
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rrl_ros.cli.common import AsJson
from rrl_ros.cli.evaluate import evaluate
from rrl_ros.cli.simulate import simulate
from rrl_ros.cli.train import Method, train
from rrl_ros.errors import InputError
from rrl_ros.files import drafting
from rrl_ros.installation.needs import DASK

if TYPE_CHECKING:
    from rrl_ros.experiments.archive import Archive
    from rrl_ros.experiments.design import Trial

_say = partial(print, file=sys.stderr, flush=True)


def experiment(
    file: Annotated[Path, typer.Argument(help="An experiment file.", show_default=False)],
    out: Annotated[
        Path | None, typer.Option(file_okay=False, help="By default NAME-results, for NAME.yaml.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=1024, help="Local processes. By default one a core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Use this Dask cluster instead.")
    ] = None,
    patience: Annotated[
        int, typer.Option(min=1, metavar="SECONDS", help="To wait while there is no worker.")
    ] = 600,
    as_json: AsJson = False,
) -> None:
    """Train and test methods × problems × seeds. If stopped, run it again to resume."""
    DASK.require()
    if workers and scheduler is not None:
        raise InputError("--workers is for the local cores, and a cluster has its own")
    from rrl_ros.experiments.archive import Archive
    from rrl_ros.experiments.design import read_experiment
    from rrl_ros.experiments.tables import summarise, summary_table, write_tables

    trials, began = read_experiment(file, [each.value for each in Method]), time.monotonic()
    archive = Archive(out := out or Path(f"{file.stem}-results"))
    to_do = [trial for trial in trials if not archive.read(trial)]
    if resumed := len(trials) - len(to_do):
        _say(f"Resuming: {resumed:,} of {len(trials):,} trials are done.")
    else:
        _say(f"Running {len(to_do):,} trials. A method's first use takes a minute to compile.")
    failures = _work_through(to_do, archive, workers, scheduler, patience) if to_do else []
    results = {trial: result for trial in trials if (result := archive.read(trial))}
    if results:
        with drafting(out) as draft:
            write_tables(results, draft)
    answer = {
        "trials": len(trials),
        "resumed": resumed,
        "failures": failures,
        "summary": [each._asdict() for each in summarise(results)],
        "out": str(out.absolute()),
        "seconds": round(time.monotonic() - began, 1),
    }
    if as_json:
        print(json.dumps(answer))
    elif results:
        print(summary_table(summarise(results)))
        print(f"± is the 95% interval over seeds. The tables and the curves are in {out}")
    if failures:
        _say(f"{len(failures):,} of the trials failed. The same command tries them again.")
    raise typer.Exit(int(bool(failures)))


def _work_through(
    trials: list["Trial"], archive: "Archive", workers: int | None, scheduler: str | None,
    patience: int,
) -> list[dict[str, Any]]:  # fmt: skip
    """Gives the failures."""
    from rrl_ros.experiments.cluster import ClusterError, local_client, remote_client, run_trials
    from rrl_ros.experiments.trials import Failure

    failures, resuming = [], "Run the same command to resume."
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    dask = local_client(workers, len(trials)) if scheduler is None else remote_client(scheduler)
    try:
        with dask as client:
            ended = run_trials(client, answer_of, trials, patience, _say)
            for count, (trial, outcome) in enumerate(ended, 1):
                if isinstance(outcome, Failure):
                    names = {"method": trial.cell.method, "problem": trial.cell.problem}
                    failures.append(names | {"seed": trial.seed, "cause": outcome.cause})
                    news = f"failed: {outcome.cause}"
                else:
                    archive.write(trial, outcome)
                    news = f"return {outcome.figures['mean_return']:.2f}"
                _say(f"{count}/{len(trials)}  {trial}: {news}")
    except KeyboardInterrupt:
        _say(f"Interrupted. {resuming}")
        raise typer.Exit(130) from None
    except ClusterError as error:
        _say(f"Stopped, because {error}. {resuming}")
        raise typer.Exit(3) from None
    return failures


def answer_of(words: Sequence[str]) -> dict[str, Any]:
    """A trial is the user's own commands, so it has every method and gives the same figures."""
    commands = typer.Typer()
    for command in (train, evaluate, simulate):
        commands.command()(command)
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()):
        typer.main.get_command(commands)([*words, "--json"], standalone_mode=False)
    return json.loads(printed.getvalue())

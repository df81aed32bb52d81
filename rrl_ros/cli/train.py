import sys
import time
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rrl_ros.cli.common import (
    EPISODE_LIMIT,
    AsJson,
    Domain,
    Hide,
    Instances,
    Seed,
    hidden_names,
    knowledge_text,
    progress_bar,
    report,
)


class Method(StrEnum):
    LQ = "lq"


def train(
    domain: Domain,
    instances: Instances,
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder for the policy.")],
    method: Annotated[Method, typer.Option(help="The learner.")] = Method.LQ,
    episodes: Annotated[
        int | None, typer.Option(min=1, max=EPISODE_LIMIT, help="Over all instances together.")
    ] = None,
    init: Annotated[Path | None, typer.Option(help="A policy to go on from.")] = None,
    hide: Hide = None,
    config: Annotated[
        Path | None, typer.Option(help="Settings as in config/lq.yaml, or a preset such as ground.")
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Learn a policy that fits every instance of a domain. If stopped, run it again to resume."""
    from rrl_ros.learning import storage, training
    from rrl_ros.learning.checkpoints import Checkpoint
    from rrl_ros.learning.settings import Settings, read_settings
    from rrl_ros.rddl.problem import load_problems
    from rrl_ros.reports import curves

    problems, start = load_problems(domain, instances), storage.load(init) if init else None
    hidden = hidden_names(hide)
    settings = read_settings(config, problems[0], hidden) if config else Settings()
    settings = settings.model_copy(update={"episodes": episodes or settings.episodes})
    out.mkdir(parents=True, exist_ok=True)  # so that a bad folder costs no training
    checkpoint = Checkpoint(out, problems, settings, hidden, seed, start)
    if resume := checkpoint.read():
        print(f"Resuming after {resume.episodes:,} episodes.", file=sys.stderr)

    def keep(run: training.Trained) -> None:
        if checkpoint.write(run):
            curves.write_table(run.curve, checkpoint.folder)

    began = time.perf_counter()
    try:
        with progress_bar("Training") as progress:
            trained = training.train(
                problems, settings, hidden=hidden, seed=seed, start=start, resume=resume,
                inferred=lambda known: print(knowledge_text(known), file=sys.stderr),
                progress=progress, checkpoint=keep,
            )  # fmt: skip
    except KeyboardInterrupt:
        if checkpoint.folder.is_dir():
            print(
                f"Run the same command to resume. Best so far: {checkpoint.folder}", file=sys.stderr
            )
        raise
    seconds = time.perf_counter() - began
    storage.save(trained.policy, out)
    curves.write_table(trained.curve, out)
    curves.write_picture(trained.curve, out)
    checkpoint.remove()
    report(
        {"episodes": trained.episodes, "steps": trained.steps, "seconds": seconds}, as_json=as_json
    )

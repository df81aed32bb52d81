import time
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rrl_ros.cli.common import EPISODE_LIMIT, AsJson, Domain, Instances, Seed, progress_bar, report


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
    hide: Annotated[
        list[str] | None, typer.Option(help="Non-fluents that the agent may not see, with commas.")
    ] = None,
    config: Annotated[Path | None, typer.Option(help="Settings, as in config/lq.yaml.")] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Learn a policy that fits every instance of a domain."""
    from rrl_ros.documents import Document
    from rrl_ros.learning import storage, training
    from rrl_ros.learning.settings import Settings
    from rrl_ros.rddl.problem import load_problems

    settings = Document(config).read(Settings) if config else Settings()
    settings = settings.model_copy(update={"episodes": episodes or settings.episodes})
    problems, start = load_problems(domain, instances), storage.load(init) if init else None
    hidden = [name for names in hide or () for name in names.replace(",", " ").split()]
    out.mkdir(parents=True, exist_ok=True)  # so that a bad folder costs no training
    began = time.perf_counter()
    with progress_bar("Training", settings.episodes) as progress:
        trained = training.train(
            problems, settings, hidden=hidden, seed=seed, start=start, progress=progress
        )
    seconds = time.perf_counter() - began
    storage.save(trained.policy, out)
    report(
        {"episodes": trained.episodes, "steps": trained.steps, "seconds": seconds}, as_json=as_json
    )

import time
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rrl_ros.cli.common import EPISODE_LIMIT, AsJson, Domain, Seed, progress_bar, report

_STEPS_BETWEEN_REPORTS = 200_000


class Baseline(StrEnum):
    RANDOM = "random"
    NOOP = "noop"


def simulate(
    domain: Domain,
    instance: Annotated[Path, typer.Argument(help="One of its instances.", show_default=False)],
    episodes: Annotated[int, typer.Option(min=1, max=EPISODE_LIMIT)] = 100,
    policy: Annotated[
        Baseline, typer.Option(help="Random is uniform over the legal actions.")
    ] = Baseline.RANDOM,
    batch: Annotated[int, typer.Option(min=1, max=10**6, help="Episodes to play at once.")] = 1,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Play a baseline policy."""
    import numpy as np

    from rrl_ros.rddl.problem import load_problem
    from rrl_ros.rddl.rollouts import play_baseline, summarise
    from rrl_ros.rddl.simulator import Simulator

    simulator, random = Simulator(load_problem(domain, instance)), policy == Baseline.RANDOM
    simulator.seed(seed)
    play_baseline(
        simulator, 0, random=random, batch=batch
    )  # loads the kernels, which is not stepping
    returns, steps, seconds = np.zeros(episodes), 0, 0.0
    share = batch * max(1, _STEPS_BETWEEN_REPORTS // simulator.engine.horizon // batch)
    with progress_bar("Playing") as progress:
        for first in range(0, episodes, share):
            began, part = time.perf_counter(), returns[first : first + share]
            part[:], taken = play_baseline(simulator, len(part), random=random, batch=batch)
            steps, seconds = steps + taken, seconds + time.perf_counter() - began
            progress(first + len(part), episodes)
    counts = {"steps": steps, "seconds": seconds, "blocked_steps": 0} | simulator.mishaps()
    report(summarise(returns) | counts, as_json=as_json)

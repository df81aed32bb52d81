from typing import Annotated

import typer

from rrl_ros.cli.common import (
    EPISODE_LIMIT,
    AsJson,
    Domain,
    Instances,
    PolicyFolder,
    Seed,
    progress_bar,
    report,
)


def evaluate(
    policy: PolicyFolder,
    domain: Domain,
    instances: Instances,
    episodes: Annotated[
        int, typer.Option(min=1, max=EPISODE_LIMIT, help="On each instance.")
    ] = 100,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Play a policy without learning."""
    from rrl_ros.learning import evaluation, storage
    from rrl_ros.rddl.problem import load_problems

    loaded, problems = storage.load(policy), load_problems(domain, instances)
    with progress_bar("Playing") as progress:
        result = evaluation.evaluate(loaded, problems, episodes, seed=seed, progress=progress)
    report(result, as_json=as_json)

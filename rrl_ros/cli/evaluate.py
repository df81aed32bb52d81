from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rrl_ros.cli.common import (
    EPISODE_LIMIT,
    AsJson,
    Seed,
    TimingFiles,
    hidden_names,
    progress_bar,
    report,
)
from rrl_ros.cli.rule_lists import (
    Env,
    MaybeDomain,
    MaybeInstances,
    evaluate_in,
    policy_of,
    problems_of,
    refuse_beside_env,
    stands_alone,
)
from rrl_ros.errors import InputError

if TYPE_CHECKING:
    from rrl_ros.learning.search.settings import Search

NO_POLICY = Path("none")
SearchTime = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="Search this long for each decision.")
]


def evaluate(
    policy: Annotated[
        Path,
        typer.Argument(
            help="A policy's folder, a rule file, or none to search alone.", show_default=False
        ),
    ],
    domain: MaybeDomain = None,
    instances: MaybeInstances = None,
    env: Env = None,
    episodes: Annotated[
        int, typer.Option(min=1, max=EPISODE_LIMIT, help="On each instance.")
    ] = 100,
    search_time: SearchTime = None,
    search_rollouts: Annotated[
        int | None, typer.Option(metavar="N", help="Instead of a time; a seed then repeats.")
    ] = None,
    uct: Annotated[
        str | None,
        typer.Option(metavar="VARIANTS", help="The thesis's UCT: plain, or some of ABCD."),
    ] = None,
    search_config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The search's settings, as YAML.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Search in this domain, not the true one.")
    ] = None,
    hide: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B", help="With none or a lone rule file: non-fluents that it may not see."
        ),
    ] = None,
    timing: TimingFiles = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Play a policy without learning."""
    from rrl_ros.learning import evaluation, storage
    from rrl_ros.learning.timed.reading import read_timing
    from rrl_ros.learning.vocabulary import infer_vocabulary
    from rrl_ros.rddl.catalog import find_domain
    from rrl_ros.rddl.parser import read

    if env:
        refuse_beside_env(
            domain=domain, search_time=search_time, search_rollouts=search_rollouts, uct=uct,
            search_config=search_config, model=model, hide=hide, timing=timing,
        )  # fmt: skip
        return report(evaluate_in(env, policy, episodes, seed), as_json=as_json)
    search = _search(search_time, search_rollouts, uct, search_config)
    is_alone = policy == NO_POLICY and not policy.exists()
    if not search and (is_alone or model):
        raise InputError("this needs a search: give --search-time or --search-rollouts")
    if hide and not (is_alone or stands_alone(policy)):
        raise InputError("--hide goes with no policy: a policy knows what it may not see")
    problems, loaded = problems_of(domain, instances), None
    if stands_alone(policy):
        loaded = policy_of(policy, infer_vocabulary(problems, hidden_names(hide), for_rules=True))
    elif not is_alone:
        loaded = storage.load(policy)
    hidden = loaded.vocabulary.hidden_in(problems[0].domain) if loaded else hidden_names(hide)
    imagined = read(find_domain(model)).domain() if model else None
    timed = read_timing(timing or (), problems, hidden)
    with progress_bar("Playing") as progress:
        result = evaluation.evaluate(
            loaded or evaluation.no_policy(problems, hidden), problems, episodes,
            seed=seed, progress=progress, search=search, model=imagined, timing=timed,
        )  # fmt: skip
    return report(result, as_json=as_json)


def _search(
    seconds: float | None, rollouts: int | None, variants: str | None, config: Path | None
) -> "Search | None":
    from rrl_ros.documents import Document
    from rrl_ros.learning.search.settings import Search, bounded, with_variants

    settings = Document(config).read(Search) if config else Search()
    if variants is not None:
        settings = with_variants(settings, variants)
    search = bounded(seconds, rollouts, settings)
    if not search and (config or variants) and seconds is None:
        raise InputError("a search needs --search-time or --search-rollouts")
    return search

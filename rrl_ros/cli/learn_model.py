import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from rrl_ros.cli.common import AsJson, Domain, Hide, Instances, Seed, hidden_names, report
from rrl_ros.errors import InputError, Location

TRANSITION_LIMIT = 20_000
_TESTED = 50
"""Fresh transitions for each action."""


def learn_model(
    domain: Domain,
    instances: Instances,
    out: Annotated[Path, typer.Option(dir_okay=False, help="The RDDL file to write.")],
    transitions: Annotated[
        int, typer.Option(min=1, max=TRANSITION_LIMIT, help="The most to use for each action.")
    ] = 500,
    log: Annotated[
        list[Path] | None, typer.Option(help="Learn from these JSON Lines, and simulate nothing.")
    ] = None,
    save_log: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write the transitions used as a log.")
    ] = None,
    test: Annotated[
        list[Path] | None, typer.Option(help="An instance to measure on, in place of the others.")
    ] = None,
    hide: Hide = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Learn a domain's preconditions, effects and reward from transitions, and write it as RDDL."""
    from rrl_ros.files import write_atomically
    from rrl_ros.model_learning.accuracy import accuracy_of
    from rrl_ros.model_learning.experiments import gather
    from rrl_ros.model_learning.history import load_histories, untried
    from rrl_ros.model_learning.learner import learn_domain
    from rrl_ros.model_learning.logs import log_lines, read_log
    from rrl_ros.model_learning.selection import most_varied
    from rrl_ros.rddl.catalog import find_files
    from rrl_ros.rddl.domain_writer import domain_text
    from rrl_ros.rddl.parser import read
    from rrl_ros.rddl.problem import load_problems

    hidden, (domain_file, files) = hidden_names(hide), find_files(domain, instances)
    _check_outputs([out, save_log], [domain_file, *files, *(log or ()), *(test or ())])
    is_simulated = bool(read(domain_file).domain().cpfs)
    if not is_simulated and (test or not log):
        raise InputError(
            "with no cpfs to simulate, this needs --log and no --test", Location(domain_file)
        )
    tested = load_problems(domain_file, test or files) if is_simulated else []
    began = time.perf_counter()
    if log:
        named = load_histories(domain_file, files, hidden)
        for each in log:
            read_log(each, named)
        histories = most_varied([*named.values()], transitions)
    else:
        problems = load_problems(domain_file, files) if test else tested
        histories = gather(problems, transitions, hidden, seed=seed, rearrange=not save_log)
    model, used = learn_domain(histories), sum(len(each.steps) for each in histories)
    write_atomically(out, domain_text(model, f"Learned from {used:,} transitions."))
    for name in untried(histories):
        print(f"'{name}' was never done, so the model knows nothing of it.", file=sys.stderr)
    seconds = time.perf_counter() - began
    if save_log:
        pairs = zip(histories, files, strict=True)
        write_atomically(save_log, "".join(e for own, f in pairs for e in log_lines(own, f.stem)))
    fresh = gather(tested, _TESTED, hidden, seed=seed + 1, rearrange=False) if tested else histories
    result = {"seconds": seconds, "transitions": used, **accuracy_of(model, fresh, tested)}
    report(result, as_json=as_json)


def _check_outputs(outputs: list[Path | None], inputs: list[Path]) -> None:
    taken = {each.resolve() for each in inputs}
    for each in filter(None, outputs):
        if each.resolve() in taken:
            raise InputError("this would overwrite a file that is needed", Location(each))
        taken.add(each.resolve())
        each.parent.mkdir(parents=True, exist_ok=True)

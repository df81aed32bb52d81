import sys
import time
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rrl_ros.cli.common import (
    EPISODE_LIMIT,
    AsJson,
    Hide,
    Seed,
    TimingFiles,
    hidden_names,
    knowledge_text,
    progress_bar,
    report,
)
from rrl_ros.cli.rule_lists import (
    Env,
    MaybeDomain,
    MaybeInstances,
    problems_of,
    refuse_beside_env,
    train_rules,
)
from rrl_ros.errors import InputError, Location

if TYPE_CHECKING:
    from rrl_ros.learning.checkpoints import Checkpoint
    from rrl_ros.learning.policy import Policy
    from rrl_ros.learning.settings import Settings
    from rrl_ros.learning.training import Trained
    from rrl_ros.rddl import syntax
    from rrl_ros.rddl.problem import Problem


class Method(StrEnum):
    LQ = "lq"
    GK = "gk"
    CERRLA = "cerrla"


def train(
    domain: MaybeDomain = None,
    instances: MaybeInstances = None,
    *,
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder for the policy.")],
    method: Annotated[
        Method | None,
        typer.Option(
            help="gk learns a model, and so needs far fewer real episodes. cerrla learns a short "
            "list of rules that you can edit.",
            show_default="lq, or cerrla with --env",
        ),
    ] = None,
    env: Env = None,
    episodes: Annotated[
        int | None, typer.Option(min=1, max=EPISODE_LIMIT, help="Over all instances together.")
    ] = None,
    init: Annotated[Path | None, typer.Option(help="A policy, or rules, to go on from.")] = None,
    model: Annotated[
        Path | None, typer.Option(help="A domain that is known to be the model, for gk or Dyna.")
    ] = None,
    hide: Hide = None,
    config: Annotated[
        Path | None, typer.Option(help="Settings as in config/lq.yaml, or a preset such as ground.")
    ] = None,
    timing: TimingFiles = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Learn a policy that fits every instance of a domain. If stopped, run it again to resume."""
    from rrl_ros.files import write_atomically
    from rrl_ros.learning import storage
    from rrl_ros.learning.model_based.generalised import Generalised
    from rrl_ros.learning.settings import Settings, read_settings
    from rrl_ros.learning.timed.reading import read_timing
    from rrl_ros.rddl.catalog import find_domain
    from rrl_ros.rddl.domain_writer import domain_text
    from rrl_ros.rddl.parser import read
    from rrl_ros.reports import curves

    method, hidden = method or (Method.CERRLA if env else Method.LQ), hidden_names(hide)
    if env:
        refuse_beside_env(domain=domain, hide=hide, timing=timing, model=model)
    if method == Method.CERRLA:
        if model:
            raise InputError("--model does not go with --method cerrla, which needs none")
        source = env or problems_of(domain, instances)
        counts = train_rules(source, out, episodes, init, hidden, config, timing, seed)
        return report(counts, as_json=as_json)
    if env:
        raise InputError("an environment written in Python needs --method cerrla")
    problems, is_rules = problems_of(domain, instances), init and init.suffix == ".txt"
    start = storage.load(init) if init and not is_rules else None
    if is_rules or (start and start.rule_list):
        raise InputError("a rule list can only seed --method cerrla", Location(init or ""))
    settings = read_settings(config, problems[0], hidden) if config else Settings()
    timed = read_timing(timing or (), problems, hidden) or settings.timing
    settings = settings.model_copy(
        update={"episodes": episodes or settings.episodes, "timing": timed}
    )
    known = read(find_domain(model)).domain() if model else None
    _check_method(method, settings, model, config)
    out.mkdir(parents=True, exist_ok=True)  # so that a bad folder costs no training
    resumable, began = _Resumable(out, hidden, method), time.perf_counter()
    if method == Method.GK:
        run = Generalised(problems, settings, hidden, seed, start, known, resumable, _say)
        trained = run.train()
        if run.model and not known:
            remark = f"Learned by `rrl train --method gk` from {trained.steps:,} transitions."
            write_atomically(out / "learned_model.rddl", domain_text(run.model.domain, remark))
    else:
        trained = resumable(problems, settings, seed=seed, start=start, model=known)
    seconds = time.perf_counter() - began
    storage.save(trained.policy, out)
    curves.write_table(trained.curve, out)
    curves.write_picture(trained.curve, out)
    resumable.forget()
    counts = {"episodes": trained.episodes, "steps": trained.steps, "dead_ends": trained.dead_ends}
    return report(counts | {"seconds": seconds}, as_json=as_json)


def _say(text: str) -> None:
    print(text, file=sys.stderr)


def _check_method(
    method: Method, settings: "Settings", model: Path | None, config: Path | None
) -> None:
    if method == Method.GK:
        return
    if settings.gk != type(settings.gk)():
        raise InputError("the `gk` settings count only with --method gk", Location(config or ""))
    if model and not (settings.td.mbfs or settings.td.dyna):
        raise InputError("--model needs --method gk, or settings with MBFS or Dyna")


class _Resumable:
    """Trains with checkpoints. Under gk it is called for each policy that is trained in a model:
    the real episodes are quick to simulate again.
    """

    def __init__(self, out: Path, hidden: list[str], method: Method) -> None:
        self._unit = "imagined episodes" if method == Method.GK else "episodes"
        self._out, self._hidden, self._checkpoints = out, hidden, list["Checkpoint"]()

    def __call__(
        self, problems: list["Problem"], settings: "Settings", *, seed: int,
        start: "Policy | None", model: "syntax.Domain | None" = None,
    ) -> "Trained":  # fmt: skip
        from rrl_ros.learning import training
        from rrl_ros.learning.checkpoints import Checkpoint
        from rrl_ros.reports import curves

        checkpoint = Checkpoint(self._out, problems, settings, self._hidden, seed, start, model)
        self._checkpoints.append(checkpoint)
        if resume := checkpoint.read():
            _say(f"Resuming after {resume.episodes:,} {self._unit}.")

        def keep(run: training.Trained) -> None:
            if checkpoint.write(run):
                curves.write_table(run.curve, checkpoint.folder)

        try:
            with progress_bar("Training") as progress:
                return training.train(
                    problems, settings, hidden=self._hidden, seed=seed, start=start, model=model,
                    resume=resume, inferred=lambda known: _say(knowledge_text(known)),
                    progress=progress, checkpoint=keep,
                )  # fmt: skip
        except KeyboardInterrupt:
            if checkpoint.folder.is_dir():
                _say(f"Run the same command to resume. Best so far: {checkpoint.folder}")
            raise

    def forget(self) -> None:
        for each in self._checkpoints:
            each.remove()

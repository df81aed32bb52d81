"""What `train` and `evaluate` do for CERRLA, and for an environment written in Python."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rrl_ros.cli.common import knowledge_text, progress_bar
from rrl_ros.errors import InputError, Location

if TYPE_CHECKING:
    from rrl_ros.learning.policy import Policy
    from rrl_ros.learning.rule_lists.rules import Rule
    from rrl_ros.learning.vocabulary import Vocabulary
    from rrl_ros.rddl.problem import Problem

Env = Annotated[
    str | None,
    typer.Option(
        metavar="MODULE:CLASS", help="An environment written in Python, in place of RDDL."
    ),
]
MaybeDomain = Annotated[
    Path | None,
    typer.Argument(help="An RDDL file, or a short name such as recon.", show_default=False),
]
MaybeInstances = Annotated[
    list[Path] | None, typer.Argument(help="Files, or names such as rc3.", show_default=False)
]


def problems_of(domain: Path | None, instances: list[Path] | None) -> list["Problem"]:
    from rrl_ros.rddl.problem import load_problems

    if not domain or not instances:
        raise InputError("give a domain and at least one instance, or --env")
    return load_problems(domain, instances)


def refuse_beside_env(**options: object) -> None:
    for name in (name for name, value in options.items() if value is not None):
        given = "a domain" if name == "domain" else f"--{name.replace('_', '-')}"
        raise InputError(f"{given} is for RDDL, and does not go with --env")


def stands_alone(place: Path) -> bool:
    """Whether it is a rule file with no policy beside it to say what its words mean."""
    return place.is_file() and not place.with_name("policy.json").exists()


def policy_of(rules: Path, vocabulary: "Vocabulary") -> "Policy":
    from rrl_ros.learning.policy import Policy
    from rrl_ros.learning.rule_lists.reading import read_rules

    return Policy.of_rules(vocabulary, read_rules(rules, vocabulary))


def train_rules(
    source: "str | list[Problem]", out: Path, episodes: int | None, init: Path | None,
    hidden: list[str], config: Path | None, timing: list[Path] | None, seed: int,
) -> dict[str, float]:  # fmt: skip
    """`source` is the problems, or the name of an environment."""
    from rrl_ros.cerrla import training
    from rrl_ros.cerrla.arena import Arena
    from rrl_ros.cerrla.environment import load_environment
    from rrl_ros.cerrla.games import Game
    from rrl_ros.cerrla.report import observations_text
    from rrl_ros.cerrla.settings import Settings, read_settings
    from rrl_ros.files import write_atomically
    from rrl_ros.learning import storage
    from rrl_ros.learning.timed.reading import read_timing
    from rrl_ros.reports import curves

    problems = [] if isinstance(source, str) else source
    start = storage.load(init) if init and not (init.is_file() and init.suffix != ".json") else None
    if start and not start.rule_list:
        raise InputError("only a rule list can seed CERRLA", Location(init or ""))
    if start and problems:
        hidden = [*hidden, *start.vocabulary.hidden_in(problems[0].domain)]
    settings = read_settings(config, problems, hidden) if config else Settings()
    timed = read_timing(timing, problems, hidden) if timing else settings.timing
    settings = settings.model_copy(
        update={"episodes": episodes or settings.episodes, "timing": timed}
    )
    arena: Arena
    if isinstance(source, str):
        arena = Game(load_environment(source))
    else:
        arena = training.arena_of(problems, hidden, settings)
        print(knowledge_text(arena.vocabulary), file=sys.stderr)
    seeds = _seeds(init, start, arena.vocabulary)
    out.mkdir(parents=True, exist_ok=True)  # so that a bad folder costs no training
    began = time.perf_counter()
    with progress_bar("Training") as progress:
        trained = training.train(arena, settings, seed=seed, start=seeds, progress=progress)
    seconds = time.perf_counter() - began
    storage.save(trained.policy, out)
    write_atomically(out / "observations.txt", observations_text(trained.observer))
    curves.write_table(trained.curve, out)
    curves.write_picture(trained.curve, out)
    rules = len(trained.rules)
    return {"episodes": arena.episodes, "steps": arena.steps, "rules": rules, "seconds": seconds}


def _seeds(
    init: Path | None, start: "Policy | None", vocabulary: "Vocabulary"
) -> tuple["Rule", ...]:
    """They are read in the words of the new problem, whose goal may be another."""
    from rrl_ros.learning.rule_lists.reading import read_rules
    from rrl_ros.learning.storage import RULES

    if not init:
        return ()
    folder = init.parent if init.is_file() else init
    return read_rules(folder / RULES if start else init, vocabulary).rules


def evaluate_in(name: str, place: Path, episodes: int, seed: int) -> dict[str, float]:
    from rrl_ros.cerrla.board import vocabulary_of
    from rrl_ros.cerrla.environment import load_environment
    from rrl_ros.cerrla.games import evaluate
    from rrl_ros.learning.storage import load

    environment = load_environment(name)
    policy = policy_of(place, vocabulary_of(environment)) if stands_alone(place) else load(place)
    return evaluate(policy, environment, episodes, seed)

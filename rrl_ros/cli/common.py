"""The options and the output that commands share."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from rrl_ros.learning.vocabulary import Vocabulary

Domain = Annotated[
    Path, typer.Argument(help="An RDDL file, or a short name such as recon.", show_default=False)
]
Instances = Annotated[
    list[Path], typer.Argument(help="Files, or names such as rc3.", show_default=False)
]
PolicyFolder = Annotated[Path, typer.Argument(help="A policy's folder.", show_default=False)]
Seed = Annotated[int, typer.Option(min=0, help="Makes everything outside ROS repeat exactly.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Hide = Annotated[
    list[str] | None, typer.Option(help="Non-fluents that the agent may not see, with commas.")
]
TimingFiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--timing", metavar="FILE", help="Durations, deadlines and dynamic objects, as YAML."
    ),
]
EPISODE_LIMIT = 10**8


def hidden_names(hide: list[str] | None) -> list[str]:
    return [name for names in hide or () for name in names.replace(",", " ").split()]


def report(result: Mapping[str, Any], *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(result))
        return
    width = max(map(len, result))
    for key, value in result.items():
        shown = f"{value:.5g}" if isinstance(value, float) else value
        print(f"{key.replace('_', ' '):{width}}  {shown}")


def knowledge_text(vocabulary: "Vocabulary") -> str:
    """As YAML, which can be pasted into the settings and changed there."""
    import yaml

    known = {"knowledge": vocabulary.knowledge.model_dump(mode="json")}
    text = yaml.safe_dump(known, sort_keys=False, width=96, allow_unicode=True).rstrip()
    return f"{text}\n# hidden: {', '.join(vocabulary.hidden)}" if vocabulary.hidden else text


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[..., None]]:
    """Yields a function of the episodes played, their number in all, and any mean return."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TextColumn

    console = Console(stderr=True)
    columns = (
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        TextColumn("{task.fields[note]}"),
    )
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=None, note="")

        def advance(played: int, episodes: int, mean_return: float | None = None) -> None:
            note = "" if mean_return is None else f"return {mean_return:.1f}"
            bar.update(task, completed=played, total=episodes, note=note)

        yield advance


def train_aloud(say: Callable[[str], None], training: Callable[..., None]) -> None:
    say("Learning a policy in RDDL.")
    began = time.monotonic()
    with progress_bar("Training") as progress:
        training(progress)
    say(f"Learned in {time.monotonic() - began:.0f} s.")

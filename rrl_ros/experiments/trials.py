"""One method on one problem with one seed: a few `rrl` commands, and the files that they read.

A trial carries all that it needs, so a worker shares no file with its user.
"""

import csv
import hashlib
import threading
from collections.abc import Callable, Sequence
from contextlib import chdir
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from rrl_ros.errors import InputError
from rrl_ros.files import bundled

POLICY = "policy"
_OF_ONE_TEST = {"stderr", "episodes", "steps", "seconds"}
_ONE_AT_A_TIME = threading.Lock()
"""A command takes over its process's working folder and its output."""

Rrl = Callable[[Sequence[str]], dict[str, Any]]
"""Runs a command, and gives what it prints under --json."""


@dataclass(frozen=True)
class Recipe:
    """What the trials of a method on a problem have in common."""

    files: dict[str, str]
    training: list[str]
    """Empty for a baseline."""
    tests: list[list[str]]
    code: str


@dataclass(frozen=True)
class Result:
    figures: dict[str, float]
    curve: list[tuple[int, int, float]]
    """Episodes, steps, and the mean return of the last few episodes."""


@dataclass(frozen=True)
class Failure:
    cause: str


@cache
def code_digest() -> str:
    """Of all the sources and presets, since any may bear on a result."""
    sources = sorted(Path(__file__).parent.parent.rglob("*.py"))
    files = [*sources, *sorted(bundled("config").rglob("*.yaml"))]
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:16]


def run_trial(rrl: Rrl, recipe: Recipe, seed: int) -> Result | Failure | InputError:
    """Raises only if this worker is unfit for any trial."""
    if recipe.code != code_digest():
        raise RuntimeError("it has another version")
    try:
        with _ONE_AT_A_TIME, TemporaryDirectory(prefix="rrl-trial-") as folder, chdir(folder):
            return _follow(recipe, lambda words: rrl([*words, f"--seed={seed}"]))
    except InputError as error:
        return error
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}")


def _follow(recipe: Recipe, rrl: Rrl) -> Result:
    for name, text in recipe.files.items():
        Path(name).write_text(text, encoding="utf-8")
    trained, curve = {}, []
    if recipe.training:
        trained = {f"training_{key}": value for key, value in rrl(recipe.training).items()}
        with Path(POLICY, "curve.csv").open(encoding="utf-8") as file:
            rows = [row for row in csv.DictReader(file) if row["mean_return"]]
        curve = [(int(e["episodes"]), int(e["steps"]), float(e["mean_return"])) for e in rows]
    tests = [*map(rrl, recipe.tests)]
    measures = (key for key in tests[0] if key not in _OF_ONE_TEST)
    tested = {key: fmean(each.get(key, 0) for each in tests) for key in measures}
    counts = {key: value for key, value in trained.items() if isinstance(value, int | float)}
    return Result(tested | counts, curve)

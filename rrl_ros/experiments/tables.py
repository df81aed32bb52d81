"""What an experiment leaves: tidy tables, a summary and the curves."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from rrl_ros.experiments.design import Trial
from rrl_ros.experiments.trials import Result
from rrl_ros.files import write_atomically
from rrl_ros.reports.bands import Curve, estimate, write_bands
from rrl_ros.reports.spreadsheets import Cell, write_csv

OUTPUTS = ("results.csv", "timings.csv", "curves.csv", "summary.csv", "summary.md", "curves.png")
_TRIAL = ("method", "problem", "seed")

Results = Mapping[Trial, Result]


class Summary(NamedTuple):
    """Of one measure, over the seeds."""

    method: str
    problem: str
    measure: str
    seeds: int
    mean: float
    margin: float | None
    """Half the width of the 95% confidence interval. None with one seed."""


def summarise(results: Results) -> list[Summary]:
    samples = defaultdict[tuple[str, str, str], list[float]](list)
    for (cell, _), result in results.items():
        for measure, value in result.figures.items():
            samples[cell.method, cell.problem, measure].append(value)
    summaries = []
    for names, values in samples.items():
        mean, margin = map(float, estimate(values))
        summaries.append(Summary(*names, len(values), mean, margin if values[1:] else None))
    return [each for each in summaries if not _is_timing(each.measure)]


def summary_table(summaries: list[Summary]) -> str:
    """Mean returns, in Markdown."""
    cells = {
        (each.problem, each.method): f"{each.mean:.2f}"
        + ("" if each.margin is None else f" ± {each.margin:.2f}")
        for each in summaries
        if each.measure == "mean_return"
    }
    problems, methods = ([*dict.fromkeys(names[part] for names in cells)] for part in (0, 1))
    rows = [["mean return", *map(_literal, methods)]]
    rows += [[_literal(p), *(cells.get((p, method), "") for method in methods)] for p in problems]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    lines = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in rows)
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def write_tables(results: Results, out: Path) -> None:
    """All but the timings are the same bytes wherever the trials ran."""
    figures, timings, curves, summary, table, picture = (out / name for name in OUTPUTS)
    measures = [*dict.fromkeys(key for each in results.values() for key in each.figures)]
    write_csv(figures, _by_trial(results, [each for each in measures if not _is_timing(each)]))
    write_csv(timings, _by_trial(results, [*filter(_is_timing, measures)]))
    points = ((*_names(trial), *point) for trial, its in results.items() for point in its.curve)
    write_csv(curves, [(*_TRIAL, "episodes", "steps", "mean_return"), *points])
    write_csv(summary, [Summary._fields, *(summaries := summarise(results))])
    write_atomically(table, summary_table(summaries))
    panels: dict[str, dict[str, list[Curve]]] = {}
    for (cell, _), result in results.items():
        if curve := [(episodes, earned) for episodes, _, earned in result.curve]:
            panels.setdefault(cell.problem, {}).setdefault(cell.method, []).append(curve)
    write_bands(panels, picture)


def _is_timing(measure: str) -> bool:
    return "seconds" in measure


def _names(trial: Trial) -> tuple[str, str, int]:
    return trial.cell.method, trial.cell.problem, trial.seed


def _by_trial(results: Results, measures: list[str]) -> Iterator[tuple[Cell, ...]]:
    yield *_TRIAL, *measures
    for trial, result in results.items():
        yield *_names(trial), *map(result.figures.get, measures)


def _literal(name: str) -> str:
    return re.sub(r"([\\|<>&*`\[\]~$]|\b_|_\b)", r"\\\1", name)

"""The learning curve, as a table and as a picture."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rrl_ros.files import write_atomically
from rrl_ros.learning.training import Point
from rrl_ros.reports.spreadsheets import write_csv


def write_table(curve: Sequence[Point], folder: Path) -> None:
    rows = ([round(value, 4) for value in point] for point in curve)
    write_csv(folder / "curve.csv", [Point._fields, *rows])


def write_picture(curve: Sequence[Point], folder: Path) -> None:
    from matplotlib.figure import Figure

    episodes, _, exploring, validation, _ = np.array(curve).T
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(episodes, exploring, label="training, with exploration")
    if (validated := ~np.isnan(validation)).any():
        axes.plot(episodes[validated], validation[validated], ".-", label="validation, greedy")
    axes.set(xlabel="episodes", ylabel="mean return", xlim=(0, None))
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(picture := io.BytesIO(), format="png", dpi=120)
    write_atomically(folder / "curve.png", picture.getvalue())

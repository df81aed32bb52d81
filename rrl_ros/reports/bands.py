"""Learning curves over several seeds, with their confidence bands."""

import io
import math
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from rrl_ros.files import write_atomically
from rrl_ros.kernels import Floats

Curve = Sequence[tuple[int, float]]
"""Episodes, and the return by then."""
_POINTS, _COLUMNS, _MOST_PANELS, _TITLE_WIDTH = 200, 3, 60, 36


def estimate(samples: ArrayLike) -> tuple[Floats, Floats]:
    """Along the first axis, the mean and half its 95% interval by Student's t; 0 for one sample."""
    count, mean = len(values := np.asarray(samples, float)), values.mean(axis=0)
    if count == 1:
        return mean, np.zeros_like(mean)
    deviation = (values - values[0]).std(axis=0, ddof=1)  # exactly 0 if all are equal
    return mean, stdtrit(count - 1, 0.975) * deviation / math.sqrt(count)


def band(curves: Sequence[Curve]) -> tuple[Floats, Floats, Floats]:
    """Episodes, means and margins. A curve that ends before the others keeps its last value."""
    episodes = np.linspace(max(e[0][0] for e in curves), max(e[-1][0] for e in curves), _POINTS)
    return episodes, *estimate([np.interp(episodes, *np.transpose(each)) for each in curves])


def write_bands(panels: Mapping[str, Mapping[str, Sequence[Curve]]], path: Path) -> None:
    """A panel for each problem, with each method's curves."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    shown = [*panels.items()][:_MOST_PANELS]
    methods = [*dict.fromkeys(method for _, panel in shown for method in panel)]
    columns, rows = min(_COLUMNS, len(shown) or 1), math.ceil(len(shown) / _COLUMNS)
    with rc_context({"text.parse_math": False}):  # a name with two $ in it is no formula
        figure = Figure(figsize=(2.5 + 3.8 * columns, 0.8 + 3.2 * rows), layout="constrained")
        lines = {}
        for place, (problem, panel) in enumerate(shown, 1):
            axes = figure.add_subplot(rows, columns, place)
            for method, curves in panel.items():
                (episodes, mean, margin), number = band(curves), methods.index(method)
                colour, dashes = f"C{number % 10}", ("-", "--", ":")[number // 10 % 3]
                axes.fill_between(episodes, mean - margin, mean + margin, fc=colour, alpha=0.2)
                [lines[method]] = axes.plot(episodes, mean, dashes, c=colour)
            axes.set(title=textwrap.fill(problem, _TITLE_WIDTH), xlabel="episodes", xlim=(0, None))
            axes.grid(alpha=0.3)
        figure.supylabel("return in training, with its 95% interval", size="medium")
        if lines:
            figure.legend(lines.values(), lines, loc="outside right upper", frameon=False)
        figure.savefig(picture := io.BytesIO(), format="png", dpi=120)
    write_atomically(path, picture.getvalue())

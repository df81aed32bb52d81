"""A fleet's schedule, as a picture."""

import io
import math
from collections.abc import Sequence
from pathlib import Path

from rrl_ros.coordination.schedule import Award
from rrl_ros.files import write_atomically

_PHASES = {"fetches": "#9ec5e8", "waits": "#e8e8e8", "hands over": "#1f5c99"}
_MOST_LABELS = 80


def write_gantt(awards: Sequence[Award], robots: Sequence[str], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch

    with rc_context({"text.parse_math": False}):  # a name with two $ in it is no formula
        figure = Figure(figsize=(11, 1.3 + min(0.6 * len(robots), 15)), layout="constrained")
        axes, last = figure.subplots(), max((each.end for each in awards), default=1.0)
        for row, robot in enumerate(robots):
            own = [each for each in awards if each.robot == robot]
            times = [(each.sets_out, each.arrives, each.start, each.end) for each in own]
            for phase, colour in enumerate(_PHASES.values()):
                spans = [(each[phase], each[phase + 1] - each[phase]) for each in times]
                axes.broken_barh(spans, (row - 0.25, 0.5), color=colour)
            for goal, _, sets_out, _, _, end in own if len(awards) <= _MOST_LABELS else ():
                axes.text(sets_out, row, f" {goal.item}\n to {goal.to}", va="center", size=7)
                if goal.closes < math.inf:
                    height = row + 0.3 + 0.05 * ([each.goal for each in own].index(goal) % 3)
                    axes.plot((end, goal.closes), (height, height), "|-", c="#c9553f", lw=0.8, ms=4)
        axes.set(xlabel="seconds", xlim=(0, 1.1 * last), ylim=(len(robots) - 0.4, -0.5))
        axes.set_yticks(range(len(robots)), robots)
        keys = _PHASES | {"time to spare": "#c9553f"}
        handles = [Patch(color=colour, label=name) for name, colour in keys.items()]
        figure.legend(handles=handles, loc="outside upper center", ncols=4, frameon=False)
        figure.savefig(picture := io.BytesIO(), format=path.suffix[1:], dpi=120)
    write_atomically(path, picture.getvalue())

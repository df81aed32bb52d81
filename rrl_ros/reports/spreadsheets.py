"""CSV in which a name stays a name."""

import csv
import io
import math
from collections.abc import Iterable
from pathlib import Path

from rrl_ros.files import write_atomically

Cell = str | float | None
_BEGINS_A_FORMULA = ("=", "+", "-", "@")


def write_csv(path: Path, rows: Iterable[Iterable[Cell]]) -> None:
    csv.writer(table := io.StringIO()).writerows(map(_text, row) for row in rows)
    write_atomically(path, table.getvalue())


def _text(cell: Cell) -> str:
    if isinstance(cell, str):
        return "'" * cell.lstrip().startswith(_BEGINS_A_FORMULA) + cell
    if isinstance(cell, int):
        return str(cell)
    return "" if cell is None or math.isnan(cell) else f"{cell:.12g}"

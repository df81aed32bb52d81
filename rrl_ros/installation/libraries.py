"""Those of requirements.txt, which colcon does not install and a system may have too old."""

from functools import partial
from importlib.metadata import distributions

from packaging.requirements import Requirement

from rrl_ros.files import bundled
from rrl_ros.installation.needs import Need


def libraries() -> list[Need]:
    file = bundled("requirements.txt")
    lines = (line for line in file.read_text().splitlines() if not line.startswith("#"))
    return [
        Need(line, "everything", f"pip install -r {file}", partial(_release, Requirement(line)))
        for line in lines
    ]


def _release(wanted: Requirement) -> str | None:
    first = next(iter(distributions(name=wanted.name)), None)
    return first.version if first and first.version in wanted.specifier else None

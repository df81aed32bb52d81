import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from rrl_ros.cli.common import AsJson
from rrl_ros.errors import InputError, Location
from rrl_ros.files import write_atomically


def markers(
    scenario: Annotated[Path, typer.Argument(help="A scenario file.", show_default=False)],
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write them to this PDF, for printing.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the ArUco markers of a scenario's items and people."""
    from rrl_ros.robot.sensing.printing import pdf
    from rrl_ros.scenario.scenario import read_scenario

    table = read_scenario(scenario).site.markers
    lines = [f"{name}: {marker}" for name, marker in table.items.items()]
    lines += [f"{name}: {worn[0]} to {worn[-1]}" for name, worn in table.people.items()]
    if not lines:
        raise InputError("it has no items and no people to mark", Location(scenario))
    if out:
        if out.suffix.lower() != ".pdf" or not out.parent.is_dir():
            cause = "the markers need a name that ends in .pdf, in a folder that exists"
            raise InputError(cause, Location(out))
        write_atomically(out, pdf(table))
    print(json.dumps(asdict(table)) if as_json else "\n".join(lines))

import json
from pathlib import Path
from typing import Annotated

import typer

from rrl_ros.cli.common import AsJson, Seed
from rrl_ros.errors import InputError
from rrl_ros.files import write_atomically


def generate(
    domain: Annotated[
        str, typer.Argument(help="A bundled domain, or a size such as sr3.", show_default=False)
    ],
    sizes: Annotated[
        list[str] | None, typer.Argument(help="Such as people=12 items=24.", show_default=False)
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A .rddl file, or a folder. By default, standard output.")
    ] = None,
    count: Annotated[int, typer.Option(min=1, max=10_000, help="With seeds counting up.")] = 1,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Write random instances of a bundled domain, of any size."""
    from rrl_ros.domains import generators
    from rrl_ros.rddl.writer import instance_text

    is_folder = out is not None and (out.is_dir() or out.suffix != ".rddl")
    if count > 1 and not is_folder:
        raise InputError("--count needs --out with a folder")
    options = {key: value for key, _, value in (each.partition("=") for each in sizes or ())}
    written = []
    for number in range(seed, seed + count):
        problem = generators.generate(domain, number, options)
        text = instance_text(problem)
        if out is None:
            print(json.dumps({"instance": text}) + "\n" if as_json else text, end="")
            return
        path = out / f"{problem.instance.name}.rddl" if is_folder else out
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, text)
        written.append(str(path))
    print(json.dumps({"files": written}) if as_json else "\n".join(written))

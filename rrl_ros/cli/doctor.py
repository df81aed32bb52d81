import json

import typer

from rrl_ros.cli.common import AsJson


def doctor(as_json: AsJson = False) -> None:
    """Say what this machine lacks, what for, and how to get it."""
    from rrl_ros.installation import needs
    from rrl_ros.installation.interfaces import provide_interfaces
    from rrl_ros.installation.libraries import libraries

    if needs.ROS.find():
        provide_interfaces(build=False)
    is_built = needs.INTERFACES.find()
    building = [] if is_built else [needs.GENERATORS, needs.COMPILER]
    essential = [*libraries(), needs.CACHE]
    optional = [
        needs.ROS, needs.INTERFACES, *building, needs.GAZEBO, needs.DISPLAY, needs.RVIZ, needs.NAV2,
        needs.OR_TOOLS, needs.PDDL, needs.DASK,
    ]  # fmt: skip
    found = {each.name: where for each in essential + optional if (where := each.find())}
    missing = [each for each in essential + optional if each.name not in found]
    if as_json:
        lacks = [{"name": e.name, "for": e.purpose, "remedy": e.remedy} for e in missing]
        print(json.dumps({"found": found, "missing": lacks}))
    else:
        for name, where in found.items():
            print(f"found    {name}: {where}")
        for each in missing:
            print(f"missing  {each.name}, for {each.purpose}\n         {each.remedy}")
    raise typer.Exit(int(any(each in missing for each in essential)))

"""The runs that cannot be made: with these options together, or on this machine."""

import re
from pathlib import Path

from rrl_ros.errors import InputError, Location, did_you_mean
from rrl_ros.installation.interfaces import provide_interfaces
from rrl_ros.installation.needs import DISPLAY, GAZEBO, NAV2, ROS, RVIZ
from rrl_ros.robot_runs.processes import (
    FLEET_LIMIT,
    Localiser,
    Navigation,
    RunOptions,
    Sensors,
    Sim,
)
from rrl_ros.scenario.scenario import Scenario


def check_fleet(file: Path, scenario: Scenario, options: RunOptions) -> None:
    for_one = {
        "--sim none": options.sim == Sim.NONE,
        "--sensors rendered": options.sensors == Sensors.RENDERED,
        "--job": options.job,
        "--localiser outside": options.localiser != Localiser.OWN,
        "--navigation nav2": options.navigation != Navigation.OWN,
        "--namespace": options.namespace,
        "RViz": options.rviz,
    }
    count = len(scenario.truth.robots)
    for option in filter(for_one.get, for_one):
        raise InputError(f"{option} is for one robot, and this has {count}", Location(file))
    if count > FLEET_LIMIT:
        cause = f"a run has at most {FLEET_LIMIT} robots, and this has {count}"
        raise InputError(cause, Location(file))


def check_hosts(file: Path, scenario: Scenario | None, options: RunOptions) -> None:
    robots = [*scenario.truth.robots] if scenario and scenario.is_fleet else []
    if options.only and options.without:
        raise InputError("--only is for a robot's own host, and --without for the fleet's")
    for name in sorted({*options.only, *options.without} - {*robots}):
        cause = f"there is no fleet with a robot called '{name}'{did_you_mean(name, robots)}"
        raise InputError(cause, Location(file))


def check_options(options: RunOptions) -> None:
    if options.sim != Sim.GAZEBO and (options.window or options.video):
        raise InputError("only Gazebo can be shown or filmed")
    if options.sim == Sim.KINEMATIC and options.sensors == Sensors.RENDERED:
        raise InputError("only Gazebo renders sensors")
    if options.sim != Sim.NONE and options.use_sim_time is False:
        raise InputError("a simulator keeps its own time: use_sim_time:=false needs sim:=none")
    if options.sim == Sim.NONE and (options.pace or (options.time_limit and not options.job)):
        raise InputError("with no simulator there is no pace to set, and no referee to keep time")
    if not re.fullmatch(r"/?([A-Za-z_]\w*(/|$))*", options.namespace or "", re.ASCII):
        raise InputError(f"'{options.namespace}' is no ROS namespace: use letters, digits, _ and /")
    if options.video and (options.video.suffix != ".gif" or not options.video.parent.is_dir()):
        raise InputError(
            "a video needs a name that ends in .gif, in a folder that exists",
            Location(options.video),
        )


def check_machine(options: RunOptions) -> None:
    """Whatever can be refused at once comes before the interfaces, which may have to be built."""
    for need, is_needed in (
        (ROS, True),
        (GAZEBO, options.sim == Sim.GAZEBO and not options.only),
        (DISPLAY, options.window),
        (RVIZ, options.rviz),
    ):
        if is_needed:
            need.require()
    provide_interfaces()
    if options.navigation == Navigation.NAV2:
        NAV2.require()

"""What the product needs beside itself. `rrl doctor` lists these, and commands refuse by them."""

import os
import shutil
import sysconfig
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from rrl_ros.errors import InputError
from rrl_ros.files import cache_folder


class Need(NamedTuple):
    name: str
    purpose: str
    remedy: str
    find: Callable[[], str | None]
    """Where it is, or which release."""

    def require(self) -> None:
        if not self.find():
            raise InputError(f"this needs {self.name}: {self.remedy}")


class GazeboRelease(NamedTuple):
    """The names of its Python modules."""

    name: str
    sim: str
    transport: str
    msgs: str
    math: str


GAZEBO_RELEASES = (
    GazeboRelease("Ionic", "gz.sim9", "gz.transport14", "gz.msgs11", "gz.math8"),
    GazeboRelease("Harmonic", "gz.sim8", "gz.transport13", "gz.msgs10", "gz.math7"),
)
"""The newest first, since that is the one whose window `gz sim` opens."""


def gazebo_release() -> GazeboRelease | None:
    releases = GAZEBO_RELEASES if find_spec("gz") else ()
    return next((each for each in releases if all(map(find_spec, each[1:]))), None)


def package_folder(name: str) -> str | None:
    """A folder that only has the name, such as a checkout's rrl_msgs, does not count."""
    spec = find_spec(name)
    return str(Path(spec.origin).parent) if spec and spec.origin else None


def build_path() -> str:
    """pip puts CMake beside this Python, in a virtual environment that may not be activated."""
    return os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])


def _cache() -> str | None:
    folder = cache_folder().absolute()
    nearest = next(filter(os.path.exists, (folder, *folder.parents)))
    is_open = nearest.is_dir() and os.access(nearest, os.W_OK)
    return str(folder) if is_open and shutil.disk_usage(nearest).free else None


def _compiler() -> str | None:
    tools = (os.environ.get("CC", "cc"), os.environ.get("CXX", "c++"), "make")
    found = [shutil.which(each, path=build_path()) for each in tools]
    has_headers = Path(sysconfig.get_path("include"), "Python.h").is_file()
    return found[0] if all(found) and has_headers else None


def _generators() -> str | None:
    is_whole = package_folder("rosidl_generator_py") and shutil.which("cmake", path=build_path())
    return package_folder("colcon_ros") if is_whole else None


def _extra(name: str) -> str:
    return f'use ./run, or pip install ".[{name}]" in the repository'


CACHE = Need(
    "a cache that can be written to",
    "compiled code and the default policy",
    "set RRL_CACHE to a folder of your own, on a disk with room",
    _cache,
)
ROS = Need(
    "ROS 2",
    "run, demo, request and status",
    f"source Jazzy or Kilted, {_extra('ros')}",
    lambda: package_folder("rclpy"),
)
INTERFACES = Need(
    "rrl_msgs",
    ROS.purpose,
    "the first of those builds it, once there is ROS 2",
    lambda: package_folder("rrl_msgs"),
)
GENERATORS = Need(
    "colcon, CMake and ROS's generators",
    "building rrl_msgs",
    f"apt install ros-dev-tools, {_extra('ros')}",
    _generators,
)
COMPILER = Need(
    "a C++ compiler, make and Python's headers",
    "building rrl_msgs",
    "apt install build-essential python3-dev, or use ./run",
    _compiler,
)
GAZEBO = Need(
    "Gazebo's Python bindings",
    "--sim gazebo",
    "use --sim kinematic or ./run, or install them for Harmonic or Ionic (docs/installing.md)",
    lambda: release.name if (release := gazebo_release()) else None,
)
DISPLAY = Need(
    "a display",
    "--gui",
    "run it on a desktop, or film it with --video",
    lambda: os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"),
)
RVIZ = Need(
    "RViz", "use_rviz:=true", "apt install ros-$ROS_DISTRO-rviz2", lambda: shutil.which("rviz2")
)
NAV2 = Need(
    "nav2_msgs",
    "--navigation nav2",
    "apt install ros-$ROS_DISTRO-nav2-msgs, or use ./run",
    lambda: package_folder("nav2_msgs"),
)
OR_TOOLS = Need("OR-Tools", "the planner", _extra("planner"), lambda: package_folder("ortools"))
DASK = Need("Dask", "experiment", _extra("experiments"), lambda: package_folder("distributed"))
PDDL = Need(
    "unified-planning and Aries",
    "--mapping",
    _extra("pddl"),
    lambda: package_folder("unified_planning") and package_folder("up_aries"),
)

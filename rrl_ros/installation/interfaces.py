"""Builds rrl_msgs, and the few standard definitions that ROS's wheels lack, once into the cache.

As a program, it prints the shell commands that put them on the paths.
"""

import fcntl
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rrl_ros.errors import InputError, Location, message_of
from rrl_ros.files import bundled, cache_folder
from rrl_ros.installation.needs import (
    COMPILER,
    GENERATORS,
    INTERFACES,
    ROS,
    build_path,
    package_folder,
)

_DEADLINE = 1800.0
"""Seconds for one build, which takes about a minute."""
_LINES_SHOWN = 20
_TOOLCHAIN = "environment/ros_wheels.cmake"


def provide_interfaces(*, build: bool = True) -> None:
    """For this process and its children. Where rrl_msgs is installed already, nothing is added."""
    ROS.require()
    if INTERFACES.find():
        return
    for name, path in _search_paths(build=build):
        os.environ[name] = os.pathsep.join(filter(None, (path, os.environ.get(name))))
        if name == "PYTHONPATH":
            sys.path.insert(0, path)


def _search_paths(*, build: bool) -> Iterator[tuple[str, str]]:
    stand_ins = sorted(each.parent for each in bundled("interfaces").glob("*/package.xml"))
    for source in (bundled("rrl_msgs"), *stand_ins):
        if package_folder(source.name):
            continue
        folder = cache_folder().absolute() / f"interfaces-{source.name}-{_digest(source)}"
        if build and not _is_built(folder):
            _build_once(source, folder)
        if _is_built(folder):
            prefix = str(folder / "install")
            yield "AMENT_PREFIX_PATH", prefix
            yield "LD_LIBRARY_PATH", f"{prefix}/lib"
            yield "PYTHONPATH", sysconfig.get_path("purelib", "venv", {"base": prefix})


def _digest(source: Path) -> str:
    """Of the definitions, and of the installation of ROS that they are built against."""
    ros = Path(ROS.find() or "", "__init__.py").resolve()
    files = [bundled(_TOOLCHAIN), *sorted(filter(Path.is_file, source.rglob("*")))]
    parts = [str(ros), ros.stat().st_mtime_ns, *((each.name, each.read_bytes()) for each in files)]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _is_built(folder: Path) -> bool:
    return (folder / ".complete").exists()


def _build_once(source: Path, folder: Path) -> None:
    GENERATORS.require()
    COMPILER.require()
    with _turn_at(folder) as lock:
        if _is_built(folder):
            return
        print(f"Building {source.name}, once, in {folder}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(source, folder / "src")
        log = folder.with_suffix(".log")
        if not _colcon(folder, log, lock):
            ending = log.read_text(errors="replace").splitlines()[-_LINES_SHOWN:]
            cause = f"could not build {source.name}. This log ends:"
            raise InputError("\n    ".join([cause, *ending]), Location(log))
        (folder / ".complete").touch()


@contextmanager
def _turn_at(folder: Path) -> Iterator[int]:
    folder.parent.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + _DEADLINE
    with folder.with_suffix(".lock").open("w") as lock:
        while time.monotonic() < deadline:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.2)
            else:
                yield lock.fileno()
                return
    raise InputError("another process is taking too long to build this", Location(folder))


def _colcon(folder: Path, log: Path, lock: int) -> bool:
    """It holds the lock too, so that no other build begins beside it if this process is killed."""
    prefixes = filter(None, (os.environ.get("AMENT_PREFIX_PATH"), sys.prefix))
    command = [
        *(sys.executable, "-m", "colcon", "build", "--merge-install", "--cmake-args"),
        *("-DBUILD_TESTING=OFF", f"-DPython3_EXECUTABLE={sys.executable}"),
        f"-DCMAKE_TOOLCHAIN_FILE={bundled(_TOOLCHAIN)}",
    ]
    settings = os.environ | {"PATH": build_path(), "AMENT_PREFIX_PATH": os.pathsep.join(prefixes)}
    with log.open("wb") as output, suppress(subprocess.TimeoutExpired):
        return not subprocess.call(
            command, cwd=folder, env=settings, stdin=subprocess.DEVNULL, stdout=output,
            stderr=output, pass_fds=[lock], timeout=_DEADLINE,
        )  # fmt: skip
    return False


def _print_exports() -> None:
    ROS.require()
    for name, path in _search_paths(build=True):
        print(f'export {name}={shlex.quote(path)}"${{{name}:+:${name}}}"')


if __name__ == "__main__":
    try:
        _print_exports()
    except (InputError, OSError) as error:
        print(message_of(error), file=sys.stderr)
        sys.exit(2)

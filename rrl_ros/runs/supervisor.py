"""Starts a run's processes without ROS's launch system, watches them, and stops them all."""

import ctypes
import os
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from rrl_ros.runs.processes import RESPAWN_LIMIT, Process

_GRACE = 5.0
_GRACE_FOR_FILMS = 120.0
_PR_SET_PDEATHSIG = 1
_LIBC = ctypes.CDLL(None)


class RunError(Exception):
    """A process died that the run cannot do without."""


class Supervisor:
    """A context: leaving it stops every process."""

    def __init__(
        self, processes: Sequence[Process], environment: Mapping[str, str], logs: Path,
        say: Callable[[str], None], *, filming: bool = False,
    ) -> None:  # fmt: skip
        self._processes, self._logs, self._say = {each.name: each for each in processes}, logs, say
        # One thread each for BLAS: the processes already outnumber most machines' cores.
        self._environment = {
            "OPENBLAS_NUM_THREADS": "1",
            **environment,
            "ROS_LOG_DIR": str(logs / "ros"),
        }
        self._grace = _GRACE_FOR_FILMS if filming else _GRACE
        self._respawns: Counter[str] = Counter()
        self._unfinished_line = b""
        self.running: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "Supervisor":
        self._logs.mkdir(exist_ok=True)
        try:
            for process in self._processes.values():
                self._log(process.name).unlink(missing_ok=True)
                self._start(process)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._signal(signal.SIGINT)
            deadline = time.monotonic() + self._grace
            for child in self.running.values():
                with suppress(subprocess.TimeoutExpired):
                    child.wait(max(0.0, deadline - time.monotonic()))
        finally:
            self._signal(signal.SIGKILL)
            for child in self.running.values():
                with child:  # closes its pipe, and reaps it
                    pass

    def _signal(self, number: signal.Signals) -> None:
        for child in self.running.values():
            if child.poll() is None:
                os.killpg(child.pid, number)

    def _log(self, name: str) -> Path:
        return self._logs / f"{name}.log"

    def _start(self, process: Process) -> None:
        with self._log(process.name).open("ab") as log:
            self.running[process.name] = child = subprocess.Popen(
                process.command,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE if process.narrates else log,
                stderr=log,
                start_new_session=True,
                # Even `kill -9` of this process leaves none behind.
                preexec_fn=lambda: _LIBC.prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL)),
            )
        if child.stdout:
            os.set_blocking(child.stdout.fileno(), False)

    def wait(self, result: Path) -> None:
        """Until `result` has been written. The referee's time limit is this wait's deadline."""
        while not result.exists():
            time.sleep(0.05)
            self.check(result.exists)

    def check(self, is_over: Callable[[], bool] = lambda: False) -> None:
        for name, child in list(self.running.items()):
            status = child.poll()
            if child.stdout:
                text = self._unfinished_line + (child.stdout.read() or b"")
                *lines, self._unfinished_line = text.split(b"\n")
                for line in lines:
                    self._say(line.decode(errors="replace"))
            if status is not None and not is_over():
                self._on_death(self._processes[name], status)

    def _on_death(self, process: Process, status: int) -> None:
        death = f"{process.name} exited with status {status}"
        if status < 0:
            death = f"{process.name} was killed by {signal.Signals(-status).name}"
        self._respawns[process.name] += 1
        if process.fatal or self._respawns[process.name] > RESPAWN_LIMIT:
            death += "" if process.fatal else f" after {RESPAWN_LIMIT} restarts"
            last_words = self._log(process.name).read_text(errors="replace").strip().split("\n")[-1]
            raise RunError(f"{death}: {last_words}" if status > 0 and last_words else death)
        self._say(f"{death}; starting it again")
        with self.running[process.name]:
            self._start(process)

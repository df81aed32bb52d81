"""Starts a run's processes without ROS's launch system, watches them, and stops them all."""

import ctypes
import os
import shutil
import signal
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from rrl_ros.reports.journal import UNTIMED, Finished, Mishap, note
from rrl_ros.robot_runs.logs import Log, trim_ros_logs
from rrl_ros.robot_runs.processes import FILM_FAULT, RESPAWN_LIMIT, Process
from rrl_ros.scenario.faults import ANNOUNCEMENT

RESPAWN_WINDOW = 600.0
"""Only the restarts within this many seconds count towards RESPAWN_LIMIT."""
_TIDY_EVERY = 60.0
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
        self._processes = {each.name: each for each in processes}
        self._folder, self._say = logs, say
        self._logs: dict[str, Log] = {}
        self._tidied_at = time.monotonic()
        # One thread each for BLAS: the processes already outnumber most machines' cores.
        self._environment = {
            "OPENBLAS_NUM_THREADS": "1",
            **environment,
            "ROS_LOG_DIR": str(logs / "ros"),
        }
        self._grace = _GRACE_FOR_FILMS if filming else _GRACE
        self._deaths: defaultdict[str, list[float]] = defaultdict(list)
        self._unfinished_lines: defaultdict[str, bytes] = defaultdict(bytes)
        self.running: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "Supervisor":
        self._folder.mkdir(exist_ok=True)
        try:
            for process in self._processes.values():
                self._logs[process.name] = Log(self._folder / f"{process.name}.log")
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

    def _start(self, process: Process) -> None:
        with self._logs[process.name].path.open("ab") as log:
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

    def wait(self, result: Path, meanwhile: Callable[[], None] = lambda: None) -> None:
        """Until `result` has been written, which the referee does by its time limit.

        A robot that stays on duty has no result, so only an interrupt or a RunError ends this.
        """
        while not result.exists():
            time.sleep(0.05)
            self.check(result.exists)
            meanwhile()

    def check(self, is_over: Callable[[], bool] = lambda: False) -> None:
        for name, child in list(self.running.items()):
            if name not in self.running:  # its robot has just been killed
                continue
            status = child.poll()
            if child.stdout:
                text = self._unfinished_lines[name] + (child.stdout.read() or b"")
                *lines, self._unfinished_lines[name] = text.split(b"\n")
                for line in lines:
                    self._say(line.decode(errors="replace"))
            for entry in self._logs[name].news():
                self._on_log(self._processes[name], entry)
            if status is not None and not is_over():
                self._on_death(self._processes[name], status)
        if time.monotonic() - self._tidied_at > _TIDY_EVERY:
            self._tidied_at = time.monotonic()
            trim_ros_logs(self._folder / "ros")

    def fault_in_film(self) -> str:
        """Once all have stopped, for only then is the film written."""
        log = self._logs["gazebo_simulator"].path.read_text(errors="replace")
        _, is_logged, rest = log.rpartition(FILM_FAULT)
        return rest.partition("\n")[0] if is_logged else "the run ended before a film was made"

    def _on_log(self, process: Process, line: str) -> None:
        """The simulator announces each fault, and leaves it to us to kill a node."""
        when, is_fault, fault = line.partition(ANNOUNCEMENT)
        if is_fault and process.name.endswith("_simulator"):
            self._say(line)
            note(Mishap(float(when), fault, "a fault in the scenario", is_staged=True))
            if fault.startswith("kill "):
                self._kill(fault.removeprefix("kill "))
            elif fault.startswith("end of kill "):
                self._revive(fault.removeprefix("end of kill "))

    def _kill(self, victim: str) -> None:
        """A node is restarted. A robot's nodes stay down."""
        for name, child in list(self.running.items()):
            if self._processes[name].robot == victim:
                note(Finished(UNTIMED, victim, "its nodes were killed"))
                with self.running.pop(name):
                    child.kill()
            elif name.rpartition(".")[2] == victim:
                child.kill()

    def _revive(self, robot: str) -> None:
        for name, process in self._processes.items():
            if process.robot == robot and name not in self.running:
                self._start(process)

    def _on_death(self, process: Process, status: int) -> None:
        death = f"{process.name} exited with status {status}"
        if status < 0:
            death = f"{process.name} was killed by {signal.Signals(-status).name}"
        if not shutil.disk_usage(self._folder).free:  # and so its log cannot say
            raise RunError(f"{death}: the disk that holds {self._folder.parent} is full")
        now, deaths = time.monotonic(), self._deaths[process.name]
        deaths[:] = [*(each for each in deaths if now - each < RESPAWN_WINDOW), now]
        if process.fatal or len(deaths) > RESPAWN_LIMIT:
            death += "" if process.fatal else f" after {RESPAWN_LIMIT} restarts"
            last_words = self._logs[process.name].last_words()
            raise RunError(f"{death}: {last_words}" if status > 0 and last_words else death)
        self._say(f"{death}; starting it again")
        note(Mishap(UNTIMED, f"{process.name} was restarted", death))
        with self.running[process.name]:
            self._start(process)

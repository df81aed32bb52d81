"""Runs trials on Dask, which gives those of a lost worker to another."""

import logging
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import islice
from tempfile import TemporaryDirectory

import dask
from dask.system import CPU_COUNT
from distributed import Client, Future, KilledWorker, LocalCluster
from distributed.utils import silence_logging_cmgr

from rrl_ros.errors import InputError
from rrl_ros.experiments.design import Trial
from rrl_ros.experiments.trials import Failure, Result, Rrl, run_trial

_ANSWER_DEADLINE = 15.0
_POLL, _ROLL_CALL = 0.05, 1.0
_QUEUED = 200
"""Beyond one for each thread. The others wait here, since each carries its files."""
_NO_WEB_PAGES = {f"distributed.{each}.http.routes": () for each in ("scheduler", "worker")}
_ANY_LOOPBACK_PORT = "127.0.0.1:0"


class ClusterError(Exception):
    """It cannot go on, through no fault of a trial."""


@contextmanager
def local_client(workers: int | None, trials: int) -> Iterator[Client]:
    with (
        TemporaryDirectory(prefix="rrl-dask-") as scratch,
        dask.config.set({**_NO_WEB_PAGES, "temporary-directory": scratch}),
        LocalCluster(
            n_workers=min(workers or CPU_COUNT, trials),
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            # Dask listens for HTTP even with no dashboard.
            scheduler_kwargs={"dashboard_address": _ANY_LOOPBACK_PORT},
            worker_dashboard_address=None,
            memory_limit=None,  # or a worker would pause, with nothing that it could spill
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@contextmanager
def remote_client(address: str) -> Iterator[Client]:
    with silence_logging_cmgr(logging.CRITICAL), ExitStack() as stack:
        try:
            client = stack.enter_context(Client(address, timeout=_ANSWER_DEADLINE))
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
        yield client


def run_trials(
    client: Client, rrl: Rrl, trials: Sequence[Trial], patience: float, say: Callable[[str], None]
) -> Iterator[tuple[Trial, Result | Failure]]:
    """As they end. It gives up after `patience` seconds with no worker."""
    # Seed by seed, so that a mistake in any method shows early.
    waiting = enumerate(sorted(trials, key=lambda trial: trial.seed))
    running, roll = dict[Future, Trial](), _Roll(client, patience, say)
    while True:
        roll.call()
        for place, trial in islice(waiting, max(0, roll.threads + _QUEUED - len(running))):
            running[_submit(client, rrl, trial, -place)] = trial
        if not running:
            return
        for future in [each for each in running if each.done()]:
            with suppress(TimeoutError):  # its worker is lost, and the result is made again
                outcome, trial = _outcome(future), running.pop(future)
                if isinstance(outcome, InputError):
                    raise trial.cell.at_home(outcome)
                yield trial, outcome
        time.sleep(_POLL)


def _submit(client: Client, rrl: Rrl, trial: Trial, priority: int) -> Future:
    """Sealed, so that the scheduler needs no rrl_ros, and a worker without it does not crash."""

    def rrl_trial(sealed: bytes) -> object:  # a local function travels by value
        return pickle.loads(sealed)()

    sealed = pickle.dumps(partial(run_trial, rrl, trial.cell.recipe, trial.seed))
    return client.submit(rrl_trial, sealed, pure=False, priority=priority)


def _outcome(future: Future) -> Result | Failure | InputError:
    if future.cancelled():
        raise ClusterError("the scheduler has gone")
    if future.status != "error":
        return future.result(_ANSWER_DEADLINE)
    if isinstance(error := future.exception(_ANSWER_DEADLINE), KilledWorker):
        return Failure(f"{error.allowed_failures + 1} workers died while they had it")
    raise ClusterError(f"a worker cannot run a trial ({error}): install this rrl_ros there")


class _Roll:
    """Keeps count of the workers."""

    def __init__(self, client: Client, patience: float, say: Callable[[str], None]) -> None:
        self._client, self._patience, self._say = client, patience, say
        self._workers: set[str] | None = None
        self._called_at, self._staffed_at, self.threads = 0.0, time.monotonic(), 0

    def call(self) -> None:
        if (now := time.monotonic()) - self._called_at < _ROLL_CALL:
            return
        client, self._called_at = self._client, now
        try:
            threads = client.sync(client.scheduler.ncores, callback_timeout=_ANSWER_DEADLINE)
        except (OSError, AttributeError):  # the client drops a scheduler that it has lost
            raise ClusterError("the scheduler has gone") from None
        workers, self.threads = {*threads}, sum(threads.values())
        for lost in sorted((self._workers or set()) - workers):
            self._say(f"Lost the worker at {lost}. Its trials go to another.")
        if workers and self._workers == set():
            self._say("A worker has joined.")
        if workers:
            self._staffed_at = now
        elif now - self._staffed_at > self._patience:
            raise ClusterError(f"the cluster has had no worker for {self._patience:g} s")
        elif workers != self._workers:
            self._say(f"Waiting up to {self._patience:g} s for a worker.")
        self._workers = workers

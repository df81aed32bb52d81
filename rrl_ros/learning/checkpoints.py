"""Keeps an unfinished run on disk, so that the same command goes on where it stopped."""

import hashlib
import io
import shutil
import time
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rrl_ros.errors import InputError, Location
from rrl_ros.files import write_atomically
from rrl_ros.kernels import source_digest
from rrl_ros.learning.manifest import Manifest
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.settings import Settings
from rrl_ros.learning.storage import from_files, save, to_files
from rrl_ros.learning.training import Point, Trained
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Domain

_SECONDS_BETWEEN = 2.0
_LARGEST_SHARE = 0.05
"""Of the time, to spend on writing."""


class Checkpoint:
    """A folder named by all that decides the run. It is a policy too: the best so far."""

    def __init__(
        self, out: Path, problems: list[Problem], settings: Settings, hidden: Collection[str],
        seed: int, start: Policy | None, model: Domain | None = None,
    ) -> None:  # fmt: skip
        inputs = [
            *_essence(problems), settings, sorted(set(hidden)), seed, start and to_files(start)[0],
            model and [*_rules_of(model)], source_digest("rrl_ros.learning.training"),
        ]  # fmt: skip
        self.folder = out / f"checkpoint-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]}"
        self._file, self._due = self.folder / "run.npz", 0.0

    def write(self, run: Trained) -> bool:
        """Says whether it did: not if the last was only a moment ago."""
        if (began := time.monotonic()) < self._due or not run.latest:
            return False
        arrays: dict[str, Any] = {f"memory {name}": each for name, each in run.memory.items()}
        for name, policy in (("best", run.policy), ("latest", run.latest)):
            manifest, weights = to_files(policy)
            arrays[name] = np.frombuffer(manifest.model_dump_json().encode(), np.uint8)
            arrays[f"{name} weights"] = np.frombuffer(weights, np.uint8)
        arrays |= {"score": np.array(run.score), "curve": np.array(run.curve)}
        np.savez_compressed(content := io.BytesIO(), **arrays)
        self.folder.mkdir(exist_ok=True)
        write_atomically(self._file, content.getvalue())
        save(run.policy, self.folder)
        self._due = began + max(_SECONDS_BETWEEN, (time.monotonic() - began) / _LARGEST_SHARE)
        return True

    def read(self) -> Trained | None:
        if not self._file.exists():
            return None
        try:
            with np.load(self._file, allow_pickle=False) as saved:
                best, latest = (
                    from_files(
                        Manifest.model_validate_json(saved[name].tobytes()),
                        saved[f"{name} weights"].tobytes(),
                        self._file,
                    )
                    for name in ("best", "latest")
                )
                rows = saved["curve"].tolist()
                curve = [Point(int(a), int(b), c, d, int(e)) for a, b, c, d, e in rows]
                memory = {name[7:]: saved[name] for name in saved if name.startswith("memory ")}
                return Trained(best, float(saved["score"]), curve, latest, memory)
        except Exception:  # zipfile, zlib and NumPy raise a dozen kinds between them
            cause = "the checkpoint is damaged; delete its folder to start again"
            raise InputError(cause, Location(self._file)) from None

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _rules_of(domain: Domain) -> Iterator[object]:
    yield domain.types, domain.cpfs, domain.reward, domain.constraints, domain.termination
    yield [replace(each, at=None) for each in domain.fluents.values()]


def _essence(problems: list[Problem]) -> Iterator[object]:
    """What the files say, but not where they are."""
    yield from _rules_of(problems[0].domain)
    for instance in (each.instance for each in problems):
        yield instance.objects, instance.horizon, instance.concurrency
        yield [replace(each, at=None) for each in (*instance.non_fluents, *instance.initial_state)]

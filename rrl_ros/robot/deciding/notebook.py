"""The folder in which a robot keeps what it learns on duty."""

import hashlib
import json
import os
from collections.abc import Collection
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from rrl_ros.errors import InputError, Location
from rrl_ros.files import MEGABYTE, read_text, write_atomically
from rrl_ros.learning import storage
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.timed.durations import Durations
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Ground
from rrl_ros.rddl.writer import identifiers, instance_text

LOG_LIMIT = 32 * MEGABYTE
"""Then the log replaces the one before it, and a new one begins."""


class _Learned(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    format: Literal["rrl_ros durations"] = "rrl_ros durations"
    version: Literal[1] = 1
    durations: Durations


class Notebook:
    """The policy that it started from is never written to. What is learned from it lies in a
    folder named after it, so that one notebook serves any policy.
    """

    def __init__(self, folder: Path, basis: Policy) -> None:
        name = f"policy-{storage.digest(storage.to_files(basis)[1])}"
        self._folder, self._policy_folder, self._basis = folder, folder / name, basis
        self._durations, self._log = folder / "durations.json", folder / "steps.jsonl"
        self._problem: Problem | None = None

    def policy(self) -> Policy:
        is_saved = (self._policy_folder / "policy.json").exists()
        return storage.load(self._policy_folder) if is_saved else self._basis

    def durations(self) -> Durations:
        if not self._durations.exists():
            return Durations()
        try:
            text = read_text(self._durations, storage.FILE_LIMIT)
            return _Learned.model_validate_json(text).durations
        except ValidationError as error:
            cause = f"this is damaged ({error.errors()[0]['msg']}); delete it to learn them afresh"
            raise InputError(cause, Location(self._durations)) from None

    def save(self, policy: Policy, durations: Durations) -> None:
        storage.save(policy, self._policy_folder)
        write_atomically(self._durations, _Learned(durations=durations).model_dump_json() + "\n")

    def log(
        self, problem: Problem, before: Collection[Ground], action: Ground,
        after: Collection[Ground], reward: float,
    ) -> None:  # fmt: skip
        """As `rrl learn-model --log` reads it, with the instance beside it."""
        if problem is not self._problem:
            self._introduce(problem)

        def key(fact: Ground) -> str:
            types = problem.domain.fluents[fact.name].parameters
            names = (self._names[each] for each in zip(types, fact.objects, strict=True))
            return Ground(fact.name, tuple(name.lstrip("@") for name in names)).key

        entry = {
            "instance": self._instance, "state": sorted(map(key, before)), "action": key(action),
            "reward": reward, "next_state": sorted(map(key, after)),
        }  # fmt: skip
        self._append(json.dumps(entry) + "\n")

    def _introduce(self, problem: Problem) -> None:
        text = instance_text(problem)
        self._instance = f"instance-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
        self._folder.mkdir(parents=True, exist_ok=True)
        write_atomically(self._folder / f"{self._instance}.rddl", text)
        if self._log.exists():  # a crash may have left half a line
            os.truncate(self._log, self._log.read_bytes().rfind(b"\n") + 1)
        self._problem, self._names = problem, identifiers(problem)

    def _append(self, line: str) -> None:
        problem, self._problem = self._problem, None  # if this fails, the next one mends the log
        with self._log.open("a", encoding="utf-8") as log:
            log.write(line)
            is_full = log.tell() > LOG_LIMIT
        if is_full:
            self._log.replace(self._log.with_suffix(".old.jsonl"))
        self._problem = problem

"""The policy that a job uses when it is given none: trained once, then kept in the cache."""

import hashlib
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from rrl_ros.errors import InputError, Location
from rrl_ros.files import cache_folder
from rrl_ros.kernels import source_digest
from rrl_ros.learning.storage import save
from rrl_ros.learning.training import Progress, train
from rrl_ros.robot_jobs.job import Job
from rrl_ros.robot_jobs.problems import dealt_anew


def _meaning(part: Any) -> Any:
    """Without the places in files, so that a job can be moved and commented."""
    if is_dataclass(part):
        return [_meaning(getattr(part, each.name)) for each in fields(part) if each.compare]
    if isinstance(part, dict | list | tuple):
        return [*map(_meaning, part.items() if isinstance(part, dict) else part)]
    return part


def policy_folder(job: Job) -> Path:
    """Named by all that the policy depends on, which topics and servers are not among."""
    sources = [source_digest(train.__module__), source_digest(dealt_anew.__module__)]
    lesson = [sources, _meaning(job.examples), sorted(job.spec.hide), job.settings]
    return cache_folder() / "policies" / hashlib.sha256(repr(lesson).encode()).hexdigest()[:16]


def train_for(job: Job, progress: Progress = lambda played, episodes, mean_return: None) -> None:
    listed = {each.fluent for example in job.examples for each in example.instance.non_fluents}
    tables = [name for name in job.spec.hide if job.problem.domain.fluents[name].parameters]
    if tables and listed.isdisjoint(tables):
        cause = f"to learn from, it needs training.instances that give '{tables[0]}' some values"
        raise InputError(cause, Location(job.file))
    problems = dealt_anew(job.examples, job.spec.hide)
    trained = train(problems, job.settings, hidden=job.spec.hide, progress=progress)
    save(trained.policy, policy_folder(job))

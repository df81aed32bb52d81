"""Reads a job file, and checks it against its domain and the ROS types that it names."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rrl_ros.documents import Document, has_any_key
from rrl_ros.errors import InputError
from rrl_ros.installation.interfaces import provide_interfaces
from rrl_ros.learning.settings import Settings, read_settings
from rrl_ros.rddl.catalog import find_domain, find_instance
from rrl_ros.rddl.compiler import check_hidden
from rrl_ros.rddl.parser import read
from rrl_ros.rddl.problem import Problem, load_problem
from rrl_ros.rddl.syntax import Kind
from rrl_ros.robot_jobs.job import Job
from rrl_ros.robot_jobs.problems import with_note, without
from rrl_ros.robot_jobs.schema import JobFile
from rrl_ros.robot_jobs.wiring import Wiring, blaming


def is_job(path: Path) -> bool:
    """As opposed to a scenario."""
    return has_any_key(path, "domain", "instance", "actions")


def read_job(path: Path) -> Job:
    document = Document(path)
    spec = document.read(JobFile)
    problem = _problem(document, spec, spec.instance, "instance")
    _check_supported(problem, document)
    examples = [
        _problem(document, spec, name, "training", "instances", number)
        for number, name in enumerate(spec.training.instances)
    ]
    settings = Settings()
    with blaming(document, "hide"):
        check_hidden(problem.domain, spec.hide)
    if spec.training.config:
        with _opening(document, "training", "config"):
            settings = read_settings(_beside(path, spec.training.config), problem, spec.hide)
    provide_interfaces()
    wiring = Wiring(document, spec, problem)
    return Job(
        path,
        spec,
        without(problem, spec.hide),
        examples or [problem],
        settings,
        wiring.feeds,
        wiring.opposites,
        wiring.orders,
        {name: _command(document, name, words) for name, words in spec.nodes.items()},
    )


def _beside(job: Path, name: str) -> Path:
    """A file relative to the job's, or else a bare name for a catalogue to find."""
    path = job.absolute().parent / name
    return path if path.is_file() or Path(name).suffix or "/" in name else Path(name)


@contextmanager
def _opening(document: Document, *keys: str | int) -> Iterator[None]:
    """A fault within another file is that file's. Its absence is the job's."""
    try:
        yield
    except InputError as error:
        if error.at and error.at.line:
            raise
        raise InputError(str(error), document.at(*keys)) from None


def _problem(document: Document, spec: JobFile, name: str, *keys: str | int) -> Problem:
    with _opening(document, "domain"):
        domain = find_domain(_beside(document.path, spec.domain))
        read(domain)
    with _opening(document, *keys):
        problem = load_problem(domain, find_instance(domain, _beside(document.path, name)))
    for head, condition in spec.notes.items():
        with blaming(document, "notes", head):
            problem = with_note(problem, head, condition)
    return problem


def _check_supported(problem: Problem, document: Document) -> None:
    for fluent in problem.domain.of_kind(Kind.STATE, Kind.ACTION):
        if fluent.range != "bool" or (fluent.kind == Kind.ACTION and fluent.default):
            cause = "a job's state fluents must be bool, and its actions bool and false by default"
            raise InputError(f"{cause}; '{fluent.name}' is not", fluent.at)
    if problem.instance.concurrency != 1:
        cause = "a robot takes one action at a time: give the instance max-nondef-actions = 1"
        raise InputError(cause, document.at("instance"))


def _command(document: Document, name: str, words: tuple[str, ...]) -> list[str]:
    program, *arguments = words or [""]
    file = document.path.absolute().parent / program
    if file.suffix == ".py" and file.is_file():
        return [sys.executable, str(file), *arguments]
    if found := shutil.which(file) or shutil.which(program):
        return [found, *arguments]
    hint = "; list a program and its arguments in [brackets]" * (" " in program)
    raise InputError(f"there is no program '{program}'{hint}", document.at("nodes", name))

"""Finds the files that a short name stands for: in rddl/, or in the rddlrepository package."""

from collections.abc import Iterable
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

from rrl_ros.errors import InputError, Location, did_you_mean
from rrl_ros.files import bundled

Name = str | PathLike[str]


def _repository() -> Any:
    from rddlrepository.core.manager import RDDLRepoManager

    return RDDLRepoManager()


def _is_name(path: Path) -> bool:
    """A file of that name wins."""
    return len(path.parts) == 1 and not path.suffix and not path.is_file()


def find_domain(domain: Name) -> Path:
    path = Path(domain)
    if not _is_name(path):
        return path
    ours = {each.parent.name: each for each in bundled("rddl").glob("*/domain.rddl")}
    if path.name in ours:
        return ours[path.name]
    theirs = _repository().list_problems() if find_spec("rddlrepository") else []
    if path.name in theirs:
        return Path(_repository().get_problem(path.name).get_domain())
    hint = did_you_mean(path.name, [*ours, *theirs])
    advice = "" if theirs else "; the competitions' domains need `pip install rddlrepository`"
    raise InputError(
        f"there is no such file, and no domain of that name{hint or advice}", Location(path)
    )


def find_instance(domain_file: Path, instance: Name) -> Path:
    """A name is that of a file beside the domain: `sr3` for sr3.rddl, `5` for instance5.rddl."""
    path = Path(instance)
    if not _is_name(path):
        return path
    beside = {each.stem: each for each in domain_file.parent.glob("*.rddl") if each != domain_file}
    if found := beside.get(path.name) or beside.get(f"instance{path.name}"):
        return found
    names = sorted(
        (name.removeprefix("instance") for name in beside), key=lambda name: (len(name), name)
    )
    known = f"; the domain has {', '.join(names[:30])}" if names else ""
    raise InputError(f"there is no such file, and no instance of that name{known}", Location(path))


def find_files(domain: Name, instances: Iterable[Name]) -> tuple[Path, list[Path]]:
    domain_file = find_domain(domain)
    return domain_file, [find_instance(domain_file, each) for each in instances]

"""Finds and checks the files of a problem, and copies them for the journey to a worker."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rrl_ros.documents import Document
from rrl_ros.errors import InputError, Location, did_you_mean
from rrl_ros.experiments.schema import Case
from rrl_ros.files import MEGABYTE, beside, read_text
from rrl_ros.learning.timed.reading import find_timing, read_timing
from rrl_ros.rddl.catalog import find_domain, find_instance
from rrl_ros.rddl.parser import FILE_LIMIT
from rrl_ros.rddl.problem import Problem, load_problems

_LUGGAGE_LIMIT = 32 * MEGABYTE
"""For the files of one problem, which travel with each of its trials."""


@dataclass
class Luggage:
    """Copies of files, under names that do not depend on the user's."""

    texts: dict[str, str] = field(default_factory=dict)
    names: dict[Path, str] = field(default_factory=dict)

    def pack(self, path: Path) -> str:
        name = self.names.setdefault(path, f"file-{len(self.names)}.txt")
        self.texts[name] = read_text(path, FILE_LIMIT)
        if sum(map(len, self.texts.values())) > _LUGGAGE_LIMIT:
            raise InputError(f"its files exceed the limit of {_LUGGAGE_LIMIT // MEGABYTE} MB")
        return name


class Packed(NamedTuple):
    """A problem, as arguments."""

    luggage: Luggage
    domain: str
    train: list[str]
    test: list[str]
    training_options: list[str]
    test_options: list[str]


@contextmanager
def blaming(at: Location) -> Iterator[None]:
    """For an error that has no line of its own."""
    try:
        yield
    except InputError as error:
        raise (error if error.at and error.at.line else InputError(str(error), at)) from None


def file_or_name(document: Document, name: str) -> Path:
    """A path counts from the experiment file. A bare word that is no file there is a short name."""
    path = beside(document.path, name)
    return Path(name) if name == path.stem and "*" not in name and not path.is_file() else path


def _instances(name: Path, domain: Path) -> list[Path]:
    if "*" not in name.name:
        return [find_instance(domain, name)]
    matches = (each for each in name.parent.glob("*") if each.match(name.name) and each != domain)
    if found := sorted(matches):
        return found
    raise InputError(f"no file matches {name}")


def pack(problem: Case, name: str, document: Document) -> Packed:
    luggage, loaded = Luggage(), dict[str, list[Problem]]()
    hidden = [each for names in problem.hide for each in names.replace(",", " ").split()]

    def instances(key: str) -> list[str]:
        found: list[Path] = []
        with blaming(document.at("problems", name, key)):
            for each in getattr(problem, key) or problem.train:
                found += _instances(file_or_name(document, each), domain)
            copies = [*map(luggage.pack, found)]
            loaded[key] = load_problems(domain, found)
        return copies

    def timing(key: str, on: str) -> list[str]:
        with blaming(document.at("problems", name, key)):
            names = getattr(problem, key) or problem.timing
            files = [find_timing(file_or_name(document, each), domain) for each in names]
            read_timing(files, loaded[on], hidden)
            return [f"--timing={luggage.pack(each)}" for each in files]

    with blaming(document.at("problems", name, "domain")):
        copy = luggage.pack(domain := find_domain(file_or_name(document, problem.domain)))
    train, test = instances("train"), instances("test")
    for each in sorted({*hidden} - (fluents := loaded["train"][0].domain.fluents).keys()):
        cause = f"there is no non-fluent called '{each}'{did_you_mean(each, fluents)}"
        raise InputError(cause, document.at("problems", name, "hide"))
    options = [*timing("timing", "train"), *(f"--hide={each}" for each in hidden)]
    return Packed(luggage, copy, train, test, options, timing("test_timing", "test"))

"""Reads an experiment file, checks it, and lists its trials."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import yaml

from rrl_ros.documents import Document
from rrl_ros.errors import InputError, Location, did_you_mean
from rrl_ros.experiments.packing import Packed, blaming, file_or_name, pack
from rrl_ros.experiments.schema import BASELINES, TRIAL_LIMIT, ExperimentFile, Method
from rrl_ros.experiments.trials import POLICY, Recipe, code_digest
from rrl_ros.files import MEGABYTE, read_text
from rrl_ros.learning.settings import presets_in

_SETTINGS = "settings.yaml"


@dataclass(eq=False)
class Cell:
    """A method on a problem."""

    method: str
    problem: str
    recipe: Recipe
    origins: dict[str, Location]
    """Where each of the recipe's files came from."""
    at: Location

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr(self.recipe).encode()).hexdigest()[:20]

    def at_home(self, error: InputError) -> InputError:
        """A worker's complaint about its copy of a file, in terms of the user's own."""
        at, origin = error.at, self.origins.get(str(error.at and error.at.file))
        if at and origin and not origin.line:
            return InputError(error.cause, Location(origin.file, at.line, at.text))
        return InputError(f"{self.method} on {self.problem}: {error.cause}", origin or self.at)


class Trial(NamedTuple):
    cell: Cell
    seed: int

    @property
    def key(self) -> str:
        """It stands for all that decides the result, and not for names or paths."""
        return f"{self.cell.digest}-{self.seed}"

    def __str__(self) -> str:
        return f"{self.cell.method} on {self.cell.problem}, seed {self.seed}"


def read_experiment(path: Path, known_methods: Sequence[str]) -> list[Trial]:
    """In the order of the file's methods, then its problems, then its seeds. The first of
    `known_methods` is the default.
    """
    document = Document(path)
    spec = document.read(ExperimentFile)
    if (count := len(spec.methods) * len(spec.problems) * len(spec.seeds)) > TRIAL_LIMIT:
        cause = f"this makes {count:,} trials, and the limit is {TRIAL_LIMIT:,}"
        raise InputError(cause, document.at("seeds"))
    for name, method in spec.methods.items():
        _check_method(name, method, known_methods, document)
    packed = {name: pack(case, name, document) for name, case in spec.problems.items()}
    cells = [_cell(spec, m, p, packed[p], document) for m in spec.methods for p in spec.problems]
    return [Trial(cell, seed) for cell in cells for seed in spec.seeds]


def _check_method(name: str, method: Method, known: Sequence[str], document: Document) -> None:
    if method.method and method.method not in known:
        hint = did_you_mean(method.method, known) or f"; there are {', '.join(known)}"
        cause = f"there is no method called '{method.method}'{hint}"
        raise InputError(cause, document.at("methods", name, "method"))
    # Or the default learner's results would stand under the name of another.
    presets = presets_in("config").keys() - {known[0]}
    for key, names in (("method", known[1:]), ("baseline", BASELINES), ("config", presets)):
        if name.lower() in names and method.is_the_default_learner:
            cause = f"'{name}' is only a label here: write `{name}: {{{key}: {name.lower()}}}`"
            raise InputError(cause, document.at("methods", name))


def _cell(spec: ExperimentFile, name: str, problem: str, on: Packed, document: Document) -> Cell:
    method, at = spec.methods[name], document.at("methods", name)
    files, episodes = dict(on.luggage.texts), f"--episodes={spec.test_episodes}"
    origins = {copy: Location(path) for path, copy in on.luggage.names.items()}
    if method.baseline:
        if on.test_options:
            raise InputError(f"a baseline cannot be played with the timing of '{problem}'", at)
        policy = f"--policy={method.baseline}"
        tests = [["simulate", on.domain, each, episodes, policy] for each in on.test]
        return Cell(name, problem, Recipe(files, [], tests, code_digest()), origins, at)
    config = method.config
    if method.settings:
        config, origins[_SETTINGS] = _SETTINGS, document.at("methods", name, "settings")
        files[_SETTINGS] = yaml.safe_dump(method.settings, sort_keys=False)
    elif config and ((path := file_or_name(document, config)).suffix or path.is_file()):
        with blaming(document.at("methods", name, "config")):
            files[_SETTINGS] = read_text(path, MEGABYTE)
        config, origins[_SETTINGS] = _SETTINGS, Location(path)
    training = ["train", on.domain, *on.train, f"--out={POLICY}", *on.training_options]
    otherwise = None if "episodes" in (method.settings or {}) else spec.episodes
    training += _options(method=method.method, config=config, episodes=method.episodes or otherwise)
    test = ["evaluate", POLICY, on.domain, *on.test, episodes, *on.test_options]
    test += _options(search_time=method.search_time, search_rollouts=method.search_rollouts)
    return Cell(name, problem, Recipe(files, training, [test], code_digest()), origins, at)


def _options(**given: object) -> list[str]:
    return [f"--{key.replace('_', '-')}={value}" for key, value in given.items() if value]

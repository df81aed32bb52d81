"""Reads timing files, and checks them against the problems."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from rrl_ros.documents import Document, Keys
from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.learning.timed.presence import read_presence
from rrl_ros.learning.timed.settings import Timing
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Kind


def find_timing(name: Path, domain_file: Path) -> Path:
    """`name` is a file, or the stem of one beside the domain."""
    beside = domain_file.with_name(f"{name.name}.yaml")
    if not (name.suffix or name.exists() or beside.is_file()):
        raise InputError(f"there is no file '{name}', and no {beside.name} beside the domain")
    return beside if beside.is_file() and not name.is_file() else name


def read_timing(
    names: Sequence[Path], problems: Sequence[Problem], hidden: Collection[str]
) -> Timing | None:
    """Several add up."""
    merged: dict[str, Any] = {}
    for name in names:
        document = Document(find_timing(name, Path(problems[0].domain.at.file)))
        if not (timing := document.read(Timing)).model_fields_set:
            raise InputError("this gives no durations, deadlines or objects", document.at())
        for keys, cause in faults_in_timing(timing, problems, hidden):
            raise InputError(cause, document.at(*keys))
        for key, value in timing.model_dump(exclude_unset=True).items():
            if isinstance(value, dict):
                value = merged.get(key, {}) | value
            merged[key] = value + merged.get(key, ()) if isinstance(value, tuple) else value
    return Timing(**merged) if names else None


def faults_in_timing(
    timing: Timing, problems: Sequence[Problem], hidden: Collection[str]
) -> Iterator[tuple[Keys, str]]:
    actions = {each.name: each for each in problems[0].domain.of_kind(Kind.ACTION)}

    def members(*types: str) -> set[str]:
        return {name for each in problems for type_ in types for name in each.objects[type_]}

    for text in timing.durations:
        name, *objects = re.split(r"\s*[(,]\s*", text.strip().removesuffix(")").strip())
        if name != "noop" and name not in actions:
            yield ("durations", text), _unknown("action", name, actions)
        elif objects and len(objects) != len(types := getattr(actions.get(name), "parameters", ())):
            yield ("durations", text), f"'{name}' takes {len(types)} objects, or else name none"
        elif objects:
            for each, type_ in zip(objects, types, strict=True):
                if each not in members(type_):
                    yield ("durations", text), _unknown(type_, each, members(type_))
    everything = members(*problems[0].objects)
    for number, rule in enumerate(timing.deadlines):
        if rule.action and getattr(actions.get(rule.action), "range", "int") == "int":
            yield ("deadlines", number, "action"), _unknown("action", rule.action, actions)
        for name in sorted(set(rule.of) - everything):
            yield ("deadlines", number, "of"), _unknown("object", name, everything)
        if any({*earlier.of} <= {*rule.of} for earlier in timing.deadlines[:number]):
            cause = "this never applies, since a goal gets the first deadline that is for it"
            yield ("deadlines", number), f"{cause}: put it before the more general one"
    for type_, text in timing.objects.items():
        try:
            for problem in problems:
                read_presence(type_, text, problem, hidden)
        except InputError as error:
            yield ("objects", type_), error.cause


def _unknown(what: str, name: str, known: Collection[str]) -> str:
    return f"there is no {what} called '{name}'{did_you_mean(name, known)}"

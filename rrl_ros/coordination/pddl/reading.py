"""Reads a user's PDDL through unified-planning, and checks the mapping against it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pyparsing import ParseBaseException
from unified_planning.io import PDDLReader
from unified_planning.model import Problem

from rrl_ros.coordination.pddl.mapping import PddlMapping
from rrl_ros.errors import InputError, Location, did_you_mean
from rrl_ros.files import MEGABYTE, read_text

_EMPTY_SECTION = re.compile(r"\(\s*:(types|functions)(\s|;.*\n)*\)", re.IGNORECASE)
"""PlanSys2 takes one, and unified-planning does not."""


def read_problem(mapping: PddlMapping) -> Problem:
    domain, instance = _text(mapping.domain), _text(mapping.problem)
    with _blaming(mapping.domain, domain):  # alone first, since an error names no file
        PDDLReader().parse_problem_string(domain)
    with _blaming(mapping.problem, instance):
        problem = PDDLReader().parse_problem_string(domain, instance)
    mapping.name([each.name for each in problem.all_objects])
    _check(mapping, problem)
    return problem


def _text(path: Path) -> str:
    text = read_text(path, MEGABYTE).replace("\N{NO-BREAK SPACE}", " ")
    for number, line in enumerate(text.split("\n"), 1):
        if not line.partition(";")[0].isascii():
            cause = "PDDL is ASCII, but for comments: pair other names in the mapping's 'objects'"
            raise InputError(cause, Location(path, number, line))
    return _EMPTY_SECTION.sub(lambda found: "\n" * found[0].count("\n"), text)


@contextmanager
def _blaming(path: Path, text: str) -> Iterator[None]:
    def at(line: int | None) -> Location:
        return Location(path, line, text.split("\n")[line - 1] if line else "")

    try:
        yield
    except ParseBaseException as error:
        cause = f"not valid PDDL: {error.msg[:100]}, found {error.found or 'the end'}"
        raise InputError(cause, at(error.lineno)) from None
    except Exception as error:  # the reader raises a dozen kinds, AssertionError among them
        message = " ".join(str(error).split()) or type(error).__name__
        message += " is not declared" * isinstance(error, KeyError)
        position = re.search(
            r"(error )?(in expression )?(from|found at) line: (\d+)", message, re.I
        )
        cause = message[: position.start()].strip(" .") if position else message
        cause = re.sub(r"^UP\w+\(.(.*).\)$| Different elements.*", r"\1", cause)
        line = int(position[4]) if position else _first_mention(cause, text)
        raise InputError(f"not valid PDDL: {cause or message}", at(line)) from None


def _first_mention(cause: str, text: str) -> int | None:
    """Of the name that a message quotes."""
    quoted = re.search(r"(?:'|[Nn]ame:? )([\w-]+)", cause)
    found = quoted and re.search(rf"(?im)^[^;\n]*(?<![\w-]){quoted[1]}(?![\w-])", text)
    return text.count("\n", 0, found.end()) + 1 if found else None


def _check(mapping: PddlMapping, problem: Problem) -> None:
    document, actions = mapping.document, [each.name for each in problem.actions]

    def require(name: str, known: Iterable[str], what: str, at: Location) -> None:
        if name.lower() not in (known := [*known]):
            raise InputError(f"{what} '{name}'{did_you_mean(name, known)}", at)

    for name in mapping.spec.actions:
        require(name, actions, "the domain has no action", document.at("actions", name))
        action = problem.action(name.lower())
        terms = [each.name for each in (*action.parameters, *problem.all_objects)]
        for pattern in mapping.patterns[action.name]:
            for term in pattern.terms:
                require(term, terms, f"'{name}' has no parameter", pattern.at)
    for name in sorted({*actions} - mapping.patterns.keys()):
        cause = f"the action '{name}' is missing; write `{name}: []` if no robot has a part in it"
        raise InputError(cause, document.at("actions"))
    pairs = [each.name for each in problem.fluents if each.arity == 2 and each.type.is_bool_type()]
    for name in mapping.spec.whereabouts:
        what = "the domain has no predicate of two objects called"
        require(name, pairs, what, document.at("whereabouts"))

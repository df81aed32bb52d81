"""Facts and actions with variables, such as `move(tiago, ?place)`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Ground, Kind

Binding = Mapping[str, str]
_TERM = r"\s*[?@]?[\w-]+\s*"
_CALL = re.compile(rf"\s*([\w-]+)\s*(?:\(({_TERM}(?:,{_TERM})*)\))?\s*")


def split(text: str) -> Ground | None:
    """A name and its terms, if that is what the text is."""
    if not (found := _CALL.fullmatch(text)):
        return None
    terms = found[2].split(",") if found[2] else []
    return Ground(found[1], tuple(each.strip().lstrip("@") for each in terms))


class Pattern(NamedTuple):
    name: str
    terms: tuple[str, ...]
    variables: dict[str, tuple[str, ...]]
    """The objects that each may stand for."""

    def match(self, ground: Ground) -> Binding | None:
        if ground.name != self.name or len(ground.objects) != len(self.terms):
            return None
        binding = dict(zip(self.terms, ground.objects, strict=True))
        binding = {each: binding[each] for each in self.variables}
        return binding if ground in self.groundings({k: [v] for k, v in binding.items()}) else None

    def groundings(self, choices: Mapping[str, Sequence[str]] | None = None) -> Iterator[Ground]:
        """A variable with no `choices` takes every object. Names of no object are passed over."""
        options = [
            [each for each in (choices or {}).get(variable, objects) if each in objects]
            for variable, objects in self.variables.items()
        ]
        for chosen in product(*options):
            binding = dict(zip(self.variables, chosen, strict=True))
            yield Ground(self.name, tuple(binding.get(term, term) for term in self.terms))


def read_pattern(text: str, problem: Problem, kind: Kind) -> Pattern:
    if (call := split(text)) is None:
        raise InputError(
            f"expected a name and its arguments, as in at(robot, ?place), not '{text}'"
        )
    fluents = {each.name: each for each in problem.domain.of_kind(kind)}
    if call.name not in fluents:
        hint = did_you_mean(call.name, fluents) or f"; it has {', '.join(fluents)}"
        raise InputError(f"the domain has no {kind} '{call.name}'{hint}")
    types = fluents[call.name].parameters
    if len(types) != len(call.objects):
        raise InputError(
            f"'{call.name}' takes ({', '.join(types)}), not {len(call.objects)} arguments"
        )
    variables = {}
    for term, type_ in zip(call.objects, types, strict=True):
        objects = problem.objects[type_]
        if term.startswith("?"):
            variables[term] = objects
        elif term not in objects:
            hint = did_you_mean(term, objects) or "; a variable begins with ?"
            raise InputError(f"the instance has no {type_} called '{term}'{hint}")
    return Pattern(call.name, call.objects, variables)

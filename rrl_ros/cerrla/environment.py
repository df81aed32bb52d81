"""What a world written in Python gives a learner (Sarjant §3.2), and how one is found by name."""

import ast
import importlib
import sys
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from rrl_ros.errors import InputError, did_you_mean

Fact = tuple[Any, ...]
"""A name, then objects, which are any hashable values, and last any number that it carries."""


class Observation(NamedTuple):
    facts: Collection[Fact]
    actions: Sequence[Fact]
    """The legal ones. For a seed to repeat, their order must."""
    reward: float = 0.0
    done: bool = False
    goal: tuple[Any, ...] = ()
    """The objects that rules call G0, G1 and so on. They may change from step to step."""


class Environment(Protocol):
    """Objects are not declared: they are there while a fact or an action names them.

    Where several actions make up one move, add `combine(proposals)`. It gets the list of actions
    that each rule proposes, in the rules' order. It returns what `step` is to be given, and the
    places of the proposals that had a say in it.
    """

    predicates: Mapping[str, int]
    """How many objects each takes. A type is a predicate of one."""
    actions: Mapping[str, int]
    numbers: Mapping[str, int] = {}
    """The predicates whose facts end in a number, and how many objects come before it."""
    goal_size: int = 0

    def reset(self, seed: int) -> Observation:
        """All of an episode's luck should follow from the seed: policies are compared on it."""

    def step(self, action: Any) -> Observation:
        """One of the legal actions, or None if no rule proposes any."""


def load_environment(name: str) -> Environment:
    """`module:Class` or `file.py:Class`, perhaps with plain arguments: `blocks:On(blocks=30)`."""
    place, _, call = name.partition(":")
    try:
        match ast.parse(call.strip(), mode="eval").body:
            case ast.Name(title):
                values, options = [], {}
            case ast.Call(ast.Name(title), arguments, keywords):
                values = [*map(ast.literal_eval, arguments)]
                options = {str(each.arg): ast.literal_eval(each.value) for each in keywords}
            case _:
                raise ValueError
    except (SyntaxError, ValueError):
        cause = f"expected module:Class, or module:Class(option=3) with plain values, not '{name}'"
        raise InputError(cause) from None
    module = _module(place)
    if not callable(maker := getattr(module, title, None)):
        raise InputError(f"{place} has no class '{title}'{did_you_mean(title, dir(module))}")
    try:
        environment = maker(*values, **options)
    except (TypeError, ValueError) as error:
        raise InputError(f"{title}: {error}") from None
    for needed in ("predicates", "actions", "reset", "step"):
        if not hasattr(environment, needed):
            raise InputError(f"{title} is no environment: it has no '{needed}'")
    return environment


def _module(place: str) -> object:
    file = Path(place)
    folder, name = (file.parent, file.stem) if file.suffix == ".py" else (Path(), place)
    if not name or name.startswith(".") or (file.suffix == ".py" and not file.is_file()):
        raise InputError(f"there is no module '{place}'")
    sys.path.insert(0, str(folder.resolve()))
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise InputError(f"cannot import {place}: there is no module '{error.name}'") from None

"""The names of a compiled problem's variables and actions, and pyRDDLGym's dictionaries."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.kernels import Floats
from rrl_ros.rddl.engine import NOOP
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Constant, Ground, Kind, Value
from rrl_ros.rddl.writer import formula_text

NOTHING = Ground("noop")


@dataclass
class Names:
    problem: Problem
    symbols: dict[str, int]
    """The number that stands for each object and enum value."""
    other_values: dict[str, list[Value]]
    """The values of each action fluent, but for its default."""

    @cached_property
    def variables(self) -> list[Ground]:
        return [
            Ground(fluent.name, objects)
            for fluent in self.problem.domain.of_kind(Kind.STATE)
            for objects in self.problem.groundings(fluent)
        ]

    @cached_property
    def settings(self) -> list[tuple[Ground, Value]]:
        """Each action sets one fluent to one value. The first does nothing."""
        settings = (
            (Ground(fluent.name, objects), value)
            for fluent in self.problem.domain.of_kind(Kind.ACTION)
            for value in self.other_values[fluent.name]
            for objects in self.problem.groundings(fluent)
        )
        return [(NOTHING, True), *settings]

    @cached_property
    def actions(self) -> list[Ground]:
        return [action for action, _ in self.settings]

    def label(self, action: int) -> str:
        fluent, value = self.settings[action]
        return str(fluent) if value is True else f"{fluent} = {formula_text(Constant(value))}"

    def describe_action(self, actions: Iterable[int]) -> dict[str, Value]:
        settings = (self.settings[action] for action in actions if action != NOOP)
        return {fluent.key: value for fluent, value in settings}

    def describe(self, state: Floats) -> dict[str, Value]:
        readers: dict[str, Callable[[float], Value]] = {"bool": bool, "int": int, "real": float}
        fluents, symbols = self.problem.domain.fluents, [*self.symbols]
        return {
            each.key: readers.get(fluents[each.name].range, lambda code: symbols[int(code)])(value)
            for each, value in zip(self.variables, state.tolist(), strict=True)
        }

    def read(self, described: Mapping[str, Any]) -> Floats:
        """The inverse of `describe`. A variable that is left out takes its default."""
        if not isinstance(described, Mapping):
            raise InputError(f"a state is a dictionary, not a {type(described).__name__}")
        state = self._defaults.copy()
        for key, value in described.items():
            if getattr(value, "ndim", 0):
                raise InputError(f"'{key}' is an array: make the environment with vectorized=False")
            if (place := self._places.get(key)) is not None:
                state[place] = (
                    value if type(value) in (bool, np.bool_) else self._checked(place, value)
                )
            elif not self._is_outside_the_state(key):
                hint = did_you_mean(key, self._places)
                raise InputError(f"'{key}' is no state variable of this instance{hint}")
        return state

    def _checked(self, place: int, value: Any) -> float:
        variable = self.variables[place]
        range_ = self.problem.domain.fluents[variable.name].range
        if range_ in self.problem.objects:
            fits = isinstance(value, str) and value.lstrip("@") in self.problem.positions[range_]
        else:
            fits = isinstance(value, Real | np.bool_) and math.isfinite(value)
            fits = fits and {"bool": value in (0, 1), "int": value % 1 == 0}.get(range_, True)
        if not fits:
            raise InputError(f"'{variable.key}' is of type {range_}, and cannot be {value!r}")
        return self._number(value)

    def _number(self, value: Value) -> float:
        return self.symbols[value.lstrip("@")] if isinstance(value, str) else value

    def _is_outside_the_state(self, key: str) -> bool:
        fluent = self.problem.domain.fluents.get(key.partition("___")[0])
        return fluent is not None and fluent.kind != Kind.STATE

    @cached_property
    def _places(self) -> dict[str, int]:
        return {variable.key: place for place, variable in enumerate(self.variables)}

    @cached_property
    def _defaults(self) -> Floats:
        fluents = self.problem.domain.fluents
        defaults = (fluents[variable.name].default or 0 for variable in self.variables)
        return np.fromiter(map(self._number, defaults), float)

"""The names of a compiled problem's variables and actions, and pyRDDLGym's dictionaries."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.kernels import Floats, Longs
from rrl_ros.rddl.engine import NOOP
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Constant, Fluent, Ground, Kind, Value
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

    def places(self, fluent: Fluent, value: Value = True) -> Longs:
        """By objects, the numbers of its variables, or of the actions that give it `value`."""
        shape = self.problem.shape(fluent.parameters)
        own = (
            [each.name == fluent.name for each in self.variables]
            if fluent.kind == Kind.STATE
            else [(each.name, its) == (fluent.name, value) for each, its in self.settings]
        )
        return np.flatnonzero(own)[-math.prod(shape) :].reshape(shape)

    def table(self, non_fluent: Fluent) -> Floats:
        """Its values, by objects."""
        default = self.number(non_fluent.default or 0)
        table = np.full(self.problem.shape(non_fluent.parameters), default, float)
        for each in self.problem.instance.non_fluents:
            if each.fluent == non_fluent.name:
                table[self.problem.index(non_fluent, each.objects)] = self.number(each.value)
        return table

    def label(self, action: int) -> str:
        fluent, value = self.settings[action]
        return str(fluent) if value is True else f"{fluent} = {formula_text(Constant(value))}"

    def describe_action(self, actions: Iterable[int]) -> dict[str, Value]:
        settings = (self.settings[action] for action in actions if action != NOOP)
        return {fluent.key: value for fluent, value in settings}

    def describe(self, state: Floats, *, defaults: bool = True) -> dict[str, Value]:
        readers: dict[str, Callable[[float], Value]] = {"bool": bool, "int": int, "real": float}
        fluents, symbols = self.problem.domain.fluents, [*self.symbols]
        return {
            each.key: readers.get(fluents[each.name].range, lambda code: symbols[int(code)])(value)
            for each, value, default in zip(
                self.variables, state.tolist(), self._defaults, strict=True
            )
            if defaults or value != default
        }

    def read(self, described: Mapping[str, Any], *, strict: bool = False) -> Floats:
        """The inverse of `describe`. A variable that is left out takes its default. Fluents of
        other kinds are passed over, unless it is `strict`.
        """
        if not isinstance(described, Mapping):
            raise InputError(f"a state is a dictionary, not a {type(described).__name__}")
        state = self._defaults.copy()
        for key, value in described.items():
            if getattr(value, "ndim", 0):
                raise InputError(f"'{key}' is an array: make the environment with vectorized=False")
            if (place := self._places.get(key)) is not None:
                is_plain = type(value) in (bool, np.bool_) and self._ranges[place] == "bool"
                state[place] = value if is_plain else self._checked(place, value)
            elif strict or not self._is_outside_the_state(key):
                hint = did_you_mean(key, self._places)
                raise InputError(f"'{key}' is no state variable of this instance{hint}")
        return state

    def read_action(self, described: Mapping[str, Any]) -> list[int]:
        """The inverse of `describe_action`. A fluent may be given its default."""
        actions = []
        for key, given in described.items():
            if (numbers := self._numbers.get(key)) is None:
                hint = did_you_mean(key, self._numbers)
                raise InputError(f"'{key}' is no action of this instance{hint}")
            value = given.lstrip("@") if isinstance(given, str) else given
            if not isinstance(value, Hashable) or value not in numbers:
                raise InputError(f"the action '{key}' cannot be {given!r}")
            actions.append(numbers[value])
        return sorted({*actions} - {NOOP})

    @cached_property
    def _numbers(self) -> dict[str, dict[Value | None, int]]:
        numbers: dict[str, dict[Value | None, int]] = {}
        for number, (action, value) in [*enumerate(self.settings)][1:]:
            default = self.problem.domain.fluents[action.name].default
            numbers.setdefault(action.key, {default: NOOP})[value] = number
        return numbers

    def _checked(self, place: int, value: Any) -> float:
        variable, range_ = self.variables[place], self._ranges[place]
        if range_ in self.problem.objects:
            fits = isinstance(value, str) and value.lstrip("@") in self.problem.positions[range_]
        else:
            fits = isinstance(value, Real | np.bool_) and math.isfinite(value)
            fits = fits and {"bool": value in (0, 1), "int": value % 1 == 0}.get(range_, True)
        if not fits:
            raise InputError(f"'{variable.key}' is of type {range_}, and cannot be {value!r}")
        return self.number(value)

    def number(self, value: Value) -> float:
        return self.symbols[value.lstrip("@")] if isinstance(value, str) else value

    def _is_outside_the_state(self, key: str) -> bool:
        fluent = self.problem.domain.fluents.get(key.partition("___")[0])
        return fluent is not None and fluent.kind != Kind.STATE

    @cached_property
    def _places(self) -> dict[str, int]:
        return {variable.key: place for place, variable in enumerate(self.variables)}

    @cached_property
    def _ranges(self) -> list[str]:
        return [self.problem.domain.fluents[each.name].range for each in self.variables]

    @cached_property
    def _defaults(self) -> Floats:
        fluents = self.problem.domain.fluents
        defaults = (fluents[variable.name].default or 0 for variable in self.variables)
        return np.fromiter(map(self.number, defaults), float)

"""A compiled problem, in terms of names."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.kernels import Floats, Ints, random_stream
from rrl_ros.rddl.compiler import Probe, compile_problem
from rrl_ros.rddl.engine import FIRST_STATE, Counter, legal_actions, set_state, step
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Ground, Kind, Value

NOTHING = Ground("noop")


class Simulator:
    def __init__(
        self, problem: Problem, *, hidden: Collection[str] = (), probes: Sequence[Probe] = ()
    ) -> None:
        self.problem = problem
        self.engine, self.probes, self._symbols = compile_problem(problem, hidden, probes)
        self._codes = {name: code for code, name in enumerate(self._symbols)}

    @cached_property
    def variables(self) -> list[Ground]:
        return self._ground(Kind.STATE)

    @cached_property
    def actions(self) -> list[Ground]:
        return [NOTHING, *self._ground(Kind.ACTION)]

    @cached_property
    def _variable_by_key(self) -> dict[str, int]:
        return {variable.key: place for place, variable in enumerate(self.variables)}

    def _ground(self, kind: Kind) -> list[Ground]:
        return [
            Ground(fluent.name, objects)
            for fluent in self.problem.domain.of_kind(kind)
            for objects in self.problem.groundings(fluent)
        ]

    def seed(self, seed: int | np.random.SeedSequence) -> None:
        self.engine.stream[:] = random_stream(seed)

    def reset(self) -> None:
        self.state = self.engine.initial_state

    @property
    def state(self) -> Floats:
        """One number for each of `variables`."""
        return self.engine.circuit.values[FIRST_STATE : self.engine.first_action].copy()

    @state.setter
    def state(self, values: Floats) -> None:
        set_state(self.engine, values)

    @property
    def terminal(self) -> bool:
        return bool(self.engine.circuit.values[self.engine.terminal])

    def legal_actions(self, *, visible: bool = False) -> Ints:
        """The positions in `actions` of those that may be taken alone."""
        rules = self.engine.visible_rules if visible else self.engine.rules
        found = np.empty(len(rules.guards), np.int32)
        return found[: legal_actions(self.engine, rules, found)]

    def step(self, actions: Iterable[int]) -> float:
        reward = step(self.engine, np.fromiter(actions, np.int32))
        self.check_defined()
        return reward

    def count(self, counter: Counter) -> int:
        return int(self.engine.counters[counter])

    def check_defined(self) -> None:
        """Kernels only count undefined values; this turns the first into an error."""
        if not self.count(Counter.UNDEFINED):
            return
        self.engine.counters[Counter.UNDEFINED] = 0
        domain, culprit = self.problem.domain, self.count(Counter.CULPRIT)
        what, at = "the reward", domain.reward.at
        if culprit >= 0:
            variable = self.variables[culprit]
            what, at = str(variable), domain.cpfs[variable.name].head.at
        raise InputError(
            f"{what} has no value: a probability is outside [0, 1], probabilities do not add up "
            "to 1, or the arithmetic is undefined, as in a division by zero",
            at,
        )

    def describe(self, state: Floats) -> dict[str, Value]:
        """A state as pyRDDLGym's dictionary."""
        readers: dict[str, Any] = {"bool": bool, "int": int, "real": float}
        fluents = self.problem.domain.fluents
        return {
            variable.key: readers.get(fluents[variable.name].range, self._symbol)(value)
            for variable, value in zip(self.variables, state.tolist(), strict=True)
        }

    def _symbol(self, code: float) -> str:
        return self._symbols[int(code)]

    def read(self, described: Mapping[str, Any]) -> Floats:
        """The inverse of `describe`. A variable that is left out takes its default."""
        state = self._defaults.copy()
        for key, value in described.items():
            if (place := self._variable_by_key.get(key)) is not None:
                state[place] = self._codes[value.lstrip("@")] if isinstance(value, str) else value
            elif not self._is_outside_the_state(key):
                hint = did_you_mean(key, self._variable_by_key)
                raise InputError(f"'{key}' is no state variable of this instance{hint}")
        return state

    def _is_outside_the_state(self, key: str) -> bool:
        fluent = self.problem.domain.fluents.get(key.partition("___")[0])
        return fluent is not None and fluent.kind != Kind.STATE

    @cached_property
    def _defaults(self) -> Floats:
        fluents = self.problem.domain.fluents
        defaults = (fluents[variable.name].default or 0 for variable in self.variables)
        return np.array([self._codes[v] if isinstance(v, str) else v for v in defaults], float)

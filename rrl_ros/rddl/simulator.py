"""A compiled problem, in terms of names."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.kernels import Floats, Ints, random_stream
from rrl_ros.rddl.batch import Batch, new_batch
from rrl_ros.rddl.compiler import Probe, compile_problem
from rrl_ros.rddl.engine import FIRST_STATE, NOOP, Counter, legal_actions, set_state, step
from rrl_ros.rddl.joint_actions import Diagram, Status, best, new_diagram
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.random_actions import (
    is_joint,
    random_below,
    random_joint_action,
    refresh_for_state,
)
from rrl_ros.rddl.syntax import Fluent, Ground, Kind, Value

NOTHING = Ground("noop")


class Simulator:
    def __init__(
        self, problem: Problem, *, hidden: Collection[str] = (), probes: Sequence[Probe] = ()
    ) -> None:
        self.problem = problem
        compiled = compile_problem(problem, hidden, probes)
        self.engine, self._plan, self.probes, self._symbols, self._action_values = compiled
        self.found = np.zeros(len(self.engine.rules.guards) + 1, np.int32)
        """Room for kernels to list actions in."""
        self._codes = {name: code for code, name in enumerate(self._symbols)}

    @cached_property
    def variables(self) -> list[Ground]:
        return [
            each
            for fluent in self.problem.domain.of_kind(Kind.STATE)
            for each in self._ground(fluent)
        ]

    @cached_property
    def actions(self) -> list[Ground]:
        """Doing nothing, then each action fluent once for each of its `action_values`."""
        fluents = self.problem.domain.of_kind(Kind.ACTION)
        return [
            NOTHING,
            *(
                each
                for fluent in fluents
                for _ in self._action_values[fluent.name]
                for each in self._ground(fluent)
            ),
        ]

    @cached_property
    def action_values(self) -> list[Value]:
        fluents = self.problem.domain.of_kind(Kind.ACTION)
        return [
            True,
            *(
                value
                for fluent in fluents
                for value in self._action_values[fluent.name]
                for _ in self.problem.groundings(fluent)
            ),
        ]

    @cached_property
    def diagram(self) -> Diagram:
        return new_diagram(self._plan)

    @cached_property
    def batch(self) -> Batch:
        return new_batch(self.engine)

    @cached_property
    def _variable_by_key(self) -> dict[str, int]:
        return {variable.key: place for place, variable in enumerate(self.variables)}

    def _ground(self, fluent: Fluent) -> list[Ground]:
        return [Ground(fluent.name, objects) for objects in self.problem.groundings(fluent)]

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
        set_state(self.engine, np.asarray(values, float).reshape(self.engine.initial_state.shape))

    @property
    def terminal(self) -> bool:
        return bool(self.engine.circuit.values[self.engine.terminal])

    def legal_actions(self, *, visible: bool = False) -> Ints:
        """The positions in `actions` of those that may be taken alone."""
        rules = self.engine.visible_rules if visible else self.engine.rules
        return self.found[: legal_actions(self.engine, rules, self.found)].copy()

    def random_action(self) -> Ints:
        """A set of actions, uniform over all that are legal together."""
        if is_joint(self.diagram):
            return self.found[: random_joint_action(self.engine, self.diagram, self.found)].copy()
        legal = self.legal_actions()
        chosen = legal[random_below(self.engine.stream, len(legal)) :][:1]
        return chosen[chosen != NOOP]

    def count_actions(self) -> float:
        """How many sets of actions are legal."""
        if not is_joint(self.diagram):
            return len(self.legal_actions())
        return float(np.rint(np.exp(self.diagram.log_count[0]))) if self._has_sets() else 0

    def best_action(self, scores: Floats) -> Ints:
        """The legal set with the highest sum of scores, given one for each of `actions`."""
        scores = np.where(np.arange(len(self.found) - 1) == NOOP, 0.0, scores)
        if not is_joint(self.diagram):
            chosen = np.array(
                sorted(self.legal_actions(), key=lambda each: -scores[each])[:1], np.int32
            )
            return chosen[chosen != NOOP]
        return self.found[
            : best(self.diagram, scores, self.found) if self._has_sets() else 0
        ].copy()

    def _has_sets(self) -> bool:
        status = refresh_for_state(self.engine, self.diagram)
        if status == Status.TOO_WIDE:
            cause = "the constraints between actions are too entangled to count or search"
            raise InputError(cause, self.problem.instance.at)
        return status == Status.READY

    def describe_action(self, actions: Iterable[int]) -> dict[str, Value]:
        """A set of actions as pyRDDLGym's dictionary."""
        return {
            self.actions[each].key: self.action_values[each] for each in actions if each != NOOP
        }

    def step(self, actions: Iterable[int]) -> float:
        chosen = sorted(set(actions) - {NOOP})
        if chosen and not 0 < chosen[0] <= chosen[-1] < len(self.engine.rules.guards):
            raise InputError(f"actions are numbered from 0 to {len(self.engine.rules.guards) - 1}")
        reward = step(self.engine, np.array(chosen, np.int32))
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

    def code(self, symbol: str) -> int:
        """The number that stands for an object or an enum value in a state."""
        if symbol.lstrip("@") not in self._codes:
            raise InputError(
                f"there is no object or value '{symbol}'{did_you_mean(symbol, self._codes)}"
            )
        return self._codes[symbol.lstrip("@")]

    def _symbol(self, code: float) -> str:
        return self._symbols[int(code)]

    def read(self, described: Mapping[str, Any]) -> Floats:
        """The inverse of `describe`. A variable that is left out takes its default."""
        if not isinstance(described, Mapping):
            raise InputError(f"a state is a dictionary, not a {type(described).__name__}")
        state = self._defaults.copy()
        for key, value in described.items():
            if getattr(value, "ndim", 0):
                raise InputError(f"'{key}' is an array: make the environment with vectorized=False")
            if (place := self._variable_by_key.get(key)) is not None:
                state[place] = self.code(value) if isinstance(value, str) else value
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

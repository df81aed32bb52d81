"""States and actions as arrays of a fixed shape."""

from collections.abc import Collection
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from rrl_ros.errors import InputError
from rrl_ros.kernels import Flags, Floats
from rrl_ros.rddl.catalog import Name
from rrl_ros.rddl.problem import load_problem
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.rddl.typecheck import NUMBERS


class Encoding:
    """An observation has an entry for each state variable, or for each value of an enum's.

    An action is a position in `action_names`. Where a step may have several, it is instead one
    flag for each of `action_names`, which then leaves out doing nothing.
    """

    def __init__(self, domain: Name, instance: Name | int, hide: Collection[str]) -> None:
        problem = load_problem(domain, str(instance))
        self.simulator = simulator = Simulator(
            problem, hidden=[hide] if isinstance(hide, str) else hide
        )
        self.concurrent = problem.instance.concurrency != 1 and simulator.action_count > 1
        ranges = [problem.domain.fluents[each.name].range for each in simulator.names.variables]
        if not ranges:
            raise InputError("there is no state fluent to observe", problem.domain.at)
        columns = [
            (place, value)
            for place, range_ in enumerate(ranges)
            for value in ([None] if range_ in NUMBERS else problem.objects[range_])
        ]
        self._variables = np.array([place for place, _ in columns])
        self._codes = np.array(
            [np.nan if value is None else simulator.names.symbols[value] for _, value in columns]
        )
        self.observation_names = [
            _named(simulator.names.variables[place], value) for place, value in columns
        ]
        self.action_names = [_named(*each) for each in simulator.names.settings[self.concurrent :]]

        self.observation_space: spaces.Space[Any] = spaces.MultiBinary(len(columns))
        if {"int", "real"} & {*ranges}:
            most = np.finfo(np.float32).max
            self.observation_space = spaces.Box(-most, most, (len(columns),), np.float32)
        kind = spaces.MultiBinary if self.concurrent else spaces.Discrete
        self.action_space: spaces.Space[Any] = kind(len(self.action_names))

    def observe(self, states: Floats) -> NDArray[Any]:
        if not np.isnan(self._codes).all():
            states = states[..., self._variables]
            states = np.where(np.isnan(self._codes), states, states == self._codes)
        return states.astype(self.observation_space.dtype)

    def chosen(self, actions: Any, count: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """For `count` environments: each action taken, after the environment that takes it."""
        given, size = np.asarray(actions), len(self.action_names)
        shape, most = ((count, size), 1) if self.concurrent else ((count,), size - 1)
        fits = given.size == np.prod(shape) and given.dtype.kind in "biuf"
        if not (fits and ((given >= 0) & (given <= most) & (given % 1 == 0)).all()):
            raise InputError(f"expected {count} action{'s' * (count > 1)} in {self.action_space}")
        if not self.concurrent:
            return np.arange(count), given.reshape(shape).astype(np.intp)
        actors, flags = np.nonzero(given.reshape(shape))
        return actors, flags + 1

    def mask(self, legal: Flags) -> NDArray[np.int8]:
        """As `action_space.sample` takes it: for a flag, 0 keeps it off and 2 leaves it open."""
        return 2 * legal[..., 1:].astype(np.int8) if self.concurrent else legal.astype(np.int8)

    def mask_for_sb3(self, legal: Flags) -> Flags:
        """For a flag, whether it may be off and whether it may be on."""
        if not self.concurrent:
            return legal.copy()
        pairs = np.stack((np.ones_like(legal[..., 1:]), legal[..., 1:]), axis=-1)
        return pairs.reshape(*legal.shape[:-1], -1)


def _named(ground: object, value: object) -> str:
    return str(ground) if value is None or value is True else f"{ground} = {value}"

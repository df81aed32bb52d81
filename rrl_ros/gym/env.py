"""One trajectory at a time."""

from collections.abc import Collection
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from rrl_ros.gym.encoding import Encoding
from rrl_ros.kernels import Flags, random_stream
from rrl_ros.rddl.catalog import Name
from rrl_ros.rddl.engine import Counter


class RddlEnv(gymnasium.Env[NDArray[Any], Any]):
    """`info` has `action_mask`, and `failed` if the action was illegal or was blocked."""

    def __init__(
        self,
        domain: Name,
        instance: Name | int,
        hide: Collection[str] = (),
        render_mode: None = None,
    ) -> None:
        self._encoding = encoding = Encoding(domain, instance, hide)
        self._simulator, self._time = encoding.simulator, 0
        self._own_luck, self.horizon = random_stream(0), encoding.simulator.engine.horizon
        self.observation_space, self.action_space = (
            encoding.observation_space,
            encoding.action_space,
        )
        self.observation_names, self.action_names = (
            encoding.observation_names,
            encoding.action_names,
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        super().reset(seed=seed)
        self._simulator.seed(int(self.np_random.integers(1 << 63)))
        self._own_luck = random_stream(int(self.np_random.integers(1 << 63)))
        self._simulator.reset()
        self._time = 0
        return self._encoding.observe(self._simulator.state), self._info(failed=False)

    def step(self, action: Any) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        simulator, failures = self._simulator, self._failures()
        reward = simulator.step(self._encoding.chosen(action, 1)[1])
        self._time += 1
        truncated = self._time >= simulator.engine.horizon and not simulator.terminal
        info = self._info(failed=self._failures() > failures)
        return self._encoding.observe(simulator.state), reward, simulator.terminal, truncated, info

    def action_masks(self) -> Flags:
        """For MaskablePPO."""
        return self._encoding.mask_for_sb3(self._legal())

    def sample_legal_action(self) -> Any:
        """Uniform over the legal actions. A mask cannot say which may be taken together."""
        chosen = self._simulator.random_action(self._own_luck)
        if not self._encoding.concurrent:
            return int(chosen.sum())
        return np.isin(np.arange(1, len(self.action_names) + 1), chosen).astype(np.int8)

    def _legal(self) -> Flags:
        engine = self._simulator.engine
        if self._encoding.concurrent:
            return engine.circuit.values[engine.visible_rules.guards] == 1.0
        legal = np.zeros(len(self.action_names), np.bool_)
        legal[self._simulator.legal_actions(visible=True)] = True
        return legal

    def _failures(self) -> int:
        return self._simulator.count(Counter.ILLEGAL) + self._simulator.count(Counter.BLOCKED)

    def _info(self, *, failed: bool) -> dict[str, Any]:
        return {"action_mask": self._encoding.mask(self._legal()), "failed": failed}

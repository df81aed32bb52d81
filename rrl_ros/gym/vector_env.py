"""Many trajectories at once, on the batched kernel."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from rrl_ros.errors import InputError
from rrl_ros.gym.encoding import Encoding
from rrl_ros.kernels import Flags, Floats, Longs, inlined, kernel
from rrl_ros.rddl.batch import Batch, load_states, step_lanes
from rrl_ros.rddl.catalog import Name
from rrl_ros.rddl.engine import FIRST_STATE, Engine
from rrl_ros.rddl.lanes import ALL, LANES, NONE, bit, has, set_bits, sweep, value_in
from rrl_ros.rddl.netlist import TRUE

Arrays = NDArray[Any]


class _Rows(NamedTuple):
    """One row for each environment."""

    states: Floats
    rewards: Floats
    terminal: Flags
    failed: Flags
    legal: Flags


class RddlVectorEnv(VectorEnv[Arrays, Arrays, Arrays]):
    """An environment that has ended is reset by the next step, which ignores its action."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        domain: Name,
        instance: Name | int,
        num_envs: int = LANES,
        hide: Collection[str] = (),
        render_mode: None = None,
    ) -> None:
        if num_envs < 1:
            raise InputError("num_envs must be at least 1")
        self._encoding = encoding = Encoding(domain, instance, hide)
        self._simulator, self.num_envs = encoding.simulator, num_envs
        self.single_observation_space = encoding.observation_space
        self.single_action_space = encoding.action_space
        self.observation_space = batch_space(encoding.observation_space, num_envs)
        self.action_space = batch_space(encoding.action_space, num_envs)
        self.observation_names, self.action_names = (
            encoding.observation_names,
            encoding.action_names,
        )
        self._time, self._ended = np.zeros(num_envs, np.int64), np.ones(num_envs, np.bool_)
        self._rows = _Rows(
            np.zeros((num_envs, len(self._simulator.state))),
            np.zeros(num_envs),
            np.zeros(num_envs, np.bool_),
            np.zeros(num_envs, np.bool_),
            np.zeros((num_envs, self._simulator.action_count), np.bool_),
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, dict[str, Any]]:
        super().reset(seed=seed)
        self._simulator.seed(int(self.np_random.integers(1 << 63)))
        wanted = np.broadcast_to((options or {}).get("reset_mask", True), self.num_envs).astype(
            np.bool_
        )
        self._advance(*np.zeros((2, 0), np.intp), resetting=wanted, resting=np.ones_like(wanted))
        self._ended &= ~wanted
        return self._encoding.observe(self._rows.states), self._info()

    def step(self, actions: Arrays) -> tuple[Arrays, Arrays, Arrays, Arrays, dict[str, Any]]:
        rows = self._rows
        chosen = self._encoding.chosen(actions, self.num_envs)
        self._advance(*chosen, resetting=self._ended, resting=self._ended)
        truncated = (self._time >= self._simulator.engine.horizon) & ~rows.terminal
        self._ended = rows.terminal | truncated
        observations = self._encoding.observe(rows.states)
        return observations, rows.rewards.copy(), rows.terminal.copy(), truncated, self._info()

    def action_masks(self) -> Flags:
        return self._encoding.mask_for_sb3(self._rows.legal)

    def _advance(self, actors: Longs, actions: Longs, *, resetting: Flags, resting: Flags) -> None:
        engine, rows = self._simulator.engine, self._rows
        rows.states[resetting] = engine.initial_state
        self._time = np.where(resetting, 0, self._time + ~resting)
        too_many = np.bincount(actors, minlength=self.num_envs) > engine.concurrency
        kept = ~too_many[actors]
        _step_all(engine, self._simulator.batch, actors[kept], actions[kept], resting, rows)
        rows.failed[too_many & ~resting] = True
        self._simulator.check_defined()

    def _info(self) -> dict[str, Any]:
        info = {
            "action_mask": self._encoding.mask(self._rows.legal),
            "failed": self._rows.failed.copy(),
        }
        return info | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in info}


@kernel
def _step_all(
    engine: Engine, batch: Batch, actors: Longs, actions: Longs, resting: Flags, rows: _Rows
) -> None:
    taken = 0
    for first in range(0, len(resting), LANES):
        size, count, live = min(LANES, len(resting) - first), 0, NONE
        load_states(engine, batch, rows.states[first : first + size])
        while taken < len(actors) and actors[taken] < first + size:
            batch.actions[count], batch.actors[count] = actions[taken], actors[taken] - first
            count, taken = count + 1, taken + 1
        for lane in range(size):
            live |= bit(lane, not resting[first + lane])
        failed = step_lanes(engine, batch, count, live)
        for lane in range(size):
            rows.rewards[first + lane] = batch.rewards[lane] if has(live, lane) else 0.0
            rows.terminal[first + lane] = has(batch.lanes.bits[engine.terminal] & live, lane)
            rows.failed[first + lane] = has(failed, lane)
            for variable in range(rows.states.shape[1]):
                rows.states[first + lane, variable] = value_in(
                    batch.lanes, FIRST_STATE + variable, lane
                )
        for action in engine.visible_rules.possible:
            legal = _legal_in(engine, batch, action)
            for lane in range(size):
                rows.legal[first + lane, action] = has(legal, lane)


@inlined
def _legal_in(engine: Engine, batch: Batch, action: int) -> np.uint64:
    lanes, rules = batch.lanes, engine.visible_rules
    legal = lanes.bits[rules.guards[action]]
    if legal and rules.joint != TRUE and engine.concurrency == 1:
        set_bits(lanes, engine.first_action + action, ALL)
        sweep(engine.circuit, lanes, lanes.first_late, len(lanes.program), engine.stream)
        set_bits(lanes, engine.first_action + action, NONE)
        legal &= lanes.bits[rules.joint]
    return legal

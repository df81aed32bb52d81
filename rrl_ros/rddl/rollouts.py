"""Whole episodes of the baseline policies, one at a time or in batches."""

import numpy as np

from rrl_ros.kernels import Floats, Ints, inlined, kernel
from rrl_ros.rddl.batch import Batch, choose_by_guards, load_states, step_lanes
from rrl_ros.rddl.engine import FIRST_STATE, Engine, is_terminal, set_state, step
from rrl_ros.rddl.gates import Gate
from rrl_ros.rddl.joint_actions import Diagram, Status, refresh, sample, set_parameter
from rrl_ros.rddl.lanes import ALL, LANES, has, value_in
from rrl_ros.rddl.random_actions import draw_action, is_joint, random_action
from rrl_ros.rddl.simulator import Simulator


def play_baseline(
    simulator: Simulator, episodes: int, *, random: bool, batch: int = 1
) -> tuple[Floats, int]:
    """Each episode's return, and the steps taken in all. A batch runs 64 at a time."""
    engine, returns = simulator.engine, np.zeros(episodes)
    if batch == 1:
        steps = _play(engine, simulator.diagram, random, simulator.found, returns)
    else:
        width = min(batch, LANES)
        steps = _play_lanes(
            engine, simulator.diagram, simulator.batch, random, simulator.found,
            engine.initial_state[None], width, returns,
        )  # fmt: skip
    simulator.check_defined()
    return returns, steps


def summarise(returns: Floats) -> dict[str, float]:
    spread = returns.std(ddof=1) if len(returns) > 1 else 0.0
    return {
        "mean_return": float(returns.mean()),
        "stderr": float(spread / np.sqrt(len(returns))),
        "episodes": len(returns),
    }


@kernel
def _play(engine: Engine, diagram: Diagram, random: bool, found: Ints, returns: Floats) -> int:
    steps = 0
    for episode in range(len(returns)):
        set_state(engine, engine.initial_state)
        for _ in range(engine.horizon):
            if is_terminal(engine):
                break
            count = draw_action(engine, diagram, found) if random else 0
            returns[episode] += step(engine, found[:count])
            steps += 1
    return steps


@kernel
def _play_lanes(
    engine: Engine, diagram: Diagram, batch: Batch, random: bool, found: Ints,
    start: Floats, width: int, returns: Floats,
) -> int:  # fmt: skip
    steps = 0
    for first in range(0, len(returns), width):
        own = returns[first : first + width]
        live = ALL >> np.uint64(LANES - len(own))
        load_states(engine, batch, start)
        for _ in range(engine.horizon):
            live &= ~batch.lanes.bits[engine.terminal]
            if not live:
                break
            count = 0
            if random and is_joint(diagram):
                count = _choose_jointly(engine, diagram, batch, found, live)
            elif random:
                count = choose_by_guards(engine, batch)
            step_lanes(engine, batch, count, live)
            for lane in range(len(own)):
                reward = batch.rewards[lane]
                own[lane] += reward if has(live, lane) else 0.0
                steps += has(live, lane)
    return steps


@inlined
def _choose_jointly(
    engine: Engine, diagram: Diagram, batch: Batch, found: Ints, live: np.uint64
) -> int:
    count, varies = 0, False
    for slot, node in enumerate(diagram.plan.parameters):
        varies |= engine.circuit.gates[node] != Gate.CONSTANT
        set_parameter(diagram, slot, value_in(batch.lanes, node, 0))
    for lane in range(LANES):
        if not has(live, lane):
            continue
        for slot in range(len(diagram.plan.parameters) if varies else 0):
            set_parameter(diagram, slot, value_in(batch.lanes, diagram.plan.parameters[slot], lane))
        if refresh(diagram) == Status.READY:
            size = sample(diagram, engine.stream, found)
        else:
            for variable in range(len(engine.change)):
                engine.change[variable] = value_in(batch.lanes, FIRST_STATE + variable, lane)
            set_state(engine, engine.change)
            size = random_action(engine, diagram, found)
        for place in range(size):
            batch.actions[count + place], batch.actors[count + place] = found[place], lane
        count += size
    return count

"""The kernels that step a compiled problem."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, Longs, Words, inlined, kernel, uniform
from rrl_ros.rddl.circuit import Circuit, assign, settle, settle_state
from rrl_ros.rddl.gates import bernoulli
from rrl_ros.rddl.netlist import TRUE

NOOP = 0
"""The action that does nothing."""
FIRST_STATE = 2
"""The state's nodes come straight after the two constants, and the actions' after them."""


class Counter(IntEnum):
    ILLEGAL = 0
    """Steps whose actions proved illegal, and so did nothing."""
    BLOCKED = 1
    """Steps that would have broken a constraint on the state."""
    UNDEFINED = 2
    """Steps in which the reward or a fluent had no value."""
    CULPRIT = 3
    """The state variable that first had no value, or -1 for the reward."""
    APPROXIMATE = 4
    """Random sets of actions that were only nearly uniform."""
    CHANGES = 5
    """Changes that steps have made to state variables. While it stands, so does the state."""


class Rules(NamedTuple):
    """Which actions may be taken."""

    guards: Ints
    possible: Ints
    """The actions whose guard can ever hold."""
    joint: int
    fixed: bool
    """Whether the possible actions are the legal ones in every state."""


class Engine(NamedTuple):
    """A problem in play. Every integer that is no size is a node of the circuit."""

    circuit: Circuit
    rules: Rules
    visible_rules: Rules
    """As an agent knows them, to whom a hidden fact is possibly true."""
    noise: Ints
    coins: Ints
    """Each Bernoulli gate with its noise and its probability; `noise` has the other inputs."""
    next_state: Ints
    first_action: int
    concurrency: int
    reward: int
    invariant: int
    terminal: int
    horizon: int
    initial_state: Floats
    changed: Ints
    change: Floats
    """The state variables that the last step changed, and their other value."""
    stream: Words
    counters: Longs


@kernel
def set_state(engine: Engine, state: Floats) -> None:
    for variable in range(len(state)):
        assign(engine.circuit, FIRST_STATE + variable, state[variable])
    settle_state(engine.circuit)


@inlined
def is_terminal(engine: Engine) -> bool:
    return engine.circuit.values[engine.terminal] != 0.0


@inlined
def _set_actions(engine: Engine, actions: Ints, value: float) -> None:
    for action in actions:
        assign(engine.circuit, engine.first_action + action, value)


@inlined
def guarded_actions(engine: Engine, rules: Rules, found: Ints) -> int:
    """List the actions whose own guard holds, doing nothing included, and count them."""
    count = 0
    for action in rules.possible:
        found[np.uint32(count)] = action
        count += engine.circuit.values[np.uint32(rules.guards[np.uint32(action)])] == 1.0
    return count


@kernel
def legal_actions(engine: Engine, rules: Rules, found: Ints) -> int:
    """As `guarded_actions`, for those that may be taken alone."""
    circuit, count = engine.circuit, guarded_actions(engine, rules, found)
    if rules.joint == TRUE:
        return count
    kept = 0
    for place in range(count):
        action = found[place]
        assign(circuit, engine.first_action + action, 1.0)
        settle(circuit)
        found[kept] = action
        kept += circuit.values[rules.joint] == 1.0
        assign(circuit, engine.first_action + action, 0.0)
    return kept


@kernel
def step(engine: Engine, actions: Ints) -> float:
    """Take the actions together, and return the reward.

    Actions that are illegal, or would break a constraint on the state, change nothing: the step
    passes as if none had been taken. If even that breaks a constraint, the state stays as it is.
    """
    circuit = engine.circuit
    failed = False
    while True:
        _draw(engine)
        _set_actions(engine, actions, 1.0)
        settle(circuit)
        legal = circuit.values[engine.rules.joint] == 1.0 and len(actions) <= engine.concurrency
        for action in actions:
            legal &= circuit.values[engine.rules.guards[action]] == 1.0
        engine.counters[Counter.ILLEGAL.value] += not (legal or failed)
        failed |= not legal
        reward = circuit.values[engine.reward]
        if len(actions) and not legal:
            _set_actions(engine, actions, 0.0)
        else:
            count = _collect_changes(engine, reward)
            _set_actions(engine, actions, 0.0)
            _swap_changes(engine, count)
            if circuit.values[engine.invariant] == 1.0:
                return reward
            engine.counters[Counter.BLOCKED.value] += not failed
            failed = True
            _swap_changes(engine, count)
            if not len(actions):
                return reward
        actions = actions[:0]


@inlined
def _draw(engine: Engine) -> None:
    circuit = engine.circuit
    for node in engine.noise:
        assign(circuit, node, uniform(engine.stream))
    for coin in range(len(engine.coins)):  # the commonest draw, so it skips waking its gate
        circuit.values[np.uint32(engine.coins[coin, 1])] = noise = uniform(engine.stream)
        chance = circuit.values[np.uint32(engine.coins[coin, 2])]
        assign(circuit, engine.coins[coin, 0], bernoulli(noise, chance))


@inlined
def _collect_changes(engine: Engine, reward: float) -> int:
    values, count = engine.circuit.values, 0
    for variable in range(len(engine.next_state)):
        engine.changed[np.uint32(count)] = variable
        count += values[np.uint32(engine.next_state[variable])] != values[FIRST_STATE + variable]
    if not np.isfinite(reward):
        report_undefined(engine, -1)
    for place in range(count):
        engine.change[place] = values[engine.next_state[engine.changed[place]]]
        if not np.isfinite(engine.change[place]):
            report_undefined(engine, engine.changed[place])
    return count


@inlined
def report_undefined(engine: Engine, variable: int) -> None:
    if engine.counters[Counter.UNDEFINED.value] == 0:  # later ones may only follow from the first
        engine.counters[Counter.CULPRIT.value] = variable
    engine.counters[Counter.UNDEFINED.value] += 1


@inlined
def _swap_changes(engine: Engine, count: int) -> None:
    """Apply the changes; a second call takes them back."""
    engine.counters[Counter.CHANGES.value] += count
    for place in range(count):
        node = FIRST_STATE + engine.changed[place]
        previous = engine.circuit.values[node]
        assign(engine.circuit, node, engine.change[place])
        engine.change[place] = previous
    settle_state(engine.circuit)

"""The kernels that step 64 trajectories at once, with the same meaning as `engine`'s."""

from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, Words, below, inlined, kernel, lowest_bit, uniform_row
from rrl_ros.rddl.engine import FIRST_STATE, Counter, Engine, report_undefined
from rrl_ros.rddl.lanes import ALL, LANES, NONE, Lanes, bit, has, new_lanes, row_of, set_bits, sweep
from rrl_ros.rddl.netlist import TRUE

_ONE = np.uint64(1)


class Batch(NamedTuple):
    lanes: Lanes
    actions: Ints
    actors: Ints
    """The actions of a step, and the lane that takes each."""
    rewards: Floats
    switches: Ints
    quantities: Ints
    """The state variables that are Boolean, and the others."""
    other_bits: Words
    other_numbers: Floats
    """The state that the last step left, or has yet to enter."""
    always: Ints
    sometimes: Ints
    """The actions whose guard always holds, and those whose guard depends on the state."""
    ranks: Ints


def new_batch(engine: Engine) -> Batch:
    is_switch = engine.circuit.boolean[FIRST_STATE : engine.first_action]
    switches, quantities = (
        np.flatnonzero(each).astype(np.int32) for each in (is_switch, ~is_switch)
    )
    possible, guards = engine.rules.possible, engine.rules.guards[engine.rules.possible]
    most = LANES * min(engine.concurrency, len(engine.rules.guards)) + 1
    return Batch(
        lanes=new_lanes(engine.circuit, np.append(engine.next_state[quantities], engine.reward)),
        actions=np.zeros(most, np.int32),
        actors=np.zeros(most, np.int32),
        rewards=np.zeros(LANES),
        switches=switches,
        quantities=quantities,
        other_bits=np.zeros(len(switches), np.uint64),
        other_numbers=np.zeros((len(quantities), LANES)),
        always=possible[guards == TRUE],
        sometimes=possible[guards != TRUE],
        ranks=np.zeros(LANES, np.int32),
    )


@kernel
def load_states(engine: Engine, batch: Batch, states: Floats) -> None:
    """One row for each lane. If there are fewer, the last fills the rest."""
    lanes, last = batch.lanes, len(states) - 1
    for variable in batch.switches:
        word = ALL if states[last, variable] else NONE
        for lane in range(last):
            word = (word & ~bit(lane)) | bit(lane, states[lane, variable] != 0.0)
        set_bits(lanes, FIRST_STATE + variable, word)
    for variable in batch.quantities:
        for lane in range(LANES):
            lanes.numbers[row_of(lanes, FIRST_STATE + variable)][lane] = states[
                min(lane, last), variable
            ]
    sweep(engine.circuit, lanes, 0, lanes.first_late, engine.stream)


@inlined
def choose_by_guards(engine: Engine, batch: Batch) -> int:
    """One action for each lane, uniform over those whose guard holds there."""
    ranks, always = batch.ranks, len(batch.always)
    for lane in range(LANES):
        ranks[lane] = always
    for action in batch.sometimes:
        word = batch.lanes.bits[np.uint32(engine.rules.guards[action])]
        while word:
            ranks[np.uint32(lowest_bit(word))] += 1
            word &= word - _ONE
    for lane in range(LANES):
        rank = below(engine.stream, ranks[lane])
        batch.actions[lane], batch.actors[lane] = (
            batch.always[np.uint32(min(rank, always - 1))],
            lane,
        )
        ranks[lane] = rank - always
    for action in batch.sometimes:
        word = batch.lanes.bits[np.uint32(engine.rules.guards[action])]
        while word:
            at = np.uint32(lowest_bit(word))
            batch.actions[at] = action if ranks[at] == 0 else batch.actions[at]
            ranks[at] -= 1
            word &= word - _ONE
    return LANES


@inlined
def _set_actions(engine: Engine, batch: Batch, count: int, taken: bool) -> None:
    lanes = batch.lanes
    for place in range(np.uint32(count)):
        node, lane = np.uint32(engine.first_action + batch.actions[place]), batch.actors[place]
        lanes.bits[node] = lanes.bits[node] | bit(lane) if taken else NONE
        if lanes.rows[node] >= 0:
            lanes.numbers[row_of(lanes, node)][lane] = taken


@kernel
def step_lanes(engine: Engine, batch: Batch, count: int, live: np.uint64) -> np.uint64:
    """Step the `live` lanes with the first `count` actions. Returns those whose actions failed."""
    lanes, failed = batch.lanes, NONE
    while live:
        acting, illegal = NONE, NONE
        for place in range(np.uint32(count)):
            actor, guard = (
                bit(batch.actors[place]),
                engine.rules.guards[np.uint32(batch.actions[place])],
            )
            acting, illegal = acting | actor, illegal | (actor & ~_holds(lanes, guard))
        _set_actions(engine, batch, count, True)
        for node in engine.noise:
            uniform_row(engine.stream, lanes.numbers[row_of(lanes, node)])
        sweep(engine.circuit, lanes, lanes.first_late, len(lanes.program), engine.stream)
        illegal = live & (illegal | ~_holds(lanes, engine.rules.joint))
        moving = live & ~(illegal & acting)
        _collect(engine, batch, moving)
        _set_actions(engine, batch, count, False)
        _swap(engine, batch, moving)
        blocked = moving & ~_holds(lanes, engine.invariant)
        if blocked:
            _swap(engine, batch, blocked)
        if illegal | blocked:
            for lane in range(LANES):
                engine.counters[Counter.ILLEGAL.value] += has(illegal & ~failed, lane)
                engine.counters[Counter.BLOCKED.value] += has(blocked & ~illegal & ~failed, lane)
        failed |= illegal | blocked
        live, count = (illegal | blocked) & acting, 0
    return failed


@inlined
def _holds(lanes: Lanes, node: int) -> np.uint64:
    return lanes.bits[np.uint32(node)] & ~lanes.undefined[np.uint32(node)]


@inlined
def _collect(engine: Engine, batch: Batch, moving: np.uint64) -> None:
    lanes = batch.lanes
    if _copy_row(lanes.numbers[row_of(lanes, engine.reward)], batch.rewards, moving):
        report_undefined(engine, -1)
    for place in range(len(batch.switches)):
        node = np.uint32(engine.next_state[np.uint32(batch.switches[place])])
        batch.other_bits[place] = lanes.bits[node]
        if lanes.undefined[node] & moving:
            report_undefined(engine, batch.switches[place])
    for place in range(len(batch.quantities)):
        variable = batch.quantities[place]
        if _copy_row(
            lanes.numbers[row_of(lanes, engine.next_state[variable])],
            batch.other_numbers[place],
            moving,
        ):
            report_undefined(engine, variable)


@inlined
def _copy_row(source: Floats, target: Floats, wanted: np.uint64) -> bool:
    """Whether a wanted value was not finite."""
    faulty = NONE
    for lane in range(LANES):
        value, old = source[lane], target[lane]
        target[lane] = value if has(wanted, lane) else old
        faulty |= bit(lane, not abs(value) < np.inf)
    return faulty & wanted != 0


@kernel
def _swap(engine: Engine, batch: Batch, wanted: np.uint64) -> None:
    """Enter the other state in these lanes; a second call goes back."""
    lanes = batch.lanes
    for place in range(len(batch.switches)):
        node = FIRST_STATE + batch.switches[place]
        differing = (lanes.bits[np.uint32(node)] ^ batch.other_bits[place]) & wanted
        batch.other_bits[place] ^= differing
        set_bits(lanes, node, lanes.bits[np.uint32(node)] ^ differing)
    for place in range(len(batch.quantities)):
        row, other = (
            lanes.numbers[row_of(lanes, FIRST_STATE + batch.quantities[place])],
            batch.other_numbers[place],
        )
        for lane in range(LANES):
            if has(wanted, lane):
                row[lane], other[lane] = other[lane], row[lane]
    sweep(engine.circuit, lanes, 0, lanes.first_late, engine.stream)

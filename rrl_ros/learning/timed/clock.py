"""Keeps the time, and the fate of each time-bounded goal (Ng Definitions 32 to 34).

Both follow the facts in the engine's state, so whatever copies or compares states has them too.
"""

from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, below, inlined, kernel, uniform
from rrl_ros.rddl.circuit import assign, settle_state
from rrl_ros.rddl.engine import NOOP, Counter, Engine

ELAPSED, DOUBT, DUES = range(3)
"""After the facts come the time, by how much less it may be, and then each goal's deadline."""
UNSET, MET, VIOLATED, LATE = 0.0, -1.0, -2.0, -3.0
"""In place of a deadline. A late goal was violated, and has been achieved since."""
SECONDS, EXCESS, NOISE = range(3)
GIVEN, ACHIEVED, REQUIRED = range(3)
WITHIN, WIDTH, STAGGERED, BEST = range(4)
ANY_ACTION = -1

_STAKE = 100.0
_FOR_SLACK = 0.1
"""The share of the stake that time to spare can earn."""
_AMPLE = 5.0
"""So many of the last action's durations to spare earn half of that."""


class Clock(NamedTuple):
    """With no durations, it stands still."""

    facts: Floats
    time: Floats
    """The two parts of the engine's state, as views."""
    first: int
    """The node at which the second begins."""
    durations: Floats
    """By action: its seconds, how many fewer it may need, and their standard deviation."""
    blocks: Ints
    goals: Ints
    """The nodes that say that it is set and that it is achieved, and its action's block."""
    terms: Floats
    """By goal: the seconds that it gets, the width of its time bound, whether it is staggered,
    and the most that it has earned.
    """
    hindsight: bool


@inlined
def is_running(clock: Clock) -> bool:
    return len(clock.durations) > 0


@kernel
def tick(clock: Clock, engine: Engine, actions: Ints) -> tuple[bool, float]:
    """Let the time of a step pass. Says whether it achieved a violated goal, and what it earned
    by those that it met.
    """
    values, time, slowest = engine.circuit.values, clock.time, NOOP
    for action in actions:
        if slowest == NOOP or clock.durations[action, SECONDS] > clock.durations[slowest, SECONDS]:
            slowest = action
    seconds = _draw(clock.durations[slowest], engine)
    began = _start(clock, engine, actions, seconds)
    now, doubt = began + seconds, time[DOUBT] + clock.durations[slowest, EXCESS]
    is_late, earned = False, 0.0
    for goal in range(len(clock.goals)):
        due = fate = time[DUES + goal]
        is_achieved = values[clock.goals[goal, ACHIEVED]] == 1.0
        if due == VIOLATED and is_achieved:
            fate = LATE
        elif due > 0 and values[clock.goals[goal, GIVEN]] != 1.0:
            fate = UNSET
        elif due > 0 and is_achieved:
            is_proper = _is_proper(clock, goal, due, actions, began - time[DOUBT])
            fate = MET if is_proper and now - doubt <= due else LATE
        elif due > 0 and now - doubt > min(due, _latest_start(clock, goal, due)):
            fate = VIOLATED
        if fate != due:
            assign(engine.circuit, clock.first + DUES + goal, fate)
            engine.counters[Counter.CHANGES.value] += 1
            is_late |= fate == LATE
            worth = _worth(due - now, doubt, seconds) if fate == MET else 0.0
            clock.terms[goal, BEST], earned = max(clock.terms[goal, BEST], worth), earned + worth
    assign(engine.circuit, clock.first + ELAPSED, now)
    assign(engine.circuit, clock.first + DOUBT, doubt)
    set_deadlines(clock, engine)
    return is_late, earned


@inlined
def _draw(duration: Floats, engine: Engine) -> float:
    if not duration[NOISE]:
        return duration[SECONDS]
    radius = np.sqrt(-2 * np.log(1 - uniform(engine.stream)))  # Box and Muller 1958
    luck = radius * np.cos(2 * np.pi * uniform(engine.stream))
    return max(duration[SECONDS] + duration[NOISE] * luck, 0.01 * duration[SECONDS])


@inlined
def _start(clock: Clock, engine: Engine, actions: Ints, seconds: float) -> float:
    """A step that would achieve a goal before its time bound opens waits until it does."""
    time = clock.time
    start = time[ELAPSED]
    for goal in range(len(clock.goals)):
        if time[DUES + goal] > 0 and engine.circuit.values[clock.goals[goal, ACHIEVED]] == 1.0:
            opens = time[DUES + goal] - clock.terms[goal, WIDTH]
            start = max(start, opens - seconds * (clock.goals[goal, REQUIRED] == ANY_ACTION))
    return start


@inlined
def _latest_start(clock: Clock, goal: int, due: float) -> float:
    is_punctual = clock.goals[goal, REQUIRED] != ANY_ACTION and clock.terms[goal, WIDTH] < np.inf
    return due - clock.terms[goal, WIDTH] if is_punctual else np.inf


@inlined
def _is_proper(clock: Clock, goal: int, due: float, actions: Ints, began: float) -> bool:
    is_taken = clock.goals[goal, REQUIRED] == ANY_ACTION
    for action in actions:
        is_taken |= clock.blocks[action] == clock.goals[goal, REQUIRED]
    return is_taken and began <= _latest_start(clock, goal, due)


@inlined
def _worth(slack: float, doubt: float, seconds: float) -> float:
    """Nearly all once the predicted time is in bounds, and down to nothing as only the most
    hopeful one is. Time to spare counts for less the more there is, which protects the tightest.
    """
    if slack < 0:
        return _STAKE * (1 - _FOR_SLACK) * (1 + slack / doubt)
    return _STAKE * (1 - _FOR_SLACK + _FOR_SLACK * slack / (slack + _AMPLE * seconds + doubt))


@inlined
def _is_new(clock: Clock, engine: Engine, goal: int) -> bool:
    values = engine.circuit.values
    is_open = values[clock.goals[goal, GIVEN]] == 1.0 and values[clock.goals[goal, ACHIEVED]] != 1.0
    return is_open and values[clock.first + DUES + goal] == UNSET and clock.terms[goal, WITHIN] > 0


@kernel
def set_deadlines(clock: Clock, engine: Engine) -> None:
    """For the goals that have just been set."""
    now, count, rank = clock.time[ELAPSED], 0, 0
    for goal in range(len(clock.goals)):
        count += _is_new(clock, engine, goal)
    for left in range(count, 0, -1):
        skipped, goal = below(engine.stream, left), 0
        while skipped or not _is_new(clock, engine, goal):
            skipped, goal = skipped - _is_new(clock, engine, goal), goal + 1
        is_staggered = clock.terms[goal, STAGGERED] != 0
        rank += is_staggered
        seconds = clock.terms[goal, WITHIN] * (rank if is_staggered else 1)
        assign(engine.circuit, clock.first + DUES + goal, now + seconds)
    settle_state(engine.circuit)


@inlined
def overdue(clock: Clock, engine: Engine, now: float) -> int:
    """How many goals that have a deadline, or had one, are achieved though it is past at `now`."""
    time, count = clock.time, 0
    for goal in range(len(clock.goals)):
        is_past = time[DUES + goal] <= VIOLATED or 0 < time[DUES + goal] < now
        count += is_past and engine.circuit.values[clock.goals[goal, ACHIEVED]] == 1.0
    return count


@inlined
def violations(clock: Clock) -> int:
    time, count = clock.time, 0
    for goal in range(len(clock.goals)):
        count += time[DUES + goal] <= VIOLATED
    return count

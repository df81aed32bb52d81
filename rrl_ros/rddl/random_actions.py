"""Draws a legal set of actions, each as likely as any other."""

from rrl_ros.kernels import Ints, below, inlined, kernel
from rrl_ros.rddl.circuit import assign, settle
from rrl_ros.rddl.engine import NOOP, Counter, Engine, legal_actions
from rrl_ros.rddl.joint_actions import Diagram, Status, refresh, sample, set_parameter

_SWEEPS = 10


@inlined
def is_joint(diagram: Diagram) -> bool:
    return len(diagram.plan.actions) > 0


@kernel
def refresh_for_state(engine: Engine, diagram: Diagram) -> int:
    for slot, node in enumerate(diagram.plan.parameters):
        set_parameter(diagram, slot, engine.circuit.values[node])
    return refresh(diagram)


@kernel
def random_action(engine: Engine, diagram: Diagram, found: Ints) -> int:
    """Fills `found`, and says how far. If nothing is legal, it does nothing."""
    return draw_action(engine, diagram, found)


@inlined
def draw_action(engine: Engine, diagram: Diagram, found: Ints) -> int:
    if is_joint(diagram):
        return _draw_set(engine, diagram, found)
    legal = engine.rules.possible
    if not engine.rules.fixed:
        legal = found[: legal_actions(engine, engine.rules, found)]
    found[0] = legal[below(engine.stream, len(legal))] if len(legal) else NOOP
    return 1


@kernel
def _draw_set(engine: Engine, diagram: Diagram, found: Ints) -> int:
    status = refresh_for_state(engine, diagram)
    if status == Status.READY:
        return sample(diagram, engine.stream, found)
    return _wander(engine, found) if status == Status.TOO_WIDE else 0


@kernel
def _wander(engine: Engine, found: Ints) -> int:
    """For constraints too entangled to count: a Markov chain whose limit is uniform.

    It flips one or two actions at a time. Until it is legal it takes every flip; from then on,
    only those that keep it so.
    """
    engine.counters[Counter.APPROXIMATE.value] += 1
    circuit, possible = engine.circuit, engine.rules.possible
    singles = legal_actions(engine, engine.rules, found)
    start = found[below(engine.stream, singles)] if singles else NOOP
    size, legal = _flip(engine, start), singles > 0
    for move in range(_SWEEPS * len(possible) * (1 if legal else 100)):
        if legal and move > _SWEEPS * len(possible):
            break
        first = possible[below(engine.stream, len(possible))]
        second = possible[below(engine.stream, len(possible))] if below(engine.stream, 2) else NOOP
        size += _flip(engine, first) + _flip(engine, second)
        settle(circuit)
        fits = size <= engine.concurrency
        if fits and circuit.values[engine.rules.joint] == 1.0:
            legal = True
        elif legal or not fits:
            size += _flip(engine, first) + _flip(engine, second)
    count = 0
    for action in possible:
        if circuit.values[engine.first_action + action]:
            found[count] = action
            count -= _flip(engine, action)
    return count if legal else 0


@inlined
def _flip(engine: Engine, action: int) -> int:
    """The change in the number of actions taken."""
    values, node = engine.circuit.values, engine.first_action + action
    if action == NOOP or values[engine.rules.guards[action]] != 1.0:
        return 0
    assign(engine.circuit, node, 1.0 - values[node])
    return 1 if values[node] else -1

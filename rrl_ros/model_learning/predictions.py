"""Asks a model what would come of a step."""

from collections.abc import Iterable

import numpy as np

from rrl_ros.kernels import Flags, Floats, Ints, kernel
from rrl_ros.model_learning.history import Step
from rrl_ros.rddl.engine import FIRST_STATE, NOOP, Engine, set_state, step
from rrl_ros.rddl.simulator import Simulator

_GLANCE, _DRAWS = 100, 1000
"""A step that has the same outcome throughout a glance is taken to have no other."""
_FEW = 6


def prediction(model: Simulator, seen: Step) -> tuple[float, bool]:
    """The chance of the next state, by sampling, and whether it has the reward right."""
    missed = np.ones(len(seen.state), np.bool_)
    chance, reward = _predict(model.engine, seen.state, seen.actions, seen.next_state, missed, True)
    model.check_defined()
    return chance, _is_close(reward, seen.reward)


def is_legality_right(model: Simulator, seen: Step) -> bool:
    model.state = seen.state
    legal = {*model.legal_actions().tolist(), NOOP}
    if seen.legal is None:
        return legal.issuperset(seen.actions.tolist()) != seen.refused
    return legal == {*seen.legal.tolist(), NOOP}


def mistakes(model: Simulator, steps: Iterable[Step]) -> int:
    """The steps with a value that it thinks impossible, another reward, or other legal actions."""

    def is_wrong(seen: Step) -> bool:
        missed = np.ones(len(seen.state), np.bool_)
        _, reward = _predict(model.engine, seen.state, seen.actions, seen.next_state, missed, False)
        return bool(missed.any()) or not (
            _is_close(reward, seen.reward) and is_legality_right(model, seen)
        )

    return sum(is_wrong(each) for each in steps if not each.refused)


def most_promising(model: Simulator, state: Floats, actions: Ints, met: Flags) -> Ints:
    """Those that are expected to make the most facts true that are not `met` yet."""
    counts = np.zeros(len(actions))
    _count_fresh(model.engine, state, actions, met, counts)
    return actions[counts == counts.max()]


def _is_close(first: float, second: float) -> bool:
    return abs(first - second) <= 1e-4 * abs(second) + 1e-6


@kernel
def _predict(
    engine: Engine, state: Floats, actions: Ints, seen: Floats, missed: Flags, weighs: bool
) -> tuple[float, float]:
    """Clears `missed` for each variable that comes out as seen. Unless it `weighs`, that is all."""
    hits, reward, nearest = 0, 0.0, -1
    for draw in range(_DRAWS if weighs else 2 * _GLANCE):
        set_state(engine, state)
        earned, same, left = step(engine, actions), 0, 0
        for variable in range(len(seen)):
            is_same = abs(engine.circuit.values[FIRST_STATE + variable] - seen[variable]) < 1e-6
            missed[variable] &= not is_same
            same, left = same + is_same, left + missed[variable]
        if same > nearest:
            reward, nearest = earned, same
        hits += same == len(seen)
        if hits == draw + 1 == _GLANCE or not (weighs or left):
            break
    return hits / (draw + 1), reward


@kernel
def _count_fresh(engine: Engine, state: Floats, actions: Ints, met: Flags, counts: Floats) -> None:
    """Each action meets the same luck."""
    luck = engine.stream[0]
    for place in range(len(actions)):
        engine.stream[0] = luck
        for _ in range(_FEW):
            set_state(engine, state)
            step(engine, actions[place : place + (actions[place] != NOOP)])
            for variable in range(len(met)):
                counts[place] += (
                    engine.circuit.values[FIRST_STATE + variable] != 0 and not met[variable]
                )

"""How well a model predicts steps that it was not learned from."""

from collections.abc import Sequence

import numpy as np

from rrl_ros.kernels import Floats, Ints, kernel
from rrl_ros.models.history import History, Step
from rrl_ros.rddl.engine import FIRST_STATE, NOOP, Engine, set_state, step
from rrl_ros.rddl.problem import Problem, check_problem
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.rddl.syntax import Domain

_GLANCE, _DRAWS = 100, 1000
"""A step that has the same outcome in a glance is taken to have no other."""


def accuracy_of(
    model: Domain, histories: Sequence[History], truths: Sequence[Problem] = ()
) -> dict[str, float | None]:
    """The shares of steps whose reward, and whose whole list of legal actions, it gets right, and
    the variational distance (Ng Eq. 2.5) from the true problems, if there are any.
    """
    distances, rewards, legality = [], [], []
    for number, history in enumerate(histories):
        learned = Simulator(check_problem(model, history.problem.instance))
        true = Simulator(truths[number]) if truths else None
        for each in history.steps:
            legality.append(is_legality_right(learned, each))
            if each.refused:
                continue
            chance, reward = prediction(learned, each)
            distances += [abs(chance - prediction(true, each)[0])] if true else []
            rewards += (
                [] if np.isnan(each.reward) else [np.isclose(reward, each.reward, 1e-4, 1e-6)]
            )
    found: dict[str, list] = {
        "variational_distance": distances,
        "rewards_right": rewards,
        "legality_right": legality,
    }
    return {key: float(np.mean(each)) if each else None for key, each in found.items()}


def is_legality_right(model: Simulator, seen: Step) -> bool:
    model.state = seen.state
    legal = {*model.legal_actions().tolist(), NOOP}
    if seen.legal is None:
        return legal.issuperset(seen.actions.tolist()) != seen.refused
    return legal == {*seen.legal.tolist(), NOOP}


def prediction(model: Simulator, seen: Step, draws: int = _DRAWS) -> tuple[float, float]:
    """The chance of the next state, by sampling, and the reward that goes with it."""
    found = _predict(model.engine, seen.state, seen.actions, seen.next_state, draws)
    model.check_defined()
    return found


@kernel
def _predict(
    engine: Engine, state: Floats, actions: Ints, seen: Floats, draws: int
) -> tuple[float, float]:
    hits, reward = 0, 0.0
    for draw in range(draws):
        set_state(engine, state)
        earned, is_hit = step(engine, actions), True
        for variable in range(len(seen)):
            is_hit &= abs(engine.circuit.values[FIRST_STATE + variable] - seen[variable]) < 1e-6
        reward = earned if is_hit or not hits else reward
        hits += is_hit
        if hits == draw + 1 == _GLANCE:
            return 1.0, reward
    return hits / draws, reward

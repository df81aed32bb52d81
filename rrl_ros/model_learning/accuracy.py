"""How well a model predicts steps that it was not learned from."""

from collections.abc import Sequence

import numpy as np

from rrl_ros.model_learning.history import History
from rrl_ros.model_learning.predictions import is_legality_right, prediction
from rrl_ros.rddl.problem import Problem, check_problem
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.rddl.syntax import Domain


def accuracy_of(
    model: Domain, histories: Sequence[History], truths: Sequence[Problem] = ()
) -> dict[str, float | None]:
    """The shares of steps whose reward, whole list of legal actions and ending it gets right,
    and the variational distance (Ng Eq. 2.5) from the true problems, if there are any.
    """
    distances, rewards, legality, endings = [], [], [], []
    for number, history in enumerate(histories):
        learned = Simulator(check_problem(model, history.problem.instance))
        true = Simulator(truths[number]) if truths else None
        for each in history.steps:
            legality.append(is_legality_right(learned, each))
            learned.state = each.next_state
            endings.append(learned.terminal == each.terminal)
            if each.refused:
                continue
            chance, is_right = prediction(learned, each)
            distances += [abs(chance - prediction(true, each)[0])] if true else []
            rewards += [] if np.isnan(each.reward) else [is_right]
    found: dict[str, list] = {
        "variational_distance": distances,
        "rewards_right": rewards,
        "legality_right": legality,
        "termination_right": endings,
    }
    return {key: float(np.mean(each)) if each else None for key, each in found.items()}

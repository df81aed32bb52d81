import numpy as np
import pytest

from rrl_ros.learning.q_learning.double_q import new_learner, td_error, update


def learner_with(weights):
    return new_learner(np.array(weights, float), None)._replace(alpha=0.5, trace_decay=0.5)


def test_the_target_weights_value_the_next_action():
    learner = learner_with([1, 2, 4])
    learner.weights[2] = 10
    assert td_error(learner, [0, 1], -1, 0.9, [2]) == pytest.approx(-1 + 0.9 * 4 - 3)


def test_traces_replace_and_fade():
    learner = learner_with([0, 0, 0])
    update(learner, [0, 1], 4.0, 0.9)
    assert learner.weights.tolist() == [1, 1, 0]
    update(learner, [1, 2], 8.0, 0.9)
    assert learner.weights == pytest.approx([1 + 2 * 0.45, 1 + 2, 2])

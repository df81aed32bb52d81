import numpy as np
import pytest

from rrl_ros.learning.double_q import Rates, end_episode, new_learner, td_error, update

RATES = Rates(alpha=0.5, gamma=0.9, trace_decay=0.5)


def test_the_target_weights_value_the_next_action_until_the_episode_ends():
    learner = new_learner(np.array([1.0, 2.0, 4.0]))
    learner.weights[2] = 10
    assert td_error(learner, RATES, [0, 1], 0, -1, [2]) == pytest.approx(-1 + 0.9 * 4 - 3)
    end_episode(learner)
    assert td_error(learner, RATES, [0, 1], 0, -1, [2]) == pytest.approx(-1 + 0.9 * 10 - 3)


def test_the_action_gap_takes_a_share_of_the_regret_off_the_target():
    learner = new_learner(np.zeros(1))
    assert td_error(learner, RATES._replace(action_gap=0.25), [0], 2.0, 1.0, []) == 0.5


def test_traces_replace_and_fade():
    learner = new_learner(np.zeros(3))
    update(learner, RATES, [0, 1], 4.0)
    assert learner.weights.tolist() == [1, 1, 0]
    update(learner, RATES, [1, 2], 8.0)
    assert learner.weights == pytest.approx([1 + 2 * 0.45, 1 + 2, 2])

from itertools import product

import numpy as np
import pytest

from rrl_ros.learning.actor_critic.experience import look_ahead
from rrl_ros.learning.actor_critic.pruning import Surgeon, pruned
from rrl_ros.learning.actor_critic.selection import relevances
from rrl_ros.learning.validation import shares_of


@pytest.mark.parametrize("run", [look_ahead, look_ahead.py_func])
def test_advantages_stop_at_the_end_of_an_episode(run):
    rewards, discounts, values = np.array([[1, 2, 8], [0.5, 0, 0], [4, 6, 5]], float)
    run(rewards, discounts, values, 0.5, advantages := np.empty(3))
    assert advantages.tolist() == [(1 + 0.5 * 6 - 4) + 0.25 * (2 - 6), 2 - 6, 8 - 5]


def test_relevance_is_eq_3_1_on_the_difference_between_two_actions():
    random = np.random.default_rng(0)
    left, right = (random.integers(2, size=(200, 2, size), dtype=np.uint8) for size in (4, 3))
    left *= left[:, :, :1]
    gains, variances = random.normal(size=200), random.uniform(size=200)
    found = relevances(left, right, gains, variances)
    for negated, first, last in product(range(2), range(4), range(3)):
        difference = (left[:, :, first] & (right[:, :, last] ^ negated)) @ np.array([1, -1])
        expected = abs(difference @ gains) / np.sqrt(difference**2 @ variances)
        assert found[negated, first, last] == pytest.approx(expected, rel=1e-2)


def test_pruning_hands_a_weight_to_its_simpler_twin_and_keeps_what_matters():
    gradients = 7 * np.array([[1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]], np.float32)

    def is_no_worse(weights):
        return weights[0] + weights[1] > 1.5 and weights[2] > 0

    found = pruned(
        Surgeon.of(np.array([1, 1, 0.1, 3]), gradients), np.array([4, 1, 1, 1]), is_no_worse
    )
    assert found == pytest.approx([0, 2, 0.1, 0], abs=0.01)


@pytest.mark.parametrize(("first", "stop"), [(0, 0), (0, 7), (2, 3), (5, 13)])
def test_tasks_take_turns(first, stop):
    expected = np.bincount(np.arange(first, stop) % 3, minlength=3)
    assert shares_of(first, stop, 3).tolist() == expected.tolist()

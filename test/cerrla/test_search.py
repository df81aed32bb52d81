"""Sarjant's chapter 4, in numbers that can be checked by hand."""

import numpy as np
import pytest

from rrl_ros.cerrla.conditions import Draft
from rrl_ros.cerrla.distributions import Distributions, Sample, kl_sizes
from rrl_ros.cerrla.elites import Elites


def distributions(*sizes):
    made = Distributions()
    for number, size in enumerate(sizes):
        owner = made.add(Draft(f"{number}.0"), 0)
        made.fill(owner, [Draft(f"{number}.{slot}") for slot in range(1, size)])
    return made


def sample(*cells):
    return Sample(*np.array(cells).reshape(-1, 2).T)


def test_kl_size_runs_from_the_number_of_rules_to_zero():
    chances = np.array([[0.25] * 4, [1, 0, 0, 0], [0.5, 0.5, 0, 0], [1, 0, 0, 0]])
    assert kl_sizes(chances, np.array([4, 4, 4, 1])) == pytest.approx([4, 0, 2, 1])


def test_sampling_follows_usage_position_and_chances():
    made, random = distributions(2, 1, 1), np.random.default_rng(0)
    made.usage[:], made.position[:], made.chances[0] = (1, 1, 0.2), (0.9, 0.1, 0.5), (0.3, 0.7)
    policies = [[each.action for each in made.drafts(made.sample(random))] for _ in range(2000)]
    assert all(each[0] == "1.0" for each in policies if len(each) == 2)
    assert np.mean(["2.0" in each for each in policies]) == pytest.approx(0.2, abs=0.03)
    assert np.mean(["0.1" in each for each in policies]) == pytest.approx(0.7, abs=0.03)


def test_an_update_moves_towards_the_rules_that_elites_used():
    made = distributions(2, 2, 2, 2)
    made.count(sample((0, 1), (1, 0), (3, 0)), 1)
    made.count(sample((0, 1)), 1)
    gaps = made.update(2, 0.1, np.array([True, True, True, False]))
    assert made.chances == pytest.approx(
        np.array([[0.45, 0.55], [0.55, 0.45], [0.5, 0.5], [0.5, 0.5]])
    )
    assert made.usage == pytest.approx([0.55, 0.5, 0.45, 0.5])
    assert made.position == pytest.approx([0.5 + 0.1 * (0.25 - 0.5), 0.5, 0.5, 0.5])
    assert gaps.tolist() == [0.5, 0.5, 1, 1]  # one that was not updated has not converged


def test_a_rule_that_branches_off_leaves_its_share_to_the_rest():
    made = distributions(3)
    made.chances[0] = 0.1, 0.6, 0.3
    made.remove(0, 1)
    assert made.chances[0] == pytest.approx([0.25, 0, 0.75])
    assert made.sizes.tolist() == [2]


@pytest.mark.parametrize(
    ("values", "elite"),
    [
        ([1, 5, 3, 4], {1, 3}),
        ([9, 1, 2, 3, 4, 5], {4, 5}),  # the best has left the window
        ([1, 4, 4, 4], {1, 2, 3}),
        ([0, 0, 1, 0], {2}),
        ([2, 2, 2], set()),
    ],
)
def test_elites_are_the_best_in_a_window(values, elite):
    members = np.zeros(len(values))
    elites = Elites(lambda used, weight: np.add.at(members, used.owners, weight))
    for number, value in enumerate(values):
        elites.add(sample((number, 0)), value, least=2, window=5)
    assert {*members.nonzero()[0]} == elite

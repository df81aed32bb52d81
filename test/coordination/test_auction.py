"""Algorithm 19 and what is added to it, on bids that are given."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rrl_ros.coordination.auction import auction, plain_auction
from rrl_ros.coordination.market import Bid, Goal, new_market
from rrl_ros.coordination.rota import rota_of, rounds_of

NO = np.inf


def market(lots, *bids, promised=0):
    """A bid has the seconds until each goal's last action, from anywhere, and those of it."""
    offers = [
        Bid(0, 0.0, np.array([leads], float), np.array(finals, float)) for leads, finals in bids
    ]
    return new_market(["here"], lots, offers, promised)


def lot(size=1, opens=0.0, closes=NO):
    return tuple(Goal("", str(part), "here", "here", opens, closes) for part in range(size))


@pytest.mark.parametrize("method", [plain_auction, auction])
def test_example_39(method):
    bids = ([200, 300], [50, 50]), ([250, NO], [50, NO]), ([NO, 300], [NO, 100])
    rota = method(market([lot(2, 100, 400)], *bids))
    assert rounds_of(rota) == [[1], [0], []]
    assert rota.pins.tolist() == [300, 300]


def test_trades_mend_the_incompleteness_of_theorem_8():
    quick, slow = ([10, 10, 20, 20], [10] * 4), ([15, 15, NO, NO], [10, 10, NO, NO])
    both = market([lot(2, closes=30)] * 2, quick, quick, slow, slow)
    assert plain_auction(both).sizes.sum() == 2
    assert (auction(both).owners // 2).tolist() == [1, 1, 0, 0]


def test_an_urgent_goal_goes_ahead_of_a_commitment():
    urgent = market([lot(closes=100), lot(closes=35)], ([10, 20], [10, 10]), promised=1)
    assert rounds_of(plain_auction(urgent)) == [[0]]
    assert rounds_of(auction(urgent, rota_of(urgent, [[0]], np.zeros(0)))) == [[1, 0]]


def test_a_promise_is_not_traded_for_more_new_goals():
    lots = [lot(closes=50), lot(closes=50), lot(closes=50)]
    bid = [40, 10, 10], [10, 10, 10]
    assert auction(market(lots, bid)).owners.tolist() == [-1, 0, 0]
    promised = market(lots, bid, promised=1)
    assert rounds_of(auction(promised, rota_of(promised, [[0]], np.zeros(0)))) == [[0]]


def test_no_robot_idles_while_another_has_a_queue():
    rota = auction(market([lot()] * 6, *[([10] * 6, [10] * 6)] * 3))
    assert rota.sizes.tolist() == [2, 2, 2]


@given(
    arrays(float, (2, 5, 3), elements=st.sampled_from([1, 2, 3, 5, 8, 13, NO]), fill=st.nothing())
)
def test_the_assignment_finds_what_enumeration_does(table):
    leads, finals = table
    ends = [max(leads[c, range(3)]) + max(finals[c, range(3)]) for c in permutations(range(5), 3)]
    rota = plain_auction(market([lot(3, closes=20)], *zip(leads, finals, strict=True)))
    end = rota.pins[0] + max(finals[rota.owners, range(3)]) if rota.sizes.any() else NO
    assert end == (min(ends) if min(ends) <= 20 else NO)

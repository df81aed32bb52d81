"""Both methods, with the real bidder, against an independent checker and optimum."""

import numpy as np
import pytest
from allocating import bidder_for, chart_for, lots_for, scheduled
from fleets import Fleet, Order, random_fleet
from optimum import optimum
from searching import liking

from rrl_ros.coordination.bidding import Bidder
from rrl_ros.coordination.methods import by_auction, by_planner
from rrl_ros.coordination.planner import improve
from rrl_ros.coordination.repertoire import Repertoire
from rrl_ros.domains.service_robot import HIDDEN, generate
from rrl_ros.learning.timed.durations import Durations, Guess
from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.site import SKILLS

ALL = set(SKILLS)
LINE = Fleet(
    {"r": (0, 0), "a": (5, 0), "b": (10, 0), "ana": (20, 0)}, {"a", "b"}, {"r": (0.5, ALL)},
    {"mug": "a", "pen": "a"}, [Order("1", ("mug",), "ana", 0, 100)],
)  # fmt: skip


@pytest.mark.parametrize("seed", range(4))
def test_the_solver_alone_and_the_auction_reach_the_optimum(policy, seed):
    fleet = random_fleet(seed, robots=3, requests=10)
    solved = scheduled(fleet, policy, lambda market, rota: improve(market, rota, 60))
    assert solved.is_optimal and solved.refusals
    assert (
        len(solved.awards) == optimum(fleet) == len(scheduled(fleet, policy, by_auction()).awards)
    )


@pytest.mark.parametrize("seed", range(12))
def test_an_item_that_is_asked_for_again_is_fetched_from_where_it_was_left(policy, seed):
    fleet = random_fleet(seed, robots=3, requests=14, load=0.6, repeats=True, places=6)
    awards = scheduled(fleet, policy, by_planner(5) if seed % 3 else by_auction()).awards
    assert any(each.goal.available for each in awards)


def test_a_joint_goal_is_refused_whole_even_if_one_item_is_there_already(policy):
    fleet = LINE._replace(
        items={"mug": "b", "pen": "a"}, orders=[Order("1", ("mug", "pen"), "b", 0, 9)]
    )
    assert len(scheduled(fleet, policy, by_auction()).refusals) == 2


def test_a_bid_is_from_each_place_that_a_commitment_could_leave_the_robot(policy):
    bid = bidder_for(policy, 0.5, ALL).bid(chart_for(LINE), lots_for(LINE)[0], "r")
    assert bid.leads[:, 0] == pytest.approx([10 + 50, 50, 10 + 50, 30 + 50])
    assert bid.finals.tolist() == [12]


def test_a_bid_goes_by_the_durations_that_were_learned(policy):
    durations = Durations()
    for seconds in [28, 32] * 40:
        durations.note(Ground("give", ("r", "cup", "ben")), seconds)
    bidder = Bidder(Repertoire(policy, SKILLS), {"give": Guess(5, spread=0)}, durations)
    assert bidder.bid(chart_for(LINE), lots_for(LINE)[0], "r").finals == pytest.approx(
        30 + 2 * 2, abs=0.1
    )


def test_no_way_is_no_bid_even_if_driving_has_taken_no_time_by_the_metre(policy):
    chart = chart_for(LINE)
    chart.metres[:, -1] = np.inf
    bidder = Bidder(Repertoire(policy, SKILLS), {"move": Guess(3, 0)}, Durations())
    assert np.isposinf(bidder.bid(chart, lots_for(LINE)[0], "r").leads).all()


def test_a_policy_that_has_to_explore_for_a_goal_bids_dear(policy):
    wanderer = liking(generate(0), HIDDEN, move=1.0)
    dear, cheap = (
        bidder_for(each, 0.5, ALL, afresh=True).bid(chart_for(LINE), lots_for(LINE)[0], "r").leads
        for each in (wanderer, policy)
    )
    assert np.isfinite(dear).all() and (dear > 2 * cheap).all()


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"robots": {"r": (0.5, ALL - {"give"})}}, "no skill: no robot has the skills for it"),
        ({"orders": [Order("1", ("mug", "pen"), "b", 0, 900)]}, "no skill: fewer than 2 robots"),
        ({"orders": [Order("1", ("mug",), "ana", 0, 70)]}, "too late by 2.0 s, even if nothing"),
        (
            {"orders": [Order("0", ("pen",), "b", 0, 50), Order("1", ("mug",), "b", 0, 90)]},
            "too late by 10.0 s, after the robots' other work",
        ),
    ],
)
def test_a_goal_that_nobody_takes_has_its_reason(policy, changes, reason):
    assert (
        scheduled(LINE._replace(**changes), policy, by_auction()).refusals[0][1].startswith(reason)
    )

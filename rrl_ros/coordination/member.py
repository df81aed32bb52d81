"""A robot's side of a fleet's auctions."""

from itertools import chain, product

import numpy as np

from rrl_ros.coordination.bidding import Bidder, Chart
from rrl_ros.coordination.market import IN_HAND, Bid, Tender
from rrl_ros.coordination.repertoire import Repertoire, Sort
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.timed.durations import Durations
from rrl_ros.robot.beliefs import Beliefs
from rrl_ros.robot.site import Site
from rrl_ros.robot.timetable import Mileage, first_guesses


class Member:
    def __init__(self, site: Site, policy: Policy, durations: Durations) -> None:
        self._briefing, self._mileage = site.briefing, Mileage(site)
        repertoire = Repertoire(policy, site.briefing.skills)
        for source, to in product(Sort, (Sort.TABLE, Sort.PERSON, Sort.STRANGER)):
            if (source, to) != (Sort.NO_ITEM, Sort.TABLE):
                repertoire.plans(source, to)  # now, or its first bids would come too late
        self._bidder = Bidder(repertoire, first_guesses(site), durations)

    def bid(self, tender: Tender, beliefs: Beliefs) -> Bid:
        places, stands = [*tender.places, IN_HAND], self._mileage.stands(beliefs)
        stands[IN_HAND] = beliefs.pose
        metres = self._mileage.among(places, stands)
        is_cut_off = self._mileage.distances.is_cut_off
        cut_off = [n for n, e in enumerate(tender.places) if e in stands and is_cut_off(stands[e])]
        metres[cut_off] = metres[:, cut_off] = np.inf
        chart = Chart(places, self._briefing.tables, metres, {*places} - stands.keys())
        return self._bidder.bid(chart, [*chain(*tender.lots)], IN_HAND, tender.time)

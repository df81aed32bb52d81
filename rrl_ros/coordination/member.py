"""A robot's side of a fleet's auctions."""

from itertools import chain, product

import numpy as np

from rrl_ros.coordination.bidding import Bidder, Chart
from rrl_ros.coordination.market import IN_HAND, Bid, Goal, Tender
from rrl_ros.coordination.repertoire import Repertoire, Sort
from rrl_ros.robot.deciding.decisions import Decision
from rrl_ros.robot.deciding.mind import Mind
from rrl_ros.robot.deciding.timetable import Mileage, first_guesses
from rrl_ros.robot.perceiving.beliefs import Beliefs
from rrl_ros.robot.site import Site

_FETCHING, _FINISHING = ("pick_up", "take"), ("put_down", "give", "talk_to_person")
"""These run to their end. Any drive can be cut short."""


class Member:
    def __init__(self, site: Site, mind: Mind) -> None:
        self._site, self._mind, self._mileage = site, mind, Mileage(site)
        self._rehearse()

    def _rehearse(self) -> None:
        mind = self._mind
        repertoire = Repertoire(mind.policy, self._site.briefing.skills)
        for source, to in product(Sort, (Sort.TABLE, Sort.PERSON, Sort.STRANGER)):
            if (source, to) != (Sort.NO_ITEM, Sort.TABLE):
                repertoire.plans(source, to)  # now, or its first bids would come too late
        self._bidder = Bidder(repertoire, first_guesses(self._site), mind.durations)
        self._lessons = mind.lessons

    def bid(self, tender: Tender, beliefs: Beliefs) -> Bid:
        """From the state that its present action will leave it in, with its policy of the day."""
        if self._lessons != self._mind.lessons:
            self._rehearse()
        skill, subject, began = self._busy_with()
        left = max(0.0, began + self._bidder.seconds(skill) - tender.time) if skill else 0.0

        def afterwards(goal: Goal) -> Goal:
            is_fetched = goal.item == subject and skill in _FETCHING
            return goal._replace(source=IN_HAND) if is_fetched else goal

        goals = [*map(afterwards, chain(*tender.lots))]
        bid = self._bidder.bid(self._chart(tender, beliefs), goals, IN_HAND, tender.time)
        bid.leads[bid.place] += left
        if skill in _FINISHING:
            ending = [number for number, goal in enumerate(goals) if goal.item == subject]
            bid.leads[bid.place, ending], bid.finals[ending] = 0.0, left
        return bid

    def _busy_with(self) -> tuple[str, str, float]:
        """A skill that cannot be cut short, its item or person, and when it began."""
        if (doing := self._mind.doing) and doing[0].name in (*_FETCHING, *_FINISHING):
            return doing[0].name, Decision(doing[0]).arguments[0], doing[1]
        return "", "", 0.0

    def _chart(self, tender: Tender, beliefs: Beliefs) -> Chart:
        places, stands = [*tender.places, IN_HAND], self._mileage.stands(beliefs)
        stands[IN_HAND] = beliefs.pose
        metres = self._mileage.among(places, stands)
        is_cut_off = self._mileage.distances.is_cut_off
        cut_off = [n for n, e in enumerate(tender.places) if e in stands and is_cut_off(stands[e])]
        metres[cut_off] = metres[:, cut_off] = np.inf
        return Chart(places, self._site.briefing.tables, metres, {*places} - stands.keys())

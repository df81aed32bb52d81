"""Puts a fleet of fleets.py to the allocators."""

import math

import numpy as np
from fleets import SECONDS, check

from rrl_ros.coordination.bidding import Bidder, Chart
from rrl_ros.coordination.market import Goal
from rrl_ros.coordination.repertoire import Repertoire
from rrl_ros.coordination.schedule import Scheduler
from rrl_ros.learning.timed.durations import Durations, Guess

_repertoires = {}


def chart_for(fleet):
    points = fleet.places.values()
    metres = np.array([[math.dist(one, other) for other in points] for one in points])
    return Chart([*fleet.places], fleet.tables, metres)


def bidder_for(policy, speed, skills, *, afresh=False):
    key = id(policy), (*sorted(skills), "localise")
    if afresh or key not in _repertoires:
        _repertoires[key] = Repertoire(policy, key[1])
    guesses = {name: Guess(seconds, spread=0) for name, seconds in SECONDS.items()}
    return Bidder(_repertoires[key], guesses | {"move": Guess(0, 1 / speed, 0)}, Durations())


def lots_for(fleet):
    return [
        tuple(Goal(o.id, item, fleet.items[item], o.to, o.at, o.due) for item in o.items)
        for o in fleet.orders
    ]


def scheduled(fleet, policy, method, **options):
    """Once the checker has passed it."""
    bidders = {name: bidder_for(policy, *robot, **options) for name, robot in fleet.robots.items()}
    schedule = Scheduler(chart_for(fleet), bidders, method).allocate(lots_for(fleet))
    check(fleet, **schedule.described())
    return schedule

"""A scenario as a fleet's problem, with every request known and every person found."""

import math
from pathlib import Path

from rrl_ros.coordination.bidding import Bidder, Chart
from rrl_ros.coordination.market import Goal, Lot, into_lots
from rrl_ros.coordination.pddl.export import Fleet
from rrl_ros.coordination.pddl.plans import Setting
from rrl_ros.coordination.repertoire import Repertoire
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.timed.durations import Durations, Guess
from rrl_ros.robot.deciding.timetable import first_guesses
from rrl_ros.robot.navigation.distances import path_lengths
from rrl_ros.scenario.scenario import Scenario


def chart_of(scenario: Scenario) -> Chart:
    stands = {name: surface.stand for name, surface in scenario.surfaces.items()}
    stands |= {name: robot.start for name, robot in scenario.truth.robots.items()}
    floor = scenario.site.floor
    metres = path_lengths(floor, floor.clearance(scenario.boxes), [*stands.values()])
    return Chart([*stands], scenario.site.briefing.tables, metres)


def lots_of(scenario: Scenario) -> list[Lot]:
    sources = scenario.site.briefing.items
    return into_lots(
        (Goal(w.id, w.item, sources[w.item], w.to, w.at, w.at + (w.within or math.inf)), w.together)
        for w in scenario.truth.wishes
    )


def fleet_of(scenario: Scenario) -> Fleet:
    robots = scenario.truth.robots
    return Fleet(
        chart_of(scenario),
        {name: each.speed for name, each in robots.items()},
        {name: each.skills for name, each in robots.items()},
        {name: each.seconds for name, each in first_guesses(scenario.site).items()},
        scenario.site.briefing.items,
        lots_of(scenario),
    )


def setting_of(scenario: Scenario, mapping: Path, seconds: float) -> Setting:
    """Only what the robots are told."""
    told, skills = scenario.site.briefing, {n: e.skills for n, e in scenario.truth.robots.items()}
    return Setting(
        mapping, skills, (*told.items,), (*told.tables,), told.people, told.roster, seconds
    )


def bidders_of(scenario: Scenario, policy: Policy) -> dict[str, Bidder]:
    """They have learned no durations, and take the first estimates for exact."""
    robots = scenario.truth.robots
    exact = {name: Guess(e.seconds, spread=0) for name, e in first_guesses(scenario.site).items()}
    repertoires = {each.skills: Repertoire(policy, each.skills) for each in robots.values()}
    return {
        name: Bidder(
            repertoires[each.skills], exact | {"move": Guess(0, 1 / each.speed, 0)}, Durations()
        )
        for name, each in robots.items()
    }

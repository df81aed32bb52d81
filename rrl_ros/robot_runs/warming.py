"""Has a robot make its first decision before its process starts."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from rrl_ros.coordination.market import Bid, Goal, new_market
from rrl_ros.coordination.methods import while_working
from rrl_ros.coordination.rota import new_rota
from rrl_ros.learning.storage import load
from rrl_ros.robot.deciding.executive import Executive
from rrl_ros.robot.deciding.mind import searches
from rrl_ros.robot.deciding.notebook import Notebook
from rrl_ros.robot.perceiving.beliefs import Beliefs
from rrl_ros.robot_runs.processes import RunOptions, Sim, namespaces_for
from rrl_ros.scenario.scenario import Scenario


def warm_up(scenario: Scenario, policy: Path, options: RunOptions) -> bool:
    """Refuses a policy for another domain, and compiles the kernels that the agent will load.

    Says whether the robot is to expect deadlines.
    """
    search, deadline_search = searches(options.search_time)
    executive = Executive(
        scenario.site, load(policy), 0, search, options.memory, deadline_search=deadline_search
    )
    executive.decide(Beliefs())
    executive.mind.load_kernels()
    is_open_ended = options.stay or options.sim == Sim.NONE
    is_possible = is_open_ended or any(wish.within for wish in scenario.truth.wishes)
    return is_possible and executive.mind.expect_deadlines()


def warm_up_fleet(scenario: Scenario, policy: Path, options: RunOptions) -> None:
    warm_up(scenario, policy, replace(options, search_time=options.search_time or 0, memory=None))
    if options.memory:  # refuses a damaged one, at which the robot's node would only die
        for namespace in namespaces_for([*scenario.truth.robots]).values():
            notebook = Notebook(options.memory / namespace, load(policy))
            notebook.policy()
            notebook.durations()
    lots, bid = [(Goal("1", "item", "here", "here"),)], Bid(0, 0.0, np.ones((1, 1)), np.ones(1))
    market = new_market(["here"], lots, [bid])
    while_working(options.coordination, 0)(market, new_rota(market))

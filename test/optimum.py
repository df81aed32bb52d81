"""The most that a fleet can serve, by a model that shares nothing with the planner's: any two
deliveries of one robot keep apart, in one order or the other. Each item is asked for once.
"""

from itertools import combinations
from math import ceil, floor

from fleets import SECONDS
from ortools.sat.python import cp_model

MILLI = 1000


def optimum(fleet, seconds=60.0):
    """None, if it is not proven in time. That is the solver's count of work, whatever the load."""
    model, jobs = cp_model.CpModel(), []
    for order in fleet.orders:
        last = SECONDS[fleet.handling(order.to, order.to)[1]]
        window = ceil(order.at * MILLI), floor((order.due - last) * MILLI)
        is_served, start = model.new_bool_var(""), model.new_int_var(*window, "")
        for item in order.items:
            source = fleet.items[item]
            needs = {"move", *fleet.handling(source, order.to)}
            able = [name for name, (_, skills) in fleet.robots.items() if needs <= skills]
            takes = {name: model.new_bool_var("") for name in able}
            model.add(sum(takes.values()) == is_served)
            jobs.append((order, source, last, start, window, takes))

    def lead(robot, place, job):
        order, source, *_ = job
        driving = fleet.drive(robot, place, source) + fleet.drive(robot, source, order.to)
        return driving + SECONDS[fleet.handling(source, order.to)[0]]

    for job in jobs:
        for robot, takes in job[5].items():
            model.add(job[3] >= ceil(MILLI * lead(robot, robot, job))).only_enforce_if(takes)
    for pair in combinations(jobs, 2):
        for robot in [each for each in pair[0][5] if each in pair[1][5]]:
            ways = [~job[5][robot] for job in pair]
            for one, other in (pair, pair[::-1]) if pair[0][0] != pair[1][0] else ():
                gap = ceil(MILLI * (one[2] + lead(robot, one[0].to, other)))
                if one[4][0] + gap <= other[4][1]:
                    ways.append(model.new_bool_var(""))
                    model.add(one[3] + gap <= other[3]).only_enforce_if(ways[-1])
            model.add_bool_or(ways)
    model.maximize(sum(takes for job in jobs for takes in job[5].values()))
    solver = cp_model.CpSolver()
    solver.parameters.max_deterministic_time, solver.parameters.num_workers = seconds, 8
    return round(solver.objective_value) if solver.solve(model) == cp_model.OPTIMAL else None

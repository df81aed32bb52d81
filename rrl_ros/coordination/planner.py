"""Plans the whole fleet's work at once, with CP-SAT."""

import math
from collections import defaultdict

import numpy as np
from ortools.sat.python import cp_model

from rrl_ros.coordination.market import Market
from rrl_ros.coordination.rota import Rota, rota_of, sold_lots

ARC_LIMIT = 300_000
"""Robots times goals squared. Beyond it, even stating the problem takes seconds."""
_TICKS = 1000
"""In a second. Durations are rounded up and deadlines down, so a plan holds in real numbers."""
_DEPOT = -1


def _up(seconds: float) -> int:
    return math.ceil(seconds * _TICKS - 1e-6)


class _Model:
    """Each robot's round is a circuit, which skips the goals that it does not take."""

    def __init__(self, market: Market) -> None:
        self._market, self.model = market, cp_model.CpModel()
        model, lots = self.model, range(len(market.worths))
        from_start = market.leads[np.arange(len(market.places)), market.places]
        self._earliest = np.maximum(market.opens, market.ready[:, None] + market.leads.min(axis=1))
        self._first = np.maximum(market.opens, market.ready[:, None] + from_start)
        work = np.nan_to_num(market.leads, posinf=0).max(axis=1) + market.finals
        horizon = np.nan_to_num(self._first, posinf=0).max() + np.nan_to_num(work, posinf=0).sum()
        self._latest = np.minimum(market.closes, horizon) - market.finals
        self.sold = [model.new_bool_var("") for _ in lots]
        self.starts = [model.new_int_var(0, _up(horizon), "") for _ in lots]
        self.arcs: dict[tuple[int, int, int], cp_model.IntVar] = {}
        self._takers: defaultdict[int, list[cp_model.IntVar]] = defaultdict(list)
        for robot in range(len(market.places)):
            self._add_round(robot)
        for goal, lot in enumerate(market.lots):
            model.add(sum(self._takers[goal]) == self.sold[lot])
        self.worth = cp_model.LinearExpr.weighted_sum(self.sold, [*map(int, market.worths)])
        model.maximize(self.worth)

    def _add_round(self, robot: int) -> None:
        market, model = self._market, self.model
        is_able = np.isfinite(self._first[robot]) & (self._earliest[robot] <= self._latest[robot])
        goals, busy = np.flatnonzero(is_able).tolist(), []
        circuit: list[cp_model.ArcT] = []
        by_lot = defaultdict(list)

        def arc(one: int, other: int) -> cp_model.IntVar:
            self.arcs[robot, one, other] = is_used = model.new_bool_var("")
            circuit.append((one + 1, other + 1, is_used))
            return is_used

        arc(_DEPOT, _DEPOT)
        for goal in goals:
            lot, final = market.lots[goal], market.finals[robot, goal]
            start, takes = self.starts[lot], model.new_bool_var("")
            self._takers[goal].append(takes)
            by_lot[lot].append(takes)
            circuit.append((goal + 1, goal + 1, ~takes))
            bounds = _up(self._earliest[robot, goal]), -_up(-self._latest[robot, goal])
            model.add_linear_constraint(start, *bounds).only_enforce_if(takes)
            model.add(start >= _up(self._first[robot, goal])).only_enforce_if(arc(_DEPOT, goal))
            arc(goal, _DEPOT)
            for other in goals:
                gap = final + market.leads[robot, market.destinations[goal], other]
                is_in_time = self._earliest[robot, goal] + gap <= self._latest[robot, other]
                if is_in_time and market.lots[other] != lot:
                    later = self.starts[market.lots[other]]
                    model.add(later >= start + _up(gap)).only_enforce_if(arc(goal, other))
            # Implied, but it lets the solver see that a robot is overbooked.
            lead = _up(market.leads[robot, :, goal].min())
            busy.append(
                model.new_optional_fixed_size_interval_var(
                    start - lead, lead + _up(final) - 1, takes, ""
                )
            )
        model.add_circuit(circuit)
        model.add_no_overlap(busy)
        for parts in by_lot.values():
            model.add_at_most_one(parts)

    def rota(self, solver: cp_model.CpSolver) -> Rota:
        market, rounds = self._market, []
        following = {key[:2]: key[2] for key, arc in self.arcs.items() if solver.value(arc)}
        for robot in range(len(market.places)):
            rounds.append([goal := following[robot, _DEPOT]])
            while goal != _DEPOT:
                rounds[-1].append(goal := following[robot, goal])
        is_pinned = (np.diff(market.firsts) > 1) & [*map(solver.boolean_value, self.sold)]
        pins = np.where(is_pinned, np.array([*map(solver.value, self.starts)]) / _TICKS, np.nan)
        return rota_of(market, [each[:-1] for each in rounds], pins[market.lots])


def improve(market: Market, rota: Rota, seconds: float, seed: int = 0) -> tuple[Rota, bool]:
    """The best plan that it finds in the time, and whether none can serve more. It only looks
    for plans that beat `rota`, so there is one at every moment.
    """
    robots, goals = market.finals.shape
    if robots * goals**2 > ARC_LIMIT:
        return rota, False
    problem, solver = _Model(market), cp_model.CpSolver()
    worth = market.worths[sold_lots(market, rota)].sum()
    problem.model.add(problem.worth >= int(worth) + 1)
    solver.parameters.max_time_in_seconds, solver.parameters.random_seed = seconds, seed % 2**31
    status = solver.solve(problem.model)
    is_better = status in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    is_proven = status in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
    return problem.rota(solver) if is_better else rota, is_proven

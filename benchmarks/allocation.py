"""How many requests each method serves, and how fast a large auction is:
./run python benchmarks/allocation.py quality|size
"""

import sys
import time
from itertools import chain, count
from pathlib import Path

import numpy as np

from rrl_ros.coordination.auction import plain_auction
from rrl_ros.coordination.clearing import clear
from rrl_ros.coordination.market import Market, Tender
from rrl_ros.coordination.methods import by_auction, by_planner, while_working
from rrl_ros.coordination.rota import Rota, before, insert, window
from rrl_ros.learning.storage import load
from rrl_ros.robot_runs.default_policy import cached_folder, is_cached, train_default_policy

sys.path.append(str(Path(__file__).parents[1] / "test"))
from allocating import bidder_for, chart_for, lots_for, scheduled
from fleets import Fleet, random_fleet
from optimum import optimum

PROBLEMS = 20


def nearest_free_robot(market: Market, rota: Rota) -> tuple[Rota, bool]:
    """In the order of their opening, each goal goes to the robot that can be there first. None
    takes a goal that it would be late for.
    """
    for lot in np.argsort(market.opens[0, market.firsts[:-1]]):
        goals, chosen = range(*market.firsts[lot : lot + 2]), {}
        for goal in goals:
            arrivals = {}
            for robot in sorted({*range(len(rota.sizes))} - chosen.keys()):
                place, free = before(market, rota, robot, rota.sizes[robot])
                arrivals[robot] = free + market.leads[robot, place, goal]
            robot = min(arrivals, key=arrivals.__getitem__)
            chosen[robot] = window(market, rota, robot, rota.sizes[robot], goal)
        start = max(each[0] for each in chosen.values())
        if all(start <= each[1] for each in chosen.values()):
            for robot, goal in zip(chosen, goals, strict=True):
                rota.pins[goal] = start
                insert(market, rota, robot, rota.sizes[robot], goal)
    return rota, False


METHODS = {
    "planner": by_planner(10),
    "auction": by_auction(),
    "Algorithm 19": lambda market, _: (plain_auction(market), False),
    "nearest": nearest_free_robot,
}


def quality() -> None:
    """Each schedule passes the checker of test/fleets.py."""
    print("robots, requests, items, optimum, then items served and seconds for", *METHODS)
    rows = []
    for seed in count():
        robots, requests = 3 + seed % 3, 12 + 11 * seed % 29
        fleet = random_fleet(seed, robots, requests)
        best, figures = optimum(fleet, 20), []
        if best in (None, len(fleet.items)):
            print(robots, requests, "all can be served" if best else "unproven", flush=True)
            continue
        for method in METHODS.values():
            began = time.perf_counter()
            served = len(scheduled(fleet, POLICY, method).awards)
            figures.append((served, round(time.perf_counter() - began, 2)))
        print(robots, requests, len(fleet.items), best, *figures, flush=True)
        rows.append([(served / best, seconds) for served, seconds in figures])
        if len(rows) == PROBLEMS:
            break
    print(f"Over the {len(rows)} whose optimum is proven, and leaves something out:")
    for name, (shares, seconds) in zip(METHODS, np.transpose(rows, (1, 2, 0)), strict=True):
        cells = f"{shares.mean():.1%} | {shares.min():.1%} | {(shares == 1).sum()}"
        print(f"| {name} | {cells} | {seconds.max():.2f} s |")


def size() -> None:
    """Every robot rolls its own policy out, in this one process."""
    for load_ in (0.8, 1.6):
        fleet = random_fleet(0, 50, 500, load=load_, places=60)
        began = time.perf_counter()
        served = len(scheduled(fleet, POLICY, by_auction(), afresh=True).awards)
        print(
            f"load {load_}: {served} of {len(fleet.items)} in {time.perf_counter() - began:.1f} s"
        )
        median, most = np.percentile(one_more(fleet), (50, 100))
        print(f"  one more: {median:.3f} s, and at most {most:.3f}")


def one_more(fleet: Fleet) -> list[float]:
    """Ten come one by one. Each is a whole round of the multi-agent module, in which all robots
    bid anew for all goals, here one after the other.
    """
    later = random_fleet(0, 50, 510, places=60)
    fleet = fleet._replace(
        items=later.items | fleet.items, orders=fleet.orders + later.orders[500:]
    )
    chart, lots, seconds = chart_for(fleet), lots_for(fleet), []
    bidders = {name: bidder_for(POLICY, *robot) for name, robot in fleet.robots.items()}
    queues, method = {name: [] for name in bidders}, while_working("auction", 0)
    for known in range(500, len(lots) + 1):
        began, goals = time.perf_counter(), [*chain(*lots[:known])]
        bids = {name: bidder.bid(chart, goals, name) for name, bidder in bidders.items()}
        queues, _ = clear(Tender(0, chart.places, lots[:known]), bids, queues, (), (), method)
        seconds.append(time.perf_counter() - began)
    return seconds[1:]


if not is_cached():
    train_default_policy()
POLICY = load(cached_folder())
for warming in METHODS.values():
    scheduled(random_fleet(99, 3, 8), POLICY, warming)
{"quality": quality, "size": size}[sys.argv[1]]()

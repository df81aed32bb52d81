"""Random fleets on an open floor, and a checker of schedules that knows no allocator."""

import math
from itertools import pairwise
from random import Random
from typing import NamedTuple

SECONDS = {"pick_up": 20.0, "take": 15.0, "put_down": 10.0, "give": 12.0}
ROUNDING = 1e-4


class Order(NamedTuple):
    id: str
    items: tuple
    to: str
    at: float
    due: float


class Fleet(NamedTuple):
    """A robot has a speed and skills, and starts at the place of its own name. An order of several
    items is a joint one.
    """

    places: dict
    tables: set
    robots: dict
    items: dict
    orders: list

    def drive(self, robot, start, end):
        return math.dist(self.places[start], self.places[end]) / self.robots[robot][0]

    def handling(self, source, to):
        return (
            "pick_up" if source in self.tables else "take",
            "put_down" if to in self.tables else "give",
        )


def random_fleet(seed, robots, requests, *, load=1.6, repeats=False, places=12):
    """`load` is about the work that is asked for, over the time that the robots have."""
    random = Random(seed)
    spots = [f"table {n}" for n in range(places * 2 // 3)] + [
        f"person {n}" for n in range(places // 3)
    ]
    names = [f"robot {n}" for n in range(robots)]
    at = {name: (random.uniform(0, 30), random.uniform(0, 15)) for name in (*spots, *names)}
    members = {
        name: (
            random.choice((0.4, 0.5, 0.7)),
            {"move", *SECONDS} - ({"give"} if number % 4 == 2 else set()),
        )
        for number, name in enumerate(names)
    }
    span, items, orders = 80 * requests / robots / load, {}, []
    for number in range(requests):
        to, wanted = random.choice(spots), []
        for part in range(2 if random.random() < 0.15 else 1):
            item = f"item {random.randrange(requests // 2 + 1) if repeats else number}.{part}"
            items.setdefault(item, random.choice([each for each in spots if each != to]))
            wanted.append(item)
        opens = random.uniform(0, span)
        orders.append(
            Order(f"order {number}", tuple(wanted), to, opens, opens + random.uniform(40, 120))
        )
    return Fleet(at, {each for each in spots if "table" in each}, members, items, orders)


def check(fleet, allocated, unallocated):
    """Each entry has the keys of `rrl allocate --json`. Returns the number of items served."""
    orders = {order.id: order for order in fleet.orders}
    answered = sorted((each["id"], each["item"]) for each in (*allocated, *unallocated))
    assert answered == sorted((order.id, item) for order in fleet.orders for item in order.items)
    robots = {name: (name, 0.0) for name in fleet.robots}
    items = {item: (place, 0.0) for item, place in fleet.items.items()}
    for each in sorted(allocated, key=lambda each: (each["start"], each["robot"] is not None)):
        order, robot, (source, since) = orders[each["id"]], each["robot"], items[each["item"]]
        assert order.at - ROUNDING <= each["start"] <= each["end"] <= order.due + ROUNDING
        if robot is None:
            assert source == order.to and since <= each["start"] + ROUNDING
            continue
        (place, free), (first, last) = robots[robot], fleet.handling(source, order.to)
        assert {"move", first, last} <= fleet.robots[robot][1]
        has_it = max(free + fleet.drive(robot, place, source), since) + SECONDS[first]
        assert has_it + fleet.drive(robot, source, order.to) <= each["start"] + ROUNDING
        assert abs(each["end"] - each["start"] - SECONDS[last]) < ROUNDING
        robots[robot] = items[each["item"]] = order.to, each["end"]
    for order in fleet.orders:
        parts = [each for each in allocated if each["id"] == order.id]
        assert len(parts) in (0, len(order.items))
        for one, other in pairwise(each for each in parts if each["robot"]):
            assert one["robot"] != other["robot"]
            assert abs(one["start"] - other["start"]) < ROUNDING
    return len(allocated)

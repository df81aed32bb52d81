from random import Random

from rrl_ros.domains.building import Count, assemble, fact, numbered
from rrl_ros.errors import InputError
from rrl_ros.rddl.problem import Problem

SIZES = {"rf1": {"places": 5, "items": 3}, "rf2": {"places": 10, "items": 6}}


def generate(seed: int, places: Count = 5, items: Count = 3) -> Problem:
    """No item starts at its goal."""
    if places <= items:
        raise InputError("there must be more places than items, so that one can be parked")
    random, waypoints, objects = Random(seed), numbered("place", places), numbered("item", items)
    starts = goals = random.sample(waypoints, items)
    while any(start == goal for start, goal in zip(starts, goals, strict=True)):
        goals = random.sample(waypoints, items)
    facts = [
        *(fact("OBJECT_GOAL", *pair) for pair in zip(objects, goals, strict=True)),
        *(fact("object_at", *pair) for pair in zip(objects, starts, strict=True)),
        fact("robot_at", "tiago", waypoints[0]),
        fact("emptyhand", "tiago"),
    ]
    horizon = max(20 + 10 * items // 3, 6 * items + 2)
    return assemble(
        "robot_fetch", {"robot": ["tiago"], "waypoint": waypoints, "obj": objects}, facts, horizon
    )

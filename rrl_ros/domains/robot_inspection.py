from random import Random

from rrl_ros.domains.building import Count, assemble, fact, numbered
from rrl_ros.rddl.problem import Problem

SIZES = {"ri1": {"places": 5, "objects": 3}, "ri2": {"places": 10, "objects": 6}}


def generate(seed: int, places: Count = 5, objects: Count = 3) -> Problem:
    """The robot starts in its dock."""
    random, waypoints, things = Random(seed), numbered("place", places), numbered("object", objects)
    dock, tower = (random.sample(waypoints, places) * 2)[:2]
    facts = [
        fact("DOCK_AT", dock),
        fact("COMM_TOWER", tower),
        *(fact("OBJECT_AT", thing, random.choice(waypoints)) for thing in things),
        fact("robot_at", "rover", dock),
        *(fact(fluent, "rover") for fluent in ("docked", "has_energy", "camera_calibrated")),
    ]
    listed = {"robot": ["rover"], "waypoint": waypoints, "obj": things}
    return assemble("robot_inspection", listed, facts, max(40, 5 * (places + objects) // 2))

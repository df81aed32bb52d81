from random import Random

from rrl_ros.documents import Share
from rrl_ros.domains.building import Side, assemble, fact
from rrl_ros.errors import InputError
from rrl_ros.rddl.problem import Problem

SIZES = {"tt3": {"side": 5}, "tt6": {"side": 7}}


def generate(seed: int, side: Side = 5, extra_spares: Share = 0.0) -> Problem:
    """The goal is at the far end of the bottom row. Only `extra_spares` depends on the seed."""
    if side % 2 == 0:
        raise InputError("the side must be odd")
    random = Random(seed)
    stops = {
        (row, place): f"r{row + 1}s{place + 1}"
        for row in range(side)
        for place in range(side - row)
    }
    facts = [fact("goal-location", stops[0, side - 1]), fact("vehicle-at", stops[0, 0])]
    for (row, place), name in stops.items():
        here, right, above = (row, place), (row, place + 1), (row + 1, place)
        if right in stops:
            roads = [(here, right)] if row % 2 == 0 else []
            if row % 2 == 0 or place % 2 == 0:
                roads += [(here, above), (above, right)]
            facts += [fact("road", stops[start], stops[end]) for start, end in roads]
        if (
            row % 2
            or (row and (place == 0 or right not in stops))
            or random.random() < extra_spares
        ):
            facts.append(fact("spare-in", name))
    return assemble(
        "triangle_tireworld", {"location": [*stops.values()]}, facts, max(40, 6 * (side - 1))
    )

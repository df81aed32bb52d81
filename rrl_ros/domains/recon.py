from itertools import product
from random import Random

from rrl_ros.domains.building import Count, Side, assemble, fact, numbered
from rrl_ros.rddl.problem import Problem

SIZES = {"rc3": {"side": 3, "objects": 5}, "rc6": {"side": 4, "objects": 6}}
_TOOLS = {"probe": "WATER_TOOL", "sniffer": "LIFE_TOOL", "camera": "CAMERA_TOOL"}


def generate(seed: int, side: Side = 3, objects: Count = 5) -> Problem:
    """A square grid, with a hazard on one cell in eight."""
    random, things = Random(seed), numbered("rock", objects)
    cells = {(x, y): f"x{x + 1}y{y + 1}" for x, y in product(range(side), repeat=2)}
    base, *hazards = random.sample([*cells.values()], 1 + max(1, side**2 // 8))
    facts = [
        *(
            fact("ADJACENT", name, cells[beside])
            for (x, y), name in cells.items()
            for beside in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1))
            if beside in cells
        ),
        fact("BASE", base),
        *(fact("HAZARD", cell) for cell in hazards),
        *(fact("OBJECT_AT", thing, random.choice([*cells.values()])) for thing in things),
        *(fact(fluent, tool) for tool, fluent in _TOOLS.items()),
        *(
            fact("DAMAGE_PROB", tool, value=round(random.uniform(0.25, 0.35), 2))
            for tool in ("probe", "sniffer")
        ),
        fact("agentAt", "rover", base),
    ]
    listed = {"agent": ["rover"], "tool": [*_TOOLS], "obj": things, "pos": [*cells.values()]}
    return assemble("recon", listed, facts, 10 * max(2, round(objects * (side + 5) / 10)))

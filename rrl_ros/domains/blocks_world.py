from itertools import accumulate, pairwise
from random import Random
from typing import Annotated, Literal

from pydantic import Field

from rrl_ros.domains.building import assemble, fact, numbered
from rrl_ros.rddl.problem import Problem

SIZES = {
    f"{goal}{blocks}": {"goal": goal, "blocks": blocks}
    for goal in ("stack", "unstack", "on", "clear")
    for blocks in (5, 10)
}


def random_towers(random: Random, blocks: list[str]) -> list[list[str]]:
    """Uniform over all states. Those with k towers number the Lah number L(n, k)."""
    size = len(blocks)
    ratios = ((size - k) / (k * (k + 1)) for k in range(1, size))
    weights = list(accumulate(ratios, lambda weight, ratio: weight * ratio, initial=1.0))
    (more_than_one,) = random.choices(range(size), weights)
    cuts, order = sorted(random.sample(range(1, size), more_than_one)), random.sample(blocks, size)
    return [order[start:stop] for start, stop in pairwise([0, *cuts, size])]


def generate(
    seed: int,
    blocks: Annotated[int, Field(ge=2, le=1000)] = 5,
    goal: Literal["stack", "unstack", "on", "clear"] = "on",
) -> Problem:
    """The start is uniform over the states in which the goal does not hold yet."""
    random, names = Random(seed), numbered("b", blocks)
    while True:
        towers, (first, second) = random_towers(random, names), random.sample(names, 2)
        state = [
            *(fact("on_table", tower[0]) for tower in towers),
            *(fact("on", upper, lower) for tower in towers for lower, upper in pairwise(tower)),
            *(fact("clear", tower[-1]) for tower in towers),
        ]
        wanted, holds = {
            "stack": (fact("GOAL_STACK"), len(towers) == 1),
            "unstack": (fact("GOAL_UNSTACK"), len(towers) == blocks),
            "on": (fact("GOAL_ON", first, second), fact("on", first, second) in state),
            "clear": (fact("GOAL_CLEAR", first), fact("clear", first) in state),
        }[goal]
        if not holds:
            return assemble("blocks_world", {"block": names}, [wanted, *state], 2 * blocks)

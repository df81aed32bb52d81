"""Instances of Service Robot: from a description of the job, or at random."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import NamedTuple

from rrl_ros.documents import Share
from rrl_ros.domains.building import Count, assemble, fact, numbered
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Assignment

HIDDEN = ("PERSON_IS_AT", "PERSON_GOAL_OBJECT_AT", "PERSON_GOAL_OBJECT_WITH")
SIZES = {
    "sr1": {"people": 1, "items": 3, "tables": 3, "requests": 2},
    "sr2": {"people": 3, "items": 6, "tables": 6, "requests": 4},
    "sr3": {"people": 3, "items": 6, "tables": 6},
}
_STEPS_PER_ERRAND = 10


class Errand(NamedTuple):
    item: str
    to: str
    by: str | None = None
    """Who must be asked before it is known."""


def job(
    robot: str,
    tables: Sequence[str],
    people: Sequence[str],
    items: Mapping[str, str],
    errands: Sequence[Errand] = (),
    calling: float = 0.3,
) -> Problem:
    """Each table and person has the waypoint of their own name. The robot's is anywhere else."""

    def placed(fluents: Iterable[str], *objects: str) -> Assignment:
        at_table, with_person = fluents
        return fact(at_table if objects[-1] in tables else with_person, *objects)

    callers = dict.fromkeys(errand.by for errand in errands if errand.by)
    facts = [
        *(fact("TABLE_AT", table) for table in tables),
        *(fact("PERSON_IS_AT", person, person) for person in people),
        *(
            fact("PROB_NEED_ASSISTANCE", name, value=calling if rank else 0.5)
            for rank, name in enumerate(callers)
        ),
        *(placed(HIDDEN[1:], by, item, to) for item, to, by in errands if by),
        fact("robot_at", robot, robot),
        fact("emptyhand", robot),
        *(placed(("object_at", "object_with"), *each) for each in items.items()),
        *(
            placed(("goal_object_at", "goal_object_with"), item, to)
            for item, to, by in errands
            if not by
        ),
    ]
    objects = {
        "robot": [robot],
        "waypoint": [robot, *tables, *people],
        "person": people,
        "obj": [*items],
    }
    return assemble("service_robot", objects, facts, _STEPS_PER_ERRAND * max(2, len(errands)))


def generate(
    seed: int,
    people: Count = 3,
    items: Count = 6,
    tables: Count = 6,
    requests: Count | None = None,
    carried: Share = 0.0,
    known: Share = 0.0,
    calling: Share = 0.3,
) -> Problem:
    """Each person in turn asks for two items; by default all items are asked for.

    `carried` is the share of items that start with a person, and `known` that of the requests
    that need no talk. `calling` is the chance of a call in each step; the first person's is 0.5.
    """
    random, names, surfaces = Random(seed), numbered("person", people), numbered("table", tables)
    whereabouts = {
        item: random.choice(names if random.random() < carried else surfaces)
        for item in numbered("item", items)
    }
    errands = []
    for number, item in enumerate(random.sample([*whereabouts], min(items, requests or items))):
        elsewhere = [
            [each for each in kind if each != whereabouts[item]] for kind in (names, surfaces)
        ]
        to = random.choice(random.choice([kind for kind in elsewhere if kind]))
        errands.append(
            Errand(item, to, None if random.random() < known else names[number // 2 % people])
        )
    return job("tiago", surfaces, names, whereabouts, errands, calling)

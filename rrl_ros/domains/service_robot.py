"""Instances of Service Robot: from a description of the job, or at random."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from random import Random
from typing import NamedTuple

from rrl_ros.files import bundled
from rrl_ros.rddl.parser import read
from rrl_ros.rddl.problem import Problem, check_problem
from rrl_ros.rddl.syntax import Assignment, Domain, Instance

HIDDEN = ("PERSON_IS_AT", "PERSON_GOAL_OBJECT_AT", "PERSON_GOAL_OBJECT_WITH")
STEPS_PER_ERRAND = 10


class Errand(NamedTuple):
    item: str
    to: str
    by: str | None = None
    """Who must be asked before it is known."""


@cache
def domain() -> Domain:
    return read(bundled("rddl/service_robot/domain.rddl")).domain()


def job(
    robot: str,
    tables: Sequence[str],
    people: Sequence[str],
    items: Mapping[str, str],
    errands: Sequence[Errand] = (),
    call_chance: Mapping[str, float] | None = None,
) -> Problem:
    """Each table and person has the waypoint of their own name. The robot's is anywhere else."""

    def placed(prefixes: Iterable[str], *objects: str) -> Assignment:
        at_table, with_person = prefixes
        return Assignment(at_table if objects[-1] in tables else with_person, objects)

    callers = dict.fromkeys((errand.by for errand in errands if errand.by), 0.3)
    non_fluents = [
        *(Assignment("TABLE_AT", (table,)) for table in tables),
        *(Assignment("PERSON_IS_AT", (person, person)) for person in people),
        *(
            Assignment("PROB_NEED_ASSISTANCE", (name,), p)
            for name, p in (call_chance or callers).items()
        ),
        *(placed(HIDDEN[1:], by, item, to) for item, to, by in errands if by),
    ]
    initial_state = [
        Assignment("robot_at", (robot, robot)),
        Assignment("emptyhand", (robot,)),
        *(placed(("object_at", "object_with"), *each) for each in items.items()),
        *(
            placed(("goal_object_at", "goal_object_with"), item, to)
            for item, to, by in errands
            if not by
        ),
    ]
    objects = {
        "robot": (robot,),
        "waypoint": (robot, *tables, *people),
        "person": tuple(people),
        "obj": tuple(items),
    }
    horizon = STEPS_PER_ERRAND * max(2, len(errands))
    instance = Instance("job", domain().name, objects, non_fluents, initial_state, horizon)
    return check_problem(domain(), instance)


def generate(seed: int, people: int = 3, items: int = 6, tables: int = 6) -> Problem:
    """Most items start on a table, and most must be asked for."""
    random = Random(seed)
    names = [f"person{number + 1}" for number in range(people)]
    surfaces = [f"table{number + 1}" for number in range(tables)]
    whereabouts, errands = dict[str, str](), list[Errand]()
    for item in (f"item{number + 1}" for number in range(items)):
        whereabouts[item] = random.choice(names if random.random() < 0.25 else surfaces)
        elsewhere = [
            [each for each in kind if each != whereabouts[item]] for kind in (names, surfaces)
        ]
        if any(elsewhere) and (random.random() < 0.9 or not errands):
            to = random.choice(random.choice([kind for kind in elsewhere if kind]))
            errands.append(
                Errand(item, to, random.choice(names) if random.random() < 0.8 else None)
            )
    chances = {errand.by: random.choice((0.2, 0.3, 0.5)) for errand in errands if errand.by}
    return job("tiago", surfaces, names, whereabouts, errands, chances)

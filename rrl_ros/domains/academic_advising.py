from random import Random

from rrl_ros.domains.building import Count, assemble, fact, numbered
from rrl_ros.errors import InputError
from rrl_ros.rddl.problem import Problem

SIZES = {"aa3": {"courses": 15, "required": 4}, "aa5": {"courses": 20, "required": 8}}
_YEARS = 5


def generate(seed: int, courses: Count = 15, required: Count = 4) -> Problem:
    """Courses fall into five years, and each has up to three prerequisites from earlier ones."""
    if required > courses:
        raise InputError("there are more required courses than courses")
    random, names = Random(seed), numbered("course", courses)
    facts = [fact("PROGRAM_REQUIREMENT", name) for name in random.sample(names, required)]
    per_year = -(-courses // _YEARS)
    for number, name in enumerate(names):
        earlier = names[: number - number % per_year]
        chosen = random.sample(earlier, min(len(earlier), random.randint(1, 3)))
        facts += [fact("PREREQ", first, name) for first in chosen]
    return assemble("academic_advising", {"course": names}, facts, max(40, 2 * courses))

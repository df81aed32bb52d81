"""What a search against deadlines assumes of the facts that it may not see."""

from dataclasses import replace
from typing import NamedTuple

from rrl_ros.learning.search.sandbox import blinded
from rrl_ros.learning.vocabulary import Vocabulary
from rrl_ros.rddl.problem import Problem, expansion, mentions
from rrl_ros.rddl.syntax import Domain, Kind


class GoalSetters(NamedTuple):
    hidden: set[str]
    actions: set[str]


def goal_setters(domain: Domain, vocabulary: Vocabulary) -> GoalSetters:
    """The hidden facts that set goals, and the actions that make them do so."""
    given = {each.name for goal in vocabulary.goals for each in goal.given.atoms()}
    bodies = [domain.cpfs[name].body for name in given if name in domain.cpfs]
    secret = [body for body in bodies if mentions(body, domain, vocabulary.hidden)]
    read = {getattr(part, "name", "") for body in secret for part in expansion(body, domain)}
    actions = {each.name for each in domain.of_kind(Kind.ACTION)}
    return GoalSetters(read & set(vocabulary.hidden), read & actions)


def hopeful(problem: Problem, vocabulary: Vocabulary) -> Problem:
    """A hidden fact is taken for true, so that to look for something is to find it, unless it
    would set a goal. A hidden number has its default.
    """
    setting = goal_setters(problem.domain, vocabulary).hidden
    fluents = {
        name: replace(each, default=name not in setting)
        if name in vocabulary.hidden and each.range == "bool"
        else each
        for name, each in problem.domain.fluents.items()
    }
    blind = blinded(problem, vocabulary.hidden)
    return Problem(replace(blind.domain, fluents=fluents), blind.instance)

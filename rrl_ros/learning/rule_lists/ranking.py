"""A rule list at work on an RDDL problem. It ranks the options where a Q-function values them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Flags, Floats, Ints, inlined, kernel
from rrl_ros.learning.observation import Task, View, observe
from rrl_ros.learning.q_function import object_limit
from rrl_ros.learning.rule_lists.proposing import Desk, RuleTable, new_desk, propose
from rrl_ros.learning.vocabulary import DOING_NOTHING
from rrl_ros.logic.concept_table import ConceptTable, Program, refresh
from rrl_ros.logic.concepts import Concept
from rrl_ros.logic.matcher import Facts

UNPROPOSED = -1.0
"""Doing nothing ranks 0 unless a rule proposes it, and the last rule's actions rank 1."""


class Perception(NamedTuple):
    """The facts that rules read. A concept is one more predicate, true of some things."""

    sight: View
    measures: Ints
    """Each fact that carries a number, and the node of that number."""
    concepts: ConceptTable
    derived: Ints
    """For each concept that is read, its place in the table, and the row of its first thing."""
    desk: Desk


class Ranking(NamedTuple):
    rules: RuleTable
    perception: Perception
    proposed: Flags
    is_thorough: bool
    """Whether it goes on past the rule that decides, in case its actions are barred."""


def new_perception(task: Task, concepts: Sequence[Concept]) -> Perception:
    view, names, program = task.world.sight, [*task.vocabulary.predicates], Program(concepts)
    derived = [
        (program.places[each], view.fact_starts[names.index(f"type:{','.join(each.sort)}")])
        if each.sort
        else (program.places[each], 0)
        for each in concepts
    ]
    things = sum(task.size(each.sort) for each in concepts)
    facts = view.facts._replace(
        true=np.zeros(len(view.facts.true) + things, np.int32),
        starts=np.zeros(len(view.facts.starts) + len(concepts), np.int32),
    )
    is_number = [name in task.vocabulary.numeric for name in names]
    rows = np.flatnonzero(np.repeat(is_number, np.diff(view.fact_starts)))
    return Perception(
        sight=view._replace(facts=facts),
        measures=np.column_stack((rows, task.number_nodes[rows])).astype(np.int32),
        concepts=program.table(task.size, task.edges),
        derived=np.array(derived, np.int32).reshape(-1, 2),
        desk=new_desk(view.arguments.shape[1], object_limit(view)),
    )


def new_ranking(
    rules: RuleTable, perception: Perception, *, is_thorough: bool = True, room: int = 0
) -> Ranking:
    """With `room` for so many options, or else for all actions."""
    proposed = np.zeros((len(rules.blocks), room or len(perception.sight.blocks)), np.bool_)
    return Ranking(rules, perception, proposed, is_thorough)


@kernel
def consult(ranking: Ranking, inputs: Floats, actions: Ints) -> int:
    """As `propose`, in the state that the circuit's values `inputs` describe."""
    perception, view = ranking.perception, ranking.perception.sight
    observe(view, inputs)
    for row, node in perception.measures:
        view.facts.numbers[row] = inputs[node]
    if len(perception.derived):
        refresh(perception.concepts, inputs)
        _add_concepts(perception, view.facts)
    return propose(
        ranking.rules, view.facts, view.blocks, view.arguments, actions, perception.desk,
        ranking.proposed, ranking.is_thorough,
    )  # fmt: skip


@inlined
def _add_concepts(perception: Perception, facts: Facts) -> None:
    table, predicate = perception.concepts, len(perception.sight.fact_starts) - 1
    count = facts.starts[predicate]
    for concept, first_row in perception.derived:
        for thing in range(table.starts[concept + 1] - table.starts[concept]):
            facts.true[count] = first_row + thing
            count += table.values[table.starts[concept] + thing] != 0
        predicate += 1
        facts.starts[predicate] = count


@inlined
def rank(ranking: Ranking | None, inputs: Floats, actions: Ints, values: Floats) -> bool:
    """Fills in the values, and says whether there is a rule list to do so."""
    if ranking is None:
        return False
    first, size = consult(ranking, inputs, actions), len(ranking.rules.blocks)
    for option in range(len(actions)):
        is_idle = ranking.perception.sight.blocks[actions[option]] == DOING_NOTHING
        values[option] = 0.0 if is_idle else UNPROPOSED
    if first >= 0:
        for rule in range(first, size if ranking.is_thorough else first + 1):
            for option in range(len(actions)):
                if ranking.proposed[rule, option] and values[option] <= 0:
                    values[option], ranking.rules.used[rule] = size - rule, True
    return True

"""What an agent sees of a compiled problem: its visible facts, and the actions it may try."""

from typing import NamedTuple

import numpy as np

from rrl_ros.errors import InputError
from rrl_ros.kernels import Flags, Floats, Ints, inlined
from rrl_ros.learning.vocabulary import Vocabulary
from rrl_ros.logic.matcher import Facts
from rrl_ros.rddl.netlist import FALSE, flat
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.rddl.syntax import Kind


class View(NamedTuple):
    facts: Facts
    fact_nodes: Ints
    """The circuit's node for each row of `facts.objects`, ordered by predicate."""
    fact_starts: Ints
    blocks: Ints
    arguments: Ints
    """The block and the objects of each ground action."""


class Task(NamedTuple):
    simulator: Simulator
    view: View
    goals: Ints
    """For keeping score: whether each goal that the instance can set has been achieved."""


def make_task(problem: Problem, vocabulary: Vocabulary) -> Task:
    domain = problem.domain
    vocabulary.check_fits(domain)
    visible = list(vocabulary.definitions.values())
    scoring = [
        (expr, goal.variables)
        for goal in vocabulary.goals
        for expr in (
            goal.achieved,
            *(goal.is_set(next_step=n, domain=domain) for n in (False, True)),
        )
    ]
    hidden = [name for name in vocabulary.hidden if name in domain.fluents]
    simulator = Simulator(problem, hidden=hidden, probes=visible + scoring)
    predicates, scores = simulator.probes[: len(visible)], simulator.probes[len(visible) :]
    if not simulator.terminal and not len(simulator.legal_actions(visible=True)):
        cause = "the first step needs several actions at once, and a policy takes only one"
        raise InputError(cause, problem.instance.at)
    # A goal that nothing can reveal has the same node now and in the next step.
    goals = [
        achieved[(simulator.engine.circuit.values[now] == 1.0) | (now != later)]
        for achieved, now, later in zip(
            *(map(np.ravel, scores[n::3]) for n in range(3)), strict=True
        )
    ]
    view = _view(problem, vocabulary, predicates)
    return Task(simulator, view, flat(goals))


def _view(problem: Problem, vocabulary: Vocabulary, predicates: list[Ints]) -> View:
    possible = [np.asarray(nodes != FALSE) for nodes in predicates]
    nodes = flat(predicates)
    fluents = problem.domain.of_kind(Kind.ACTION)
    shapes = [(), *(problem.shape(fluent.parameters) for fluent in fluents)]
    actions = [np.ones(shape, np.bool_) for shape in shapes]
    blocks = [1, *(2 + list(vocabulary.actions).index(fluent.name) for fluent in fluents)]
    objects = _true_indices(possible)
    return View(
        facts=Facts(
            objects=objects,
            true=np.zeros(len(objects) + 1, np.int32),
            starts=np.zeros(len(predicates) + 1, np.int32),
        ),
        fact_nodes=nodes[nodes != FALSE],
        fact_starts=np.cumsum([0, *(each.sum() for each in possible)]).astype(np.int32),
        blocks=np.repeat(blocks, [each.size for each in actions]).astype(np.int32),
        arguments=_true_indices(actions),
    )


def _true_indices(tables: list[Flags]) -> Ints:
    width = max((table.ndim for table in tables), default=0)
    rows = [np.pad(np.argwhere(table), ((0, 0), (0, width - table.ndim))) for table in tables]
    return np.ascontiguousarray(np.concatenate([np.empty((0, width)), *rows]), np.int32)


@inlined
def observe(view: View, values: Floats) -> None:
    count = 0
    for predicate in range(len(view.fact_starts) - 1):
        start, stop = view.fact_starts[predicate], view.fact_starts[predicate + 1]
        for fact in range(np.uint32(start), np.uint32(stop)):
            view.facts.true[np.uint32(count)] = fact
            count += values[np.uint32(view.fact_nodes[fact])] == 1.0
        view.facts.starts[predicate + 1] = count

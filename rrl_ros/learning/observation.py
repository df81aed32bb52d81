"""What an agent sees of a compiled problem: its visible facts, and the actions it may try."""

from collections.abc import Sequence
from functools import cache
from math import prod
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rrl_ros.errors import InputError
from rrl_ros.kernels import Floats, Ints, inlined, starts_of
from rrl_ros.learning.inference.knowledge import faults_in
from rrl_ros.learning.timed.clock import Clock
from rrl_ros.learning.timed.framing import (
    any_pending,
    check_deadlines,
    goal_objects,
    new_clock,
    stopped_clock,
    unviolated,
    with_time,
)
from rrl_ros.learning.timed.presence import Presence
from rrl_ros.learning.timed.settings import Timing
from rrl_ros.learning.vocabulary import DOING_NOTHING, Vocabulary
from rrl_ros.logic.concept_table import Edges
from rrl_ros.logic.concepts import CARRIED, Arc, Link, Sort
from rrl_ros.logic.matcher import Facts
from rrl_ros.rddl.engine import Engine, is_terminal
from rrl_ros.rddl.formulas import any_of, at_step, opposite
from rrl_ros.rddl.gates import Gate
from rrl_ros.rddl.joint_actions import Diagram
from rrl_ros.rddl.netlist import FALSE, TRUE, flat
from rrl_ros.rddl.parser import parse_formula
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.simulator import Simulator
from rrl_ros.rddl.syntax import Expr, Kind

if TYPE_CHECKING:
    from rrl_ros.learning.dead_ends.caution import Caution


class View(NamedTuple):
    facts: Facts
    fact_nodes: Ints
    """The circuit's node for each row of `facts.objects`, ordered by predicate."""
    fact_starts: Ints
    blocks: Ints
    arguments: Ints
    """The block and the objects of each ground action."""
    things: Ints
    """By action and slot (see `slot_of`), the number of the thing that those arguments name."""


class World(NamedTuple):
    """A problem in play, as the episode loop needs it. Integers are nodes of the circuit."""

    engine: Engine
    diagram: Diagram
    sight: View
    goals: Ints
    """Whether each goal that the instance can set has been achieved."""
    resting: int
    dead_end: int
    clock: Clock


def slot_of(positions: tuple[int, ...]) -> int:
    """0 stands for no argument. Then come each argument alone, and with the next."""
    return 2 * positions[0] + len(positions) if positions else 0


class Task:
    """A problem, compiled together with all that a vocabulary reads of it."""

    def __init__(
        self,
        problem: Problem,
        vocabulary: Vocabulary,
        judge: Vocabulary | None = None,
        *,
        advice: Sequence[Expr] | None = None,
        timing: Timing | None = None,
        racing: bool = False,
    ) -> None:
        """Episodes are scored by the goals and dead ends of `judge`, if there is one. If it is
        `racing`, there is nothing to decide while no deadline is pending.
        """
        vocabulary.check_fits(problem)
        self.problem, self.vocabulary, self.timing = problem, vocabulary, timing
        known, judge = vocabulary.knowledge, judge or vocabulary
        for _, cause in faults_in(known, problem, vocabulary.hidden):
            raise InputError(f"the policy does not fit this problem: {cause}", problem.instance.at)
        endings = (known.terminal, known.dead_end, judge.knowledge.dead_end)
        *resting, dead_end = (parse_formula(each or "false") for each in endings)
        domain = problem.domain
        scoring = [
            (expr, goal.variables)
            for goal in judge.goals
            for expr in (goal.achieved, goal.given, at_step(goal.given, domain, primed=True))
        ]
        definitions = vocabulary.definitions
        advice = vocabulary.advice_in(problem) if advice is None else advice
        if timing:
            check_deadlines(timing, problem, judge.goals)
            presence = Presence(timing.objects, problem, vocabulary)
            if vocabulary.goals == judge.goals:
                definitions = vocabulary.define(unviolated(judge.goals))
            definitions, advice = presence.masked(definitions), [*advice, *presence.advice()]
            resting += [opposite(any_pending(judge.goals))] * racing
        self.simulator = simulator = Simulator(
            with_time(problem, judge.goals) if timing else problem,
            hidden=vocabulary.hidden_in(domain),
            probes=[
                *definitions.values(),
                *scoring,
                (any_of(resting), ()),
                (dead_end, ()),
            ],
            advice=advice,
        )
        self._nodes = dict(zip(vocabulary.definitions, simulator.probes, strict=False))
        scores = [*map(np.ravel, simulator.probes[len(self._nodes) : -2])]
        # A goal that nothing can reveal has the same node now and in the next step.
        goals = [
            achieved[(simulator.engine.circuit.values[now] == 1.0) | (now != later)]
            for achieved, now, later in zip(*(scores[n::3] for n in range(3)), strict=True)
        ]
        view, clock, self.goals = self._view(), stopped_clock(simulator.engine), judge.goals
        if timing:
            clock = new_clock(
                timing, simulator, view.blocks, [*vocabulary.blocks],
                goal_objects(problem, judge.goals), flat(scores[1::3]), flat(scores[::3]),
            )  # fmt: skip
        resting_node, dead_end_node = map(int, simulator.probes[-2:])
        self.world = World(
            simulator.engine,
            simulator.diagram,
            view,
            flat(goals),
            resting_node,
            dead_end_node,
            clock,
        )
        self.edges = cache(self._edges)
        self.caution: Caution | None = None
        """The dead ends that its players avoid. Set it before they are made."""

    @property
    def resting(self) -> str:
        """What the present state is, if it is one in which the agent does nothing."""
        values = self.world.engine.circuit.values
        if not values[self.world.resting]:
            return ""
        return "a dead end" if values[self.world.dead_end] else "a terminal state"

    def size(self, sort: Sort) -> int:
        return prod(self.problem.shape(sort))

    def _view(self) -> View:
        # To a rule list a numeric fluent is a fact that always holds. Features know it by concepts.
        numeric, standing = self.vocabulary.numeric, TRUE if self.vocabulary.for_rules else FALSE
        truths = [
            np.full_like(nodes, standing) if name in numeric else nodes
            for name, nodes in self._nodes.items()
        ]
        possible = [np.asarray(nodes != FALSE) for nodes in truths]
        self.number_nodes = flat(map(np.extract, possible, self._nodes.values()))
        blocks, rows = self._actions()
        arguments, signatures = _stacked(rows), [*self.vocabulary.blocks.values()]
        things = np.zeros((len(blocks), 2 * arguments.shape[1] + 1), np.int32)
        things[:, 1::2] = arguments
        for block, signature in enumerate(signatures):
            own = blocks == block
            for place, width in enumerate(self.problem.shape(signature[1:])):
                pairs = arguments[own, place] * width + arguments[own, place + 1]
                things[own, slot_of((place, place + 1))] = pairs
        objects = _stacked([np.argwhere(each) for each in possible])
        return View(
            facts=Facts(
                objects=objects,
                true=np.zeros(len(objects) + 1, np.int32),
                starts=np.zeros(len(possible) + 1, np.int32),
                numbers=np.zeros(len(objects)),
            ),
            fact_nodes=flat(map(np.extract, possible, truths)),
            fact_starts=starts_of([each.sum() for each in possible]),
            blocks=blocks,
            arguments=arguments,
            things=things,
        )

    def _actions(self) -> tuple[Ints, list[Ints]]:
        """In the engine's order: by fluent, by value and by objects."""
        blocks, rows = [DOING_NOTHING], [np.zeros((1, 0), np.int32)]
        for fluent in self.problem.domain.of_kind(Kind.ACTION):
            objects = np.argwhere(np.ones(self.problem.shape(fluent.parameters)))
            for value in self.simulator.names.other_values[fluent.name]:
                last = [self.problem.positions[fluent.range][value]] if type(value) is str else []
                blocks += [self.vocabulary.block_of(fluent.name, value)] * len(objects)
                rows.append(np.hstack((objects, np.tile(last, (len(objects), 1)))))
        return np.array(blocks, np.int32), rows

    def _edges(self, link: Link) -> Edges:
        sources, targets, nodes = np.hstack([*map(self._arrows, link)])
        order = np.argsort(targets, kind="stable")
        is_fixed = (self.simulator.engine.circuit.gates[nodes] == Gate.CONSTANT).all()
        return Edges(sources[order], targets[order], nodes[order], bool(is_fixed))

    def _arrows(self, arc: Arc) -> Ints:
        nodes, types = (
            np.asarray(self._nodes[arc.predicate]),
            self.vocabulary.predicates[arc.predicate],
        )
        if CARRIED in arc.source:
            partner = self.vocabulary.partner_of(types[0])
            nodes = np.repeat(nodes[..., None], self.size((partner,)), axis=-1)
        places = np.argwhere(nodes != FALSE)

        def things(positions: tuple[int, ...]) -> Ints:
            numbers = np.zeros(len(places), np.int32)
            for position in positions:
                numbers = numbers * nodes.shape[position] + places[:, position]
            return numbers

        return np.array([things(arc.source), things(arc.target), nodes[nodes != FALSE]])


def _stacked(tables: Sequence[np.ndarray]) -> Ints:
    width = max((table.shape[1] for table in tables), default=0)
    rows = [np.pad(table, ((0, 0), (0, width - table.shape[1]))) for table in tables]
    return np.ascontiguousarray(np.concatenate([np.empty((0, width)), *rows]), np.int32)


@inlined
def is_open(world: World) -> bool:
    """Whether there is anything to decide."""
    return not (is_terminal(world.engine) or world.engine.circuit.values[world.resting] == 1.0)


@inlined
def observe(view: View, values: Floats) -> None:
    count = 0
    for predicate in range(len(view.fact_starts) - 1):
        start, stop = view.fact_starts[predicate], view.fact_starts[predicate + 1]
        for fact in range(np.uint32(start), np.uint32(stop)):
            view.facts.true[np.uint32(count)] = fact
            count += values[np.uint32(view.fact_nodes[fact])] == 1.0
        view.facts.starts[predicate + 1] = count

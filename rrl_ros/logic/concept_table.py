"""Computes concepts for every thing of their sort, again only where an input has changed."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Flags, Floats, Ints, Singles, inlined, kernel, starts_of
from rrl_ros.logic.concepts import Concept, Link, Op, Sort, with_operands

FAR = 1e6
"""The distance to what cannot be reached."""
_ABSENT = -1


class Edges(NamedTuple):
    """Where a link may lead, ordered by target. An edge is there while its input is not zero."""

    sources: Ints
    targets: Ints
    inputs: Ints
    fixed: bool


class ConceptTable(NamedTuple):
    """Concept c has `values[starts[c]:starts[c + 1]]`; link l has the edges from `firsts[l]`."""

    program: Ints
    """For each concept: its op, two operands and its link."""
    thresholds: Singles
    starts: Ints
    values: Singles
    changed: Flags
    firsts: Ints
    edges: Ints
    """Source, target and input."""
    strengths: Singles
    present: Ints
    stops: Ints
    """The edges that are there now are `present[firsts[l]:stops[l]]`; -1 before the first look."""
    fixed: Flags
    relinked: Flags
    scratch: Singles
    queue: Ints


class Program:
    """Concepts in an order to compute them in, which holds for every instance."""

    def __init__(self, concepts: Sequence[Concept]) -> None:
        self.concepts = with_operands(concepts)
        self.places = {concept: place for place, concept in enumerate(self.concepts)}
        self._links = {each.link: 0 for each in self.concepts if each.link}
        self._links = {link: place for place, link in enumerate(self._links)}
        rows = [
            (
                each.op,
                *(*map(self.places.get, each.operands), _ABSENT, _ABSENT)[:2],
                self._links.get(each.link, _ABSENT),
            )
            for each in self.concepts
        ]
        self._program = np.array(rows, np.int32).reshape(-1, 4)
        self._thresholds = np.array([each.threshold for each in self.concepts], np.float32)
        self._sorts = [each.sort for each in self.concepts]

    def table(
        self, size_of: Callable[[Sort], int], edges_of: Callable[[Link], Edges]
    ) -> ConceptTable:
        size = {sort: size_of(sort) for sort in set(self._sorts)}
        starts = starts_of([size[sort] for sort in self._sorts])
        links = [edges_of(link) for link in self._links]
        edges = np.concatenate([np.empty((0, 3)), *(np.column_stack(each[:3]) for each in links)])
        widest = max(size.values(), default=0) + 1
        return ConceptTable(
            program=self._program,
            thresholds=self._thresholds,
            starts=starts,
            values=np.full(starts[-1], np.nan, np.float32),
            changed=np.zeros(len(self.concepts) + 1, np.bool_),
            firsts=starts_of([len(each.inputs) for each in links]),
            edges=edges.astype(np.int32),
            strengths=np.zeros(len(edges), np.float32),
            present=np.zeros(len(edges) + 1, np.int32),
            stops=np.full(len(links), -1, np.int32),
            fixed=np.array([each.fixed for each in links], np.bool_),
            relinked=np.zeros(len(links) + 1, np.bool_),
            scratch=np.zeros(widest, np.float32),
            queue=np.zeros((2, widest + 1), np.int32),
        )


@kernel
def refresh(table: ConceptTable, inputs: Floats) -> None:
    is_first = len(table.stops) > 0 and table.stops[0] < 0
    for link in range(len(table.stops)):
        table.relinked[link] = (is_first or not table.fixed[link]) and _relink(table, link, inputs)
    for concept in range(len(table.program)):
        _, first, second, link = table.program[concept]
        # An absent operand or link reads the last flag, which is never set.
        stale = is_first or table.changed[first] or table.changed[second] or table.relinked[link]
        table.changed[concept] = False
        if stale:
            values = table.values[table.starts[concept] : table.starts[concept + 1]]
            fresh = table.scratch[: len(values)]
            _compute(table, concept, fresh)
            for thing in range(len(values)):
                table.changed[concept] |= values[thing] != fresh[thing]
                values[thing] = fresh[thing]


@inlined
def add_up(table: ConceptTable, totals: Singles) -> None:
    """Each concept's sum over its things, but for those that are out of reach."""
    for concept in range(len(totals)):
        total = np.float32(0)
        for place in range(np.uint32(table.starts[concept]), np.uint32(table.starts[concept + 1])):
            total += table.values[place] * (table.values[place] != FAR)
        totals[concept] = total


@inlined
def _relink(table: ConceptTable, link: int, inputs: Floats) -> bool:
    changed, stop = False, table.firsts[link]
    for edge in range(np.uint32(table.firsts[link]), np.uint32(table.firsts[link + 1])):
        strength = np.float32(inputs[np.uint32(table.edges[edge, 2])])
        changed |= strength != table.strengths[edge]
        table.strengths[edge] = strength
        table.present[np.uint32(stop)] = edge
        stop += strength != 0
    table.stops[link] = stop
    return changed


@inlined
def _compute(table: ConceptTable, concept: int, out: Singles) -> None:
    op, one, other, link = table.program[concept]
    # An absent operand runs from the end to the start, and so is empty.
    first = table.values[table.starts[one] : table.starts[one + 1]]
    second = table.values[table.starts[other] : table.starts[other + 1]]
    if op in (Op.SOME.value, Op.SUM.value):
        _follow(table, link, first, out)
        for thing in range(len(out) if op == Op.SOME else 0):
            out[thing] = out[thing] != 0
    elif op == Op.DISTANCE:
        _measure(table, link, first, second, out)
    elif op == Op.MINIMUM:
        out[0] = _extreme(first, second, 1)
    elif op in (Op.LEAST.value, Op.MOST.value):
        best = _extreme(first, second, 1 if op == Op.LEAST else -1)
        for thing in range(len(out)):
            out[thing] = first[thing] == best and _is_in(second, thing) and best < FAR
    else:
        bound = _extreme(first, second, 1) if op == Op.CLOSER else table.thresholds[concept]
        for thing in range(len(out)):
            out[thing] = _compare(op, first[thing], bound, second, thing)


@inlined
def _compare(op: int, value: float, bound: float, second: Singles, thing: int) -> bool:
    if op == Op.NOT:
        return value == 0
    if op == Op.AND:
        return value * second[thing] != 0
    if op == Op.AT_LEAST:
        return value >= bound
    if op == Op.EXACTLY:
        return value == bound
    if op == Op.LESS:
        return value < second[min(thing, len(second) - 1)]
    return value < (FAR if op == Op.REACHES else bound)


@inlined
def _is_in(things: Singles, thing: int) -> bool:
    return len(things) == 0 or things[thing] != 0


@inlined
def _extreme(numbers: Singles, among: Singles, sign: int) -> float:
    best = FAR
    for thing in range(len(numbers)):
        if _is_in(among, thing):
            best = min(best, sign * float(numbers[thing]))
    return sign * best


@inlined
def _follow(table: ConceptTable, link: int, operand: Singles, out: Singles) -> None:
    for thing in range(len(out)):
        out[thing] = 0
    for place in range(np.uint32(table.firsts[link]), np.uint32(table.stops[link])):
        edge = np.uint32(table.present[place])
        share = operand[np.uint32(table.edges[edge, 1])] if len(operand) else np.float32(1)
        out[np.uint32(table.edges[edge, 0])] += table.strengths[edge] * share


@inlined
def _measure(table: ConceptTable, link: int, goals: Singles, within: Singles, out: Singles) -> None:
    """Breadth first, backwards from the goals."""
    queue, arrivals, size = table.queue[0], table.queue[1], 0
    place, stop = table.firsts[link], table.stops[link]
    for thing in range(len(out)):
        out[thing] = 0 if goals[thing] else FAR
        queue[size] = thing
        size += goals[thing] != 0
        arrivals[thing] = place
        while place < stop and table.edges[table.present[place], 1] == thing:
            place += 1
    arrivals[len(out)], head = stop, 0
    while head < size:
        thing, head = queue[head], head + 1
        for place in range(arrivals[thing], arrivals[thing + 1]):
            source = table.edges[table.present[place], 0]
            if out[source] == FAR and _is_in(within, source):
                out[source], queue[size] = out[thing] + 1, source
                size += 1

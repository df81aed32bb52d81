"""Derived predicates and numbers, as in description logic: chains, counts and distances.

A concept gives a truth or a number to each thing of one sort. A sort is a type, a pair of types
that make up coordinates, or nothing at all for what concerns the whole state.
"""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

Sort = tuple[str, ...]
CARRIED = -1
"""In an arc: the coordinate that its predicate does not mention, and leaves as it is."""


class Arc(NamedTuple):
    """A predicate read as an arrow, from some of its argument positions to others."""

    predicate: str
    arity: int
    source: tuple[int, ...] = ()
    target: tuple[int, ...] = ()


Link = tuple[Arc, ...]
"""Leads wherever one of its arcs does."""


class Op(IntEnum):
    SOME = 0
    """The link leads to something that has the operand; with no operand, it leads anywhere."""
    NOT = 1
    AND = 2
    AT_LEAST = 3
    LESS = 4
    REACHES = 5
    """A distance is finite: the transitive closure of its link."""
    LEAST = 6
    MOST = 7
    """No other thing has a smaller, or greater, number; a second operand limits who competes."""
    CLOSER = 8
    """The number is below that of everything that has the second operand."""
    EXACTLY = 9
    SUM = 10
    """As SOME, but counting; a numeric predicate adds up its values."""
    DISTANCE = 11
    """The fewest steps along the link to the first operand, staying within the second."""
    MINIMUM = 12
    """The smallest number among the things that have the second operand."""


class Concept(NamedTuple):
    op: Op
    sort: Sort
    operands: tuple["Concept", ...] = ()
    link: Link = ()
    threshold: float = 0.0

    @property
    def is_number(self) -> bool:
        return self.op >= Op.SUM


def negation(concept: Concept) -> Concept:
    return concept.operands[0] if concept.op == Op.NOT else about(Op.NOT, concept)


def about(op: Op, *operands: Concept, threshold: float = 0.0) -> Concept:
    """A concept of the same sort as its first operand."""
    return Concept(op, operands[0].sort, operands, threshold=threshold)


@lru_cache(1 << 16)
def complexity(concept: Concept) -> int:
    """The predicates and comparisons that a reader has to follow, roughly.

    What seldom carries over to another problem counts extra: a number's own value, or how a count
    ranks. To compare distances means the same at any size, and adds nothing to their goal.
    """
    operands = concept.operands[: 1 if concept.op == Op.CLOSER else 2]
    if concept.op in (Op.LEAST, Op.MOST, Op.CLOSER):
        own = -1 if operands[0].op == Op.DISTANCE else 2
    elif concept.op == Op.SUM and not operands:
        own = 3 if concept.link[0].arity == len(concept.sort) else 1
    else:
        own = bool(concept.link) or concept.op in (Op.AT_LEAST, Op.EXACTLY, Op.LESS)
    return own + sum(map(complexity, operands))


def with_operands(concepts: Iterable[Concept]) -> list[Concept]:
    """The concepts and all that they are made of, each once and after its operands."""
    found: dict[Concept, None] = {}

    def visit(concept: Concept) -> None:
        if concept not in found:
            for operand in concept.operands:
                visit(operand)
            found[concept] = None

    for concept in concepts:
        visit(concept)
    return [*found]


def predicates_of(concept: Concept) -> Iterator[str]:
    return (arc.predicate for part in with_operands([concept]) for arc in part.link)

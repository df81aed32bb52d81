"""Literals and their conjunctions."""

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from rrl_ros.logic.concepts import Concept, complexity

Term = int | str
"""A position among an action's arguments (bound), or a variable's name (free)."""
ANYTHING = "_"
"""Any object, at each mention anew. In a negated literal it reads "nothing"."""
UNBOUNDED = (-inf, inf)


class Literal(NamedTuple):
    """In a feature, a concept takes bound terms only: it has its own variables."""

    predicate: str | Concept
    terms: tuple[Term, ...] = ()
    negated: bool = False
    bounds: tuple[float, float] = UNBOUNDED
    """On the number that the fact carries, inclusive."""

    @property
    def variables(self) -> frozenset[str]:
        return frozenset(term for term in self.terms if isinstance(term, str)) - {ANYTHING}

    @property
    def opposite(self) -> "Literal":
        return self._replace(negated=not self.negated)


Conjunction = frozenset[Literal]
"""True if some binding of its free variables makes every literal true."""


def size_of(literals: Iterable[Literal]) -> int:
    predicates = (each.predicate for each in literals)
    return sum(1 if isinstance(each, str) else complexity(each) for each in predicates)


def is_contradictory(conjunction: Conjunction) -> bool:
    return any(literal.opposite in conjunction for literal in conjunction)


def in_order(conjunction: Conjunction) -> list[Literal]:
    """The same order in every process, which iterating over a set is not."""
    return sorted(conjunction, key=repr) if len(conjunction) > 1 else [*conjunction]

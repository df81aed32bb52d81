"""Literals and their conjunctions."""

from typing import NamedTuple


class Literal(NamedTuple):
    """Each term is a position among an action's arguments (bound) or a variable's name (free)."""

    predicate: str
    terms: tuple[int | str, ...] = ()
    negated: bool = False

    @property
    def variables(self) -> frozenset[str]:
        return frozenset(term for term in self.terms if isinstance(term, str))

    @property
    def opposite(self) -> "Literal":
        return self._replace(negated=not self.negated)

    def __str__(self) -> str:
        terms = (f"*{term}" if isinstance(term, str) else f"?{term}" for term in self.terms)
        return f"{'~' * self.negated}{self.predicate}({', '.join(terms)})"


Conjunction = frozenset[Literal]
"""True if some binding of its free variables makes every literal true."""


def is_anchored(conjunction: Conjunction) -> bool:
    """Whether shared variables link every free variable to an argument of the action."""
    loose = set(conjunction)
    linked = {each for each in loose if not each.terms or any(type(t) is int for t in each.terms)}
    while linked:
        loose -= linked
        reached = {name for literal in linked for name in literal.variables}
        linked = {literal for literal in loose if literal.variables & reached}
    return not loose


def is_contradictory(conjunction: Conjunction) -> bool:
    return any(literal.opposite in conjunction for literal in conjunction)


def in_order(conjunction: Conjunction) -> list[Literal]:
    """The same order in every process, which iterating over a set is not."""
    return sorted(conjunction, key=str)

"""Tests a conjunction against the true facts, for up to 64 actions at once.

The search runs over the facts that are true, so its cost follows their number rather than the
number of objects. A word with one bit for each action says which of them it still holds for.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Flags, Floats, Index, Ints, Longs, Words, inlined
from rrl_ros.logic.concepts import Concept
from rrl_ros.logic.literals import ANYTHING, UNBOUNDED, Conjunction, Literal, Term, in_order

LONGEST_PLAN = 32
VARIABLE_LIMIT = 62
_FRESH = -1


class Facts(NamedTuple):
    """Predicate p holds for the rows `objects[true[starts[p]:starts[p + 1]]]`."""

    objects: Ints
    true: Ints
    starts: Ints
    numbers: Floats
    """By row. Only a literal with bounds reads them."""


class Literals(NamedTuple):
    predicates: Ints
    negated: Flags
    arities: Ints
    terms: Ints
    """A free variable's number, or -1 less the position of an action's argument."""
    variables: Longs
    """One bit for each free variable."""
    bounds: Floats


class Search(NamedTuple):
    """Working memory. Each row of `stack` is a cursor and the variables bound so far."""

    binding: Ints
    stack: Longs
    alive: Words
    allowed: Words
    """By variable and object, the actions for which the one may stand for the other."""


def new_search(variables: int, objects: int) -> Search:
    return Search(
        allowed=np.full((variables, objects), ~np.uint64(0)),
        binding=np.zeros(VARIABLE_LIMIT, np.int32),
        stack=np.zeros((LONGEST_PLAN + 1, 2), np.int64),
        alive=np.zeros(LONGEST_PLAN + 1, np.uint64),
    )


def encode(
    literals: Sequence[Literal], predicates: Sequence[str | Concept], names: Sequence[str],
    width: int = 0,
) -> Literals:  # fmt: skip
    """`names` are those of the free variables. ANYTHING takes the numbers after theirs."""

    def number(place: int, term: Term) -> int:
        if isinstance(term, int):
            return -1 - term
        return len(names) + place if term == ANYTHING else names.index(term)

    width = max([width, *(len(literal.terms) for literal in literals)])
    terms = np.zeros((len(literals), width), np.int32)
    for row, literal in zip(terms, literals, strict=True):
        row[: len(literal.terms)] = [number(*each) for each in enumerate(literal.terms)]
    masks = [sum(1 << names.index(name) for name in literal.variables) for literal in literals]
    return Literals(
        predicates=np.array([predicates.index(each.predicate) for each in literals], np.int32),
        negated=np.array([each.negated for each in literals], np.bool_),
        arities=np.array([len(each.terms) for each in literals], np.int32),
        terms=terms,
        variables=np.array(masks, np.int64),
        bounds=np.array([each.bounds for each in literals], float).reshape(-1, 2),
    )


def plan(conjunction: Conjunction, ranges: Mapping[str, Literal]) -> list[Literal]:
    """An order to test in: what binds nothing new first, then what joins best.

    A negated literal cannot bind, so `ranges` gives each variable a literal that always can.
    """
    remaining, bound = in_order(conjunction), frozenset[str]()
    ordered: list[Literal] = []

    def cost(literal: Literal) -> tuple[bool, bool, int]:
        new = literal.variables - bound
        return bool(new), literal.negated, len(new) - len(literal.terms)

    while remaining:
        remaining.remove(best := min(remaining, key=cost))
        if best.negated:
            ordered += [ranges[name] for name in sorted(best.variables - bound)]
        ordered.append(best)
        bound |= best.variables
    return ordered


@inlined
def _unify(
    literals: Literals, literal: Index, objects: Ints, fact: Index, bound: int,
    having: Words, search: Search, alive: np.uint64,
) -> np.uint64:  # fmt: skip
    """The actions for which the literal can be this fact. Binds its new variables."""
    for place in range(literals.arities[literal]):
        term, item = literals.terms[literal, place], objects[fact, place]
        if term < 0:
            alive &= having[np.uint32(-1 - term), np.uint32(item)]
        elif not bound >> term & 1:
            search.binding[np.uint32(term)] = item
            alive &= search.allowed[np.uint32(term), np.uint32(item)]
            bound |= 1 << term
        elif search.binding[np.uint32(term)] != item:
            return np.uint64(0)
    return alive


@inlined
def match(
    literals: Literals, steps: Ints, facts: Facts, having: Words, actions: np.uint64, search: Search
) -> np.uint64:
    """Those of `actions` for which the planned conjunction `steps` holds.

    `having[position, object]` has the bit of each action with that object at that position.
    """
    stack, found, depth = search.stack, np.uint64(0), 0
    stack[0, 0], stack[0, 1], search.alive[0] = _FRESH, 0, actions
    while depth >= 0:
        if depth == len(steps):
            found |= search.alive[depth]
            depth = -1 if found == actions else depth - 1
            continue
        level = np.uint32(depth)
        literal = np.uint32(steps[level])
        predicate = np.uint32(literals.predicates[literal])
        cursor, bound, wanted = stack[level, 0], stack[level, 1], search.alive[level] & ~found
        binds = (literals.variables[literal] & ~bound) != 0
        fresh, stop, holds = cursor == _FRESH, facts.starts[predicate + 1], np.uint64(0)
        if fresh:
            cursor = facts.starts[predicate]
        low, high = literals.bounds[literal, 0], literals.bounds[literal, 1]
        is_unbounded = (low, high) == UNBOUNDED
        while cursor < stop and holds != wanted and not (binds and holds):
            fact = np.uint32(facts.true[np.uint32(cursor)])
            if is_unbounded or low <= facts.numbers[fact] <= high:
                holds |= _unify(
                    literals, literal, facts.objects, fact, bound, having, search, wanted
                )
            cursor += 1
        if fresh and literals.negated[literal]:
            holds = wanted & ~holds
        stack[level, 0] = cursor if binds else stop
        if holds:
            depth += 1
            stack[depth, 0], stack[depth, 1] = _FRESH, bound | literals.variables[literal]
            search.alive[depth] = holds
        else:
            depth -= 1
    return found

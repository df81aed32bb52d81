"""The features that learning starts from (Ng Algorithm 5)."""

from collections.abc import Iterator, Sequence, Set
from itertools import product

import numpy as np

from rrl_ros.errors import InputError
from rrl_ros.learning.vocabulary import Signature, Vocabulary
from rrl_ros.logic.concepts import Arc, Concept, Op
from rrl_ros.logic.literals import Conjunction, Literal, Term
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Ground, Kind

BIAS: Conjunction = frozenset()
GROUND_LIMIT = 1000
"""The most facts that a ground approximation may read: its candidates are their pairs."""


def lone_types(vocabulary: Vocabulary, problems: list[Problem]) -> set[str]:
    """Those with one object only: it is no choice of an action's, and has no other beside it."""
    return {each for each in vocabulary.types if all(len(p.objects[each]) < 2 for p in problems)}


def liftings(
    predicate: str, vocabulary: Vocabulary, signature: Signature, lone: Set[str]
) -> Iterator[Literal]:
    """The predicate with each of its terms bound or free."""

    def terms(type_: str) -> list[Term]:
        bound: list[Term] = [place for place, each in enumerate(signature) if each == type_]
        return bound if bound and type_ in lone else [*bound, type_]

    for chosen in product(*map(terms, vocabulary.predicates[predicate])):
        yield Literal(predicate, chosen)


def first_order_atoms(
    vocabulary: Vocabulary, signature: Signature, lone: Set[str]
) -> list[Literal]:
    """A free variable does not appear twice: nothing is taken to be related to itself."""
    return [
        literal
        for name in vocabulary.fluents
        if name not in vocabulary.numeric
        for literal in liftings(name, vocabulary, signature, lone)
        if len(set(literal.terms)) == len(literal.terms)
    ]


def relations(vocabulary: Vocabulary, signature: Signature, lone: Set[str]) -> list[Literal]:
    """The predicates that can hold between an action's arguments."""
    return [
        literal
        for name, types in vocabulary.predicates.items()
        if len(vocabulary.slots(types)) > 1 and name not in vocabulary.numeric
        for literal in liftings(name, vocabulary, signature, lone)
        if not literal.variables
        and len({term for term in literal.terms if signature[int(term)] not in lone}) > 1
    ]


def literals_for(
    signature: Signature, concepts: Sequence[Concept], vocabulary: Vocabulary
) -> list[Literal]:
    slots = [(), *vocabulary.slots(signature)]
    sorts = [tuple(signature[place] for place in slot) for slot in slots]
    return [
        Literal(concept, slot)
        for slot, sort in zip(slots, sorts, strict=True)
        for concept in concepts
        if concept.sort == sort
    ]


def ground_atoms_of(problem: Problem) -> tuple[Ground, ...]:
    fluents = [each for each in problem.domain.of_kind(Kind.STATE) if each.range == "bool"]
    if sum(np.prod(problem.shape(each.parameters)) for each in fluents) > GROUND_LIMIT:
        cause = f"ground features are limited to {GROUND_LIMIT:,} state variables"
        raise InputError(cause, problem.instance.at)
    return tuple(Ground(e.name, objects) for e in fluents for objects in problem.groundings(e))


def ground_atoms(vocabulary: Vocabulary) -> list[Literal]:
    """As concepts, which are looked up where a predicate would be searched for."""
    links = ((Arc(f"ground:{each}", 0),) for each in vocabulary.atoms)
    return [Literal(Concept(Op.SOME, (), link=link)) for link in links]


def signed(atoms: list[Literal]) -> list[Conjunction]:
    """A bias, then each atom and its negation."""
    return [BIAS, *(frozenset({each}) for atom in atoms for each in (atom, atom.opposite))]

"""The features that learning starts from (Ng Algorithm 5)."""

from collections.abc import Iterator, Set
from itertools import product

from rrl_ros.learning.vocabulary import Signature, Vocabulary
from rrl_ros.logic.concepts import Arc, Concept, Op
from rrl_ros.logic.literals import Conjunction, Literal, Term
from rrl_ros.rddl.problem import Problem

BIAS: Conjunction = frozenset()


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


def ground_atoms(vocabulary: Vocabulary) -> list[Literal]:
    """As concepts, which are looked up where a predicate would be searched for."""
    links = ((Arc(f"ground:{each}", 0),) for each in vocabulary.atoms)
    return [Literal(Concept(Op.SOME, (), link=link)) for link in links]


def signed(atoms: list[Literal]) -> list[Conjunction]:
    """A bias, then each atom and its negation."""
    return [BIAS, *(frozenset({each}) for atom in atoms for each in (atom, atom.opposite))]

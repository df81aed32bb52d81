"""A decision list (Sarjant §3.1.1): the first rule that holds for a legal action proposes it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rrl_ros.errors import Location
from rrl_ros.learning.vocabulary import Signature, Vocabulary
from rrl_ros.logic.concepts import Concept
from rrl_ros.logic.literals import ANYTHING, Conjunction, Literal, Term

ANY_ACTION = "(any action)"
"""The shared block. Its rules propose every legal action but doing nothing."""
THING = "thing"
"""The one type of an environment written in Python."""
WANTED = "wanted:"
GOAL = "goal:"
"""`goal:n` holds for the nth object of an open goal, which a rule calls Gn."""


class Rule(NamedTuple):
    action: str
    """The name of its block."""
    conditions: Conjunction = frozenset()


@dataclass(frozen=True)
class RuleList:
    """The text is kept as it was written, with its comments."""

    text: str
    rules: tuple[Rule, ...]
    sources: tuple[Location, ...] = field(compare=False)


def goal_name(predicate: str | Concept) -> str | None:
    is_goal = isinstance(predicate, str) and predicate.startswith(GOAL)
    return str(predicate).replace(GOAL, "G") if is_goal else None


def goal_literal(name: str, term: Term, *, negated: bool = False) -> Literal:
    return Literal(name.replace("G", GOAL), (term,), negated)


def signature_of(literal: Literal, vocabulary: Vocabulary) -> Signature:
    predicate = literal.predicate
    return predicate.sort if isinstance(predicate, Concept) else vocabulary.predicates[predicate]


def typed_terms(literal: Literal, vocabulary: Vocabulary) -> list[tuple[Term, str]]:
    pairs = zip(literal.terms, signature_of(literal, vocabulary), strict=True)
    return [each for each in pairs if each[0] != ANYTHING]

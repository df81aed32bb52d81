"""Looks up what a rule says in words, so that the wording of concepts is also their syntax."""

import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import cached_property
from itertools import count, product

from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.learning.rule_lists.derived import derived_relations
from rrl_ros.learning.rule_lists.rules import WANTED, typed_terms
from rrl_ros.learning.rule_lists.writing import condition_text
from rrl_ros.learning.vocabulary import Vocabulary
from rrl_ros.logic.concepts import Concept, Op, Sort
from rrl_ros.logic.literals import ANYTHING, Literal, Term

_WORDS = re.compile(r"\$\d|[\w-]+|[<>!]=|\S")
_THRESHOLD = re.compile(r"(?<=[<=]) ?(\d{1,6})$")
_SLIPS = {
    ("or", "|"): "for alternatives, write a rule each",
    ("and", "^", "&"): "conditions have commas between them",
    ("~", "!"): "write 'not' to deny a condition",
}
"""Habits from RDDL. The phrase that is spelt most alike would mean something else."""


class Phrases:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._wanted = {
            sort: name for name, sort in vocabulary.predicates.items() if name.startswith(WANTED)
        }
        self.predicates = [name for name in vocabulary.predicates if not {*name} & {":", "="}]
        self.predicates += ["wanted"] * bool(self._wanted)

    @cached_property
    def _known(self) -> dict[tuple[Sort, str], Literal]:
        derived = derived_relations(self._vocabulary)
        literals = [Literal(each, tuple(range(len(each.sort)))) for each in derived]
        for sort, name in self._wanted.items():
            for are_named in product((True, False), repeat=len(sort)):
                places = count()
                terms = (next(places) if each else ANYTHING for each in are_named)
                literals.append(Literal(name, tuple(terms)))
        known: dict[tuple[Sort, str], Literal] = {}
        for literal in literals:
            named = tuple(type_ for _, type_ in typed_terms(literal, self._vocabulary))
            known |= {(named, _key(_text(each))): each for each in (literal, literal.opposite)}
        return known

    def literal(self, text: str, types: Mapping[str, str]) -> Literal:
        """`types` are those of the rule's variables."""
        names = [*dict.fromkeys(word for word in _WORDS.findall(text) if word in types)]
        sort = tuple(types[name] for name in names)
        key = _key(_WORDS.sub(lambda w: f"${names.index(w[0])}" if w[0] in names else w[0], text))
        for plain, is_denied in ((key, False), (key.removeprefix("not "), True)):
            if literal := self._known.get((sort, plain)):
                literal = literal.opposite if is_denied else literal
                if isinstance(concept := literal.predicate, Concept):
                    least = _THRESHOLD.search(text) if concept.op != Op.LESS else None
                    concept = concept._replace(threshold=float(least[1]) if least else 0.0)
                terms = tuple(map(_namer(names), literal.terms))
                return literal._replace(predicate=concept, terms=terms)
        raise InputError(f"cannot make sense of '{text}'{self._hint(key, sort, names)}")

    def _hint(self, key: str, sort: Sort, names: list[str]) -> str:
        words = key.split()
        for slips, advice in _SLIPS.items():
            if not {*slips}.isdisjoint(words):
                return f"; {advice}"
        for stray in (each for each in words if re.fullmatch(r"[A-Z][a-z]*\d*", each)):
            if stray not in self.predicates:
                return f"; {stray} is in neither the action nor a fact"
        own = {text: each for (its, text), each in self._known.items() if its == sort}
        for closest in get_close_matches(key, own, n=1, cutoff=0.7):
            return f"; did you mean '{condition_text(own[closest], _namer(names))}'?"
        return "; conditions have commas between them"

    def wanted(self, arity: int) -> str:
        """The predicate that `wanted` must be with so many arguments, if only one has."""
        names = [name for sort, name in self._wanted.items() if len(sort) == arity]
        return names[0] if len(names) == 1 else ""

    def with_value(self, fluent: str, sign: str, value: str) -> str:
        """The predicate for an enum fluent's value."""
        if sign not in ("=", "==", "!="):
            raise InputError(f"{value} can only be tested with = or !=")
        if (name := f"{fluent}={value}") not in self._vocabulary.predicates:
            values = self._vocabulary.enums.get(self._vocabulary.fluents.get(fluent, ("",))[-1], ())
            hint = did_you_mean(value, (f"@{each}" for each in values))
            raise InputError(f"'{fluent}' has no value {value}{hint}")
        return name


def _text(literal: Literal) -> str:
    return condition_text(literal, _namer(["$0", "$1"]))


def _namer(names: list[str]) -> Callable[[Term], str]:
    return lambda term: names[term] if isinstance(term, int) else term


def _key(text: str) -> str:
    """Without the spacing, and without a count's threshold, which may be any."""
    return " ".join(_WORDS.findall(_THRESHOLD.sub("N", text)))

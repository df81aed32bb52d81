"""Rules as text, in the form that `reading` reads."""

import re
from collections.abc import Callable, Iterable
from itertools import count
from math import inf, nextafter

from rrl_ros.learning.rule_lists.rules import (
    ANY_ACTION,
    THING,
    WANTED,
    Rule,
    goal_name,
    typed_terms,
)
from rrl_ros.learning.vocabulary import Vocabulary
from rrl_ros.logic.literals import ANYTHING, UNBOUNDED, Conjunction, Literal, Term
from rrl_ros.logic.matcher import plan
from rrl_ros.logic.wording import literal_text

_LETTERS = "XYZUVW"
_HOW_TO_READ = """\
The first rule that holds for a legal action decides. In RDDL, an action that would change nothing
is passed over. Names with a capital are variables, _ is any object, and G0, G1... are the objects
of the goal."""


def file_text(rules: Iterable[Rule], vocabulary: Vocabulary) -> str:
    remarks = [f"# {line}" for line in _HOW_TO_READ.splitlines()]
    return "\n".join([*remarks, "", *(rule_text(each, vocabulary) for each in rules), ""])


def rule_text(rule: Rule, vocabulary: Vocabulary) -> str:
    names, conditions = _named(rule, vocabulary)
    arguments = [names.get(place, ANYTHING) for place in range(len(vocabulary.blocks[rule.action]))]
    name, equals, amount = ("any" if rule.action == ANY_ACTION else rule.action).partition("=")
    action = name + f"({', '.join(arguments)})" * bool(arguments) + f" = {amount}" * bool(equals)
    body = ", ".join(condition_text(each, names.__getitem__) for each in conditions)
    return f"{body or 'always'} -> {action}"


def _named(rule: Rule, vocabulary: Vocabulary) -> tuple[dict[Term, str], list[Literal]]:
    """A name for each term that is mentioned, and the conditions that those leave to be said."""
    names: dict[Term, str] = {ANYTHING: ANYTHING}
    conditions = _in_reading_order(rule.conditions)
    for literal in sorted(conditions, key=lambda each: not each.variables):
        name = goal_name(literal.predicate)
        is_free = name not in names.values() and not literal.negated
        if name and is_free and literal.terms[0] not in names:
            names[literal.terms[0]] = name
            conditions.remove(literal)
    types = dict(pair for each in conditions for pair in typed_terms(each, vocabulary))
    for term in sorted(types, key=lambda each: each if isinstance(each, int) else inf):
        if term not in names:
            names[term] = _fresh_name(types[term], {*names.values(), *vocabulary.predicates})
    return names, conditions


def _in_reading_order(conditions: Conjunction) -> list[Literal]:
    """Those that share a variable stand together, and what is denied comes last."""
    return sorted(plan(conditions, {}), key=lambda each: each.negated)


def argument_names(action: str, vocabulary: Vocabulary) -> list[str]:
    names: list[str] = []
    for type_ in vocabulary.blocks[action]:
        names.append(_fresh_name(type_, {*names}))
    return names


def _fresh_name(type_: str, taken: set[str]) -> str:
    stem = re.sub(r"\W", "", type_.title()).lstrip("_0123456789")
    is_plain = type_ == THING or stem in ("", "G")
    stems = _LETTERS if is_plain else [stem]
    names = (each + str(number) * (number > 1) for number in count(1) for each in stems)
    return next(each for each in names if each not in taken)


def condition_text(literal: Literal, name_of: Callable[[Term], str]) -> str:
    predicate, relation = literal.predicate, " != " if literal.negated else " = "
    if name := goal_name(predicate):
        return name_of(literal.terms[0]) + relation + name
    if isinstance(predicate, str) and (predicate.startswith(("same:", "is:")) or "=" in predicate):
        plain = literal_text(literal._replace(negated=False), name_of)
        return relation.join(each.strip() for each in plain.split("="))
    if str(predicate).startswith(WANTED) and {*literal.terms} == {ANYTHING}:
        sort = str(predicate).removeprefix(WANTED).replace(",", ", ")
        return "not " * literal.negated + f"wanted(any {sort})"  # `_` would not say of which type
    if literal.bounds == UNBOUNDED:
        return literal_text(literal, name_of)
    amount, (low, high) = literal_text(Literal(predicate, literal.terms), name_of), literal.bounds
    if low == high:
        return f"{amount}{relation}{_number(low)}"
    (least, or_least), (most, or_most) = _bound(low, -inf), _bound(high, inf)
    if high == inf:
        return "not " * literal.negated + f"{amount} >{or_least} {least}"
    floor = f"{least} <{or_least} " * (low > -inf)
    return "not " * literal.negated + f"{floor}{amount} <{or_most} {most}"


def _bound(value: float, outwards: float) -> tuple[str, str]:
    """With "=" if it is included. A strict bound is stored as the next number."""
    own, outside = _number(value), _number(nextafter(value, outwards))
    return (outside, "") if len(outside) + 3 < len(own) else (own, "=")


def _number(value: float) -> str:
    return repr(value).removesuffix(".0")

"""Reads a rule file. Kernels check no bounds, so every name, count and type is checked here."""

import re
import unicodedata
from collections import Counter
from math import inf, isfinite, nextafter
from pathlib import Path

from rrl_ros.errors import InputError, Location, did_you_mean
from rrl_ros.files import MEGABYTE, read_text
from rrl_ros.learning.rule_lists.phrases import Phrases
from rrl_ros.learning.rule_lists.rules import (
    ANY_ACTION,
    Rule,
    RuleList,
    goal_literal,
    goal_name,
)
from rrl_ros.learning.vocabulary import Signature, Vocabulary
from rrl_ros.logic.literals import ANYTHING, UNBOUNDED, Literal, Term
from rrl_ros.logic.matcher import LONGEST_PLAN

RULE_LIMIT = 1000
VARIABLES_IN_A_RULE = 16
_AS_TYPED = str.maketrans({"→": "->", "≤": "<=", "≥": ">=", "≠": "!=", "−": "-"})
_MARKED = re.compile(r"\?(\w*)")
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_ATOM = r"(?P<name>[^\W\d][\w-]*) ?(?:\((?P<terms>[^()]*)\))?"
_ACTION = re.compile(rf"{_ATOM}(?: ?= ?(?P<amount>-?\d+))?")
_EQUALITY = re.compile(r"(?P<left>[A-Z]\w*) ?(?P<sign>!=|==?) ?(?P<right>[A-Z]\w*|@[\w-]+)")
_FACT = re.compile(
    rf"(?:(?P<low>{_NUMBER}) ?(?P<rises><=?) ?)?{_ATOM}"
    rf"(?: ?(?P<sign>[<>!=]=|[<>=]) ?(?P<value>{_NUMBER}|@[\w-]+))?"
)
_TOKENS = re.compile(r"[()\[\],]|[^()\[\],]+")


def read_rules(path: Path, vocabulary: Vocabulary) -> RuleList:
    return parse_rules(read_text(path, MEGABYTE), vocabulary, path)


def parse_rules(text: str, vocabulary: Vocabulary, file: Path | str = "rules") -> RuleList:
    phrases, rules, sources = Phrases(vocabulary), list[Rule](), []
    for number, line in enumerate(text.split("\n"), 1):
        code = unicodedata.normalize("NFC", re.split("#|//", line)[0])
        if code := " ".join(code.split()):
            sources.append(Location(file, number, code))
            try:
                if len(rules) == RULE_LIMIT:
                    raise InputError(f"more than the limit of {RULE_LIMIT:,} rules")
                rules.append(_RuleReader(vocabulary, phrases).read(_as_meant(code)))
            except InputError as error:
                raise InputError(error.cause, sources[-1]) from None
    if not rules:
        raise InputError(
            "there is no rule here; to do nothing, write: always -> noop", Location(file)
        )
    return RuleList(text, tuple(rules), tuple(sources))


def _as_meant(code: str) -> str:
    """As in RDDL and the thesis, `?x` is a variable. A lone `?` is any object."""
    code = code.translate(_AS_TYPED)
    return _MARKED.sub(lambda each: each[1][:1].upper() + each[1][1:] or ANYTHING, code)


def _split(text: str) -> list[str]:
    """At the commas that are outside all brackets."""
    parts, depth = [""], 0
    for token in _TOKENS.findall(text):
        depth += (token in "([") - (token in ")]")
        if token == "," and not depth:
            parts.append("")
        else:
            parts[-1] += token
    if depth:
        raise InputError("the brackets do not match")
    return [each.strip() for each in parts]


class _RuleReader:
    def __init__(self, vocabulary: Vocabulary, phrases: Phrases) -> None:
        self._vocabulary, self._phrases = vocabulary, phrases
        self._goals = {goal_name(name): types for name, types in vocabulary.predicates.items()}
        self._types: dict[str, str] = {}
        self._positions: dict[str, int] = {}
        self._literals: list[Literal] = []

    def read(self, text: str) -> Rule:
        body, arrow, head = text.rstrip(".; ").partition("->")
        if not arrow or "->" in head:
            raise InputError("a rule is one line: conditions -> action")
        action = self._action(head.strip())
        conditions = [] if body.strip() in ("", "always") else _split(body)
        if "" in conditions:
            raise InputError("there is a comma too many")
        # The others take the types of their variables from these.
        for each in [each for each in conditions if not self._add_fact(each)]:
            self._add_relation(each)
        self._literals += [
            goal_literal(name, self._term(name)) for name in self._types if name in self._goals
        ]
        self._check_variables()
        return Rule(action, frozenset(self._literals))

    def _action(self, text: str) -> str:
        if not (found := _ACTION.fullmatch(text)):
            raise InputError("expected one action after the arrow, such as name(X, Y)")
        blocks = self._vocabulary.blocks
        name = found["name"] + f"={found['amount']}" * bool(found["amount"])
        name = ANY_ACTION if name == "any" and name not in blocks else name
        if name not in blocks:
            known = [*blocks][1:]
            hint = did_you_mean(name, known) or f"; there are {', '.join(known)}"
            raise InputError(f"there is no action '{name}'{hint}")
        for place, each in enumerate(self._variables(found, blocks[name])):
            if each != ANYTHING and self._positions.setdefault(each, place) != place:
                terms = self._positions[each], place
                self._literals.append(Literal(f"same:{self._types[each]}", terms))
        return name

    def _variables(self, atom: re.Match[str], signature: Signature) -> list[str]:
        names = _split(atom["terms"]) if (atom["terms"] or "").strip() else []
        if len(names) != len(signature):
            shape = f"{atom['name']}({', '.join(signature)})" if signature else atom["name"]
            raise InputError(f"{shape} takes {len(signature)} arguments, not {len(names)}")
        for name, type_ in zip(names, signature, strict=True):
            if name == ANYTHING:
                continue
            if not re.fullmatch(r"[A-Z]\w*", name):
                raise InputError(f"'{name}' is neither a variable, which has a capital, nor _")
            if self._types.setdefault(name, self._type_of(name) or type_) != type_:
                raise InputError(f"{name} cannot be both a {self._types[name]} and a {type_}")
        return names

    def _type_of(self, name: str) -> str | None:
        if name in self._goals:
            return self._goals[name][0]
        if re.fullmatch(r"G\d+", name):
            raise InputError(f"the goal has no object {name}")
        return self._types.get(name)

    def _term(self, name: str) -> Term:
        return self._positions.get(name, name)

    def _add_fact(self, text: str) -> bool:
        """Says whether it was one."""
        if not (found := _FACT.fullmatch(text.removeprefix("not "))):
            return False
        name, value, known = found["name"], found["value"] or "", self._phrases.predicates
        if name not in known and _EQUALITY.fullmatch(found[0]):
            return False
        if name in self._vocabulary.hidden:
            raise InputError(f"'{name}' is hidden from the agent")
        if name not in known:
            raise InputError(f"there is no predicate '{name}'{did_you_mean(name, known)}")
        if name == "wanted" and name not in self._vocabulary.predicates:
            terms = found["terms"] or ""
            if "any " in terms or not (name := self._phrases.wanted(len(_split(terms)))):
                return False
        bounds, is_number = UNBOUNDED, name in self._vocabulary.numeric
        if value.startswith("@"):
            name = self._phrases.with_value(name, found["sign"], value)
        elif is_number != bool(value or found["low"]):
            kind = (
                f"a number, as in {found[0]} <= 3" if is_number else "true or false, not a number"
            )
            raise InputError(f"'{name}' is {kind}")
        elif is_number:
            bounds = _bounds(found)
        names = self._variables(found, self._vocabulary.predicates[name])
        negated = text.startswith("not ") != (found["sign"] == "!=")
        self._literals.append(Literal(name, tuple(map(self._term, names)), negated, bounds))
        return True

    def _add_relation(self, text: str) -> None:
        """An equality, or a derived relation."""
        found = _EQUALITY.fullmatch(text.removeprefix("not "))
        if not found or found["left"] in self._phrases.predicates:
            for name in filter(self._goals.__contains__, re.findall(r"\w+", text)):
                self._types[name] = self._goals[name][0]
            literal = self._phrases.literal(text, self._types)
            terms = tuple(self._term(str(each)) for each in literal.terms)
            self._literals.append(literal._replace(terms=terms))
            return
        left, right = sorted(found.group("left", "right"), key=self._goals.__contains__)
        negated = text.startswith("not ") != (found["sign"] == "!=")
        if not (type_ := self._type_of(left)):
            raise InputError(f"{left} is in neither the action nor a fact")
        self._types[left] = type_
        if right.startswith("@"):
            if (predicate := f"is:{type_}{right}") not in self._vocabulary.predicates:
                raise InputError(f"{right} is not a {type_}")
            literal = Literal(predicate, (self._term(left),), negated)
        elif self._type_of(right) != type_:
            raise InputError(f"{right} is not a {type_} that the action or a fact names")
        elif right in self._goals:
            literal = goal_literal(right, self._term(left), negated=negated)
        else:
            literal = Literal(f"same:{type_}", (self._term(left), self._term(right)), negated)
        self._literals.append(literal)

    def _check_variables(self) -> None:
        mentions = Counter(term for each in self._literals for term in each.terms)
        bound = {term for each in self._literals if not each.negated for term in each.terms}
        for name in self._types:
            if name not in self._positions and mentions[name] == 1:
                raise InputError(f"{name} appears only once; write _ for any object")
            if name not in self._positions and name not in bound:
                raise InputError(f"{name} appears only after 'not', so nothing says what it is")
        if len(self._literals) > LONGEST_PLAN or len(self._types) > VARIABLES_IN_A_RULE:
            limits = f"{LONGEST_PLAN} conditions and {VARIABLES_IN_A_RULE} variables"
            raise InputError(f"a rule may have at most {limits}")


def _bounds(fact: re.Match[str]) -> tuple[float, float]:
    low, high, sign = -inf, inf, fact["sign"] or ""
    if not all(isfinite(float(each)) for each in fact.group("low", "value") if each):
        raise InputError("the number is too large")
    if fact["low"] and sign[:1] not in "<":
        raise InputError("a range is written low <= amount <= high")
    if fact["low"]:
        low = float(fact["low"]) if fact["rises"] == "<=" else nextafter(float(fact["low"]), inf)
    if sign and sign[0] != "<":
        low = nextafter(float(fact["value"]), inf) if sign == ">" else float(fact["value"])
    if sign and sign[0] != ">":
        high = nextafter(float(fact["value"]), -inf) if sign == "<" else float(fact["value"])
    if low > high:
        raise InputError("the range is empty")
    return low, high

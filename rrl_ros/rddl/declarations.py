"""Builds the blocks of a file as the parser reduces them."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from lark import Token, Tree, v_args

from rrl_ros.errors import InputError, Location, did_you_mean
from rrl_ros.rddl.expressions import ExpressionBuilder, bare, check_nesting, number
from rrl_ros.rddl.syntax import Assignment, Atom, Cpf, Domain, Expr, Fluent, Kind, Value

_SETTINGS = ("domain", "non-fluents", "max-nondef-actions", "horizon", "discount")
_T = TypeVar("_T")


@dataclass
class Block:
    """An `instance` or a `non-fluents` block, before the two are joined."""

    keyword: str
    name: str
    at: Location
    settings: dict[str, tuple[Value, Location]] = field(default_factory=dict)
    objects: dict[str, tuple[tuple[str, ...], Location]] = field(default_factory=dict)
    non_fluents: list[Assignment] = field(default_factory=list)
    initial_state: list[Assignment] = field(default_factory=list)


def _declare(table: dict[str, _T], name: str, entry: _T, what: str, at: Location | None) -> None:
    if name in table:
        raise InputError(f"{what} '{name}' is given twice", at)
    table[str(name)] = entry


@v_args(inline=True)
class FileBuilder(ExpressionBuilder):
    """One method for each remaining rule of grammar.lark that is more than a list."""

    def value(self, sign: Token | None, token: Token) -> Value:
        if token.type == "NUMBER":
            return -number(token) if sign == "-" else number(token)
        if sign:
            raise InputError(f"expected a number after '{sign}'", self.at(sign))
        return token == "true" if token in ("true", "false") else bare(token)

    def pvariable(
        self, name: Token, parameters: Tree, kind: Token, range_: Token, *options: Tree
    ) -> Fluent:
        at = self.at(name)
        if kind == "observ-fluent":
            raise InputError(
                f"'{name}' is an observ-fluent: partial observability is not supported", at
            )
        if kind not in list(Kind):
            raise InputError(f"unknown kind of fluent '{kind}'{did_you_mean(kind, Kind)}", at)
        given: dict[str, Any] = {}
        for key, value in (option.children for option in options):
            if key not in ("default", "level"):
                raise InputError(f"expected 'default' or 'level', not '{key}'", at)
            _declare(given, str(key), value, "the option", at)
        types = tuple(map(str, parameters.children))
        return Fluent(str(name), types, Kind(kind), str(range_), given.get("default"), at)

    def cpf(self, head: Expr, body: Expr) -> Cpf:
        if not isinstance(head, Atom):
            raise InputError("expected the name of a fluent before '='", head.at)
        return Cpf(head, check_nesting(body))

    def domain(self, name: Token, *parts: Tree) -> Domain:
        domain = Domain(str(name), self.at(name))
        rewards: dict[str, Expr] = {}
        for part in parts:
            entries: list[Any] = part.children
            match part.data:
                case "types":
                    for entry in entries:
                        self._declare_type(domain, *entry.children)
                case "pvariables":
                    for fluent in entries:
                        _declare(domain.fluents, fluent.name, fluent, "the fluent", fluent.at)
                case "cpfs":
                    for cpf in entries:
                        _declare(domain.cpfs, cpf.head.name, cpf, "the CPF of", cpf.head.at)
                case "reward":
                    _declare(rewards, "reward", entries[1], "the setting", self.at(entries[0]))
                case "constraints":
                    domain.constraints += map(check_nesting, entries)
                case "termination":
                    domain.termination += map(check_nesting, entries)
        if not rewards:
            raise InputError(f"domain '{name}' has no reward", domain.at)
        domain.reward = check_nesting(rewards["reward"])
        return domain

    def _declare_type(self, domain: Domain, name: Token, *members: Token) -> None:
        is_enum = members[0].type == "ENUM"
        if not is_enum and members[0] != "object":
            raise InputError(
                f"type '{name}' must be 'object' or a list of @values, not '{members[0]}'",
                self.at(name),
            )
        values = self._distinct(members) if is_enum else None
        _declare(domain.types, name, values, "the type", self.at(name))

    def _distinct(self, tokens: tuple[Token, ...]) -> tuple[str, ...]:
        names: dict[str, None] = {}
        for token in tokens:
            _declare(names, bare(token), None, "the object", self.at(token))
        return tuple(names)

    def fact(self, negated: Token | None, name: Token, objects: Tree, value: Any) -> Assignment:
        if negated and value is not None:
            raise InputError(f"write either '~{name}' or '{name} = ...'", self.at(name))
        arguments = tuple(bare(str(token)) for token in objects.children)
        given = not negated if value is None else value
        return Assignment(str(name), arguments, given, self.at(name))

    def instance(self, name: Token, *parts: Tree) -> Block:
        return self._block("instance", name, parts)

    def non_fluents(self, name: Token, *parts: Tree) -> Block:
        return self._block("non-fluents", name, parts)

    def _block(self, keyword: str, name: Token, parts: tuple[Tree, ...]) -> Block:
        block = Block(keyword, str(name), self.at(name))
        for part in parts:
            entries: list[Any] = part.children
            if part.data == "setting":
                key, at = entries[0], self.at(entries[0])
                if key not in _SETTINGS:
                    raise InputError(f"unknown setting '{key}'{did_you_mean(key, _SETTINGS)}", at)
                _declare(block.settings, key, (entries[1], at), "the setting", at)
            elif part.data == "objects":
                for type_, *members in (entry.children for entry in entries):
                    listed = (self._distinct(tuple(members)), self.at(type_))
                    _declare(block.objects, type_, listed, "the type", listed[1])
            elif entries[0] == "init-state":
                block.initial_state += entries[1:]
            else:
                block.non_fluents += entries[1:]
        return block

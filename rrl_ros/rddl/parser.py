"""Reads RDDL text into a domain and an instance."""

import re
import threading
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from lark import Lark, UnexpectedCharacters, UnexpectedToken

from rrl_ros.errors import InputError, Location, did_you_mean
from rrl_ros.files import MEGABYTE, read_text
from rrl_ros.rddl.declarations import Block, FileBuilder
from rrl_ros.rddl.expressions import check_nesting
from rrl_ros.rddl.syntax import Domain, Expr, Instance

FILE_LIMIT = 16 * MEGABYTE
HORIZON_LIMIT = 10**9

_SLIPS = {
    "!=": "not equal is ~=",
    "!": "not is ~",
    "&&": "and is ^",
    r"\|\|": "or is |",
    r"-\d\.": "a minus sign needs spaces around it",
    r"/\*|#": "a comment starts with //",
    "^.[^=<>~]=[^=>]": "a comparison is ==",
}

_builder = FileBuilder()
_builder_in_use = threading.Lock()


@dataclass
class Document:
    """The blocks of one file, which may come in any order."""

    file: Path | str
    domains: list[Domain] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)

    @property
    def instances(self) -> list[Block]:
        return [block for block in self.blocks if block.keyword == "instance"]

    def domain(self) -> Domain:
        if len(self.domains) != 1:
            found = len(self.domains) or ("an instance" if self.instances else "none")
            raise InputError(f"expected one domain here, but found {found}", Location(self.file, 1))
        return self.domains[0]

    def instance(self, domain_file: "Document") -> Instance:
        if len(self.instances) != 1:
            found = len(self.instances) or ("only a domain" if self.domains else "none")
            raise InputError(
                f"expected one instance here, but found {found}", Location(self.file, 1)
            )
        shared = [
            block for block in domain_file.blocks + self.blocks if block.keyword != "instance"
        ]
        return _join(self.instances[0], {block.name: block for block in shared})


@cache
def _parser() -> Lark:
    # ROS's wheels may install lark 0.12 over ours, and there placeholders are not the default.
    return Lark.open(
        "grammar.lark", __file__, parser="lalr", start=["start", "formula"], transformer=_builder,
        maybe_placeholders=True,
    )  # fmt: skip


def read(path: Path) -> Document:
    return parse(read_text(path, FILE_LIMIT), path)


def _parts(text: str, file: Path | str, rule: str) -> list[Any]:
    lines = text.split("\n")
    with _builder_in_use:
        _builder.file, _builder.lines = file, lines
        try:
            return _parser().parse(text, rule).children
        except (UnexpectedCharacters, UnexpectedToken) as error:
            line = max(error.line, 1)
            cause = _explain(error) + _slip(text, error.pos_in_stream or 0)
            raise InputError(cause, Location(file, line, lines[line - 1])) from None


@lru_cache(256)
def parse_formula(text: str, file: Path | str = "<formula>") -> Expr:
    return check_nesting(_parts(text, file, "formula")[0])


def parse(text: str, file: Path | str = "<text>") -> Document:
    parts = _parts(text, file, "start")
    return Document(
        file,
        [part for part in parts if isinstance(part, Domain)],
        [part for part in parts if isinstance(part, Block)],
    )


def _slip(text: str, position: int) -> str:
    """A hint for what other languages have taught people to type."""
    around = text[max(0, position - 2) : position + 2]
    return next((f"; {hint}" for typed, hint in _SLIPS.items() if re.search(typed, around)), "")


def _explain(error: UnexpectedCharacters | UnexpectedToken) -> str:
    if isinstance(error, UnexpectedCharacters):
        return f"unexpected character {error.char!r}"
    if error.token.type == "$END":
        return "the file ends too soon; is a '}' or a ';' missing?"
    accepted = error.accepts or error.expected
    patterns = {each.name: each.pattern for each in _parser().terminals if each.name in accepted}
    words = sorted(pattern.value for pattern in patterns.values() if pattern.type == "str")
    if hint := did_you_mean(error.token, filter(lambda word: word[0].isalpha(), words)):
        return f"unexpected '{error.token}'{hint}"
    if "NUMBER" in accepted:
        wanted = ["a value"]
    else:
        wanted = [f"'{word}'" for word in words if word not in ("+", "-", "|", "=>", "<=>", "'")]
        wanted += [f"a {name.lower()}" for name in ("NAME", "VARIABLE") if name in accepted]
    return f"unexpected '{error.token[:40]}'; expected {' or '.join(wanted) or 'an @value'}"


def _join(instance: Block, shared: dict[str, Block]) -> Instance:
    blocks = [instance]
    if "non-fluents" in instance.settings:
        name, at = instance.settings["non-fluents"]
        if name not in shared:
            raise InputError(
                f"there is no non-fluents block '{name}'{did_you_mean(str(name), shared)}", at
            )
        blocks.insert(0, shared[str(name)])
    elif shared:
        raise InputError(
            f"the instance does not use the non-fluents block; add "
            f"'non-fluents = {next(iter(shared))};'",
            instance.at,
        )
    settings = {key: entry for block in blocks for key, entry in block.settings.items()}
    objects: dict[str, tuple[str, ...]] = {}
    for block in blocks:
        for type_, (names, at) in block.objects.items():
            if objects.setdefault(type_, names) != names:
                raise InputError(f"the objects of type '{type_}' are listed twice", at)

    def whole_number(key: str, least: int) -> int:
        if key not in settings:
            raise InputError(f"instance '{instance.name}' has no {key}", instance.at)
        value, at = settings[key]
        if isinstance(value, str | bool) or value % 1 or not least <= value <= HORIZON_LIMIT:
            raise InputError(f"{key} must be a whole number from {least} to {HORIZON_LIMIT:,}", at)
        return int(value)

    discount, at = settings.get("discount", (1.0, instance.at))
    if isinstance(discount, str | bool) or not 0 <= discount <= 1:
        raise InputError("discount must be between 0 and 1", at)
    unlimited = settings.get("max-nondef-actions", ("pos-inf",))[0] == "pos-inf"
    return Instance(
        name=instance.name,
        domain=str(settings.get("domain", ("",))[0]),
        objects=objects,
        non_fluents=[fact for block in blocks for fact in block.non_fluents],
        initial_state=[fact for block in blocks for fact in block.initial_state],
        horizon=whole_number("horizon", 1),
        discount=float(discount),
        concurrency=None if unlimited else whole_number("max-nondef-actions", 1),
        at=instance.at,
        declared_at={type_: at for block in blocks for type_, (_, at) in block.objects.items()},
    )

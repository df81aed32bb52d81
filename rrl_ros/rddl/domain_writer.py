"""Writes a domain as RDDL, laid out for a person to read."""

from collections.abc import Iterable, Iterator

from rrl_ros.rddl.syntax import Aggregation, Constant, Domain, Expr, Fluent, Operation
from rrl_ros.rddl.writer import formula_text, joined_operands

_WIDTH = 100
_INDENT = "    "


def domain_text(domain: Domain, remark: str = "") -> str:
    types = (
        f"{name} : {{{', '.join(f'@{each}' for each in values)}}};"
        if values
        else f"{name} : object;"
        for name, values in domain.types.items()
    )
    cpfs = (
        _statement(each.body, f"{formula_text(each.head)} =", 2) for each in domain.cpfs.values()
    )
    parts = [
        _section("types", types),
        _section("pvariables", map(_declaration, domain.fluents.values())),
        _section("cpfs", cpfs, "\n\n"),
        _INDENT + _statement(domain.reward, "reward =", 1),
        _section(
            "action-preconditions", (_statement(e, "", 2) for e in domain.constraints), "\n\n"
        ),
        _section("termination", (_statement(each, "", 2) for each in domain.termination)),
    ]
    comment = "".join(f"// {line}\n" for line in remark.splitlines())
    return comment + f"domain {domain.name} {{\n" + "\n\n".join(filter(None, parts)) + "\n}\n"


def _section(title: str, entries: Iterable[str], gap: str = "\n") -> str:
    body = gap.join(_INDENT * 2 + each for each in entries)
    return body and f"{_INDENT}{title} {{\n{body}\n{_INDENT}}};"


def _declaration(fluent: Fluent) -> str:
    parameters = f"({', '.join(fluent.parameters)})" if fluent.parameters else ""
    default = (
        "" if fluent.default is None else f", default = {formula_text(Constant(fluent.default))}"
    )
    return f"{fluent.name}{parameters} : {{ {fluent.kind}, {fluent.range}{default} }};"


def _statement(expr: Expr, head: str, depth: int) -> str:
    line = f"{head} {formula_text(expr)};".lstrip()
    if len(_INDENT) * depth + len(line) <= _WIDTH and "if (" not in line:
        return line
    depth += bool(head)
    lines = _lines(expr, _WIDTH - len(_INDENT) * depth)
    return f"\n{_INDENT * depth}".join([head, *lines] if head else lines) + ";"


def _lines(expr: Expr, width: int) -> list[str]:
    match expr:
        case Operation("if"):
            return [*_branches(expr, width)]
        case _ if len(text := formula_text(expr)) < width:
            return [text]
        case Aggregation():
            opening = text[: text.index("}") + 1]
            return [f"{opening} [", *_wrapped(_INDENT, _lines(expr.operands[0], width - 4), "]")]
        case Operation(operator) if not operator[0].isalpha():
            return [
                line
                for before, each, after in joined_operands(expr)
                for line in _wrapped(before, _lines(each, width - len(before) - 1), after)
            ]
    return [text]


def _wrapped(before: str, lines: list[str], after: str) -> list[str]:
    lines = [before + lines[0], *(" " * len(before) + each for each in lines[1:])]
    return [*lines[:-1], lines[-1] + after]


def _branches(expr: Expr, width: int) -> Iterator[str]:
    keyword = "if ("
    while isinstance(expr, Operation) and expr.operator == "if":
        test, then, expr = expr.operands
        lines = _wrapped(keyword, _lines(test, width - len(keyword)), ")")
        result = f"then {formula_text(then)}"
        fits = len(lines) == 1 and len(lines[0] + result) < width
        yield from [f"{lines[0]} {result}"] if fits else [*lines, _INDENT + result]
        keyword = "else if ("
    yield from _wrapped("else ", _lines(expr, width - 5), "")

"""Literals and concepts in words."""

from collections.abc import Callable, Sequence

from rrl_ros.logic.concepts import CARRIED, Arc, Concept, Op
from rrl_ros.logic.literals import Conjunction, Literal, Term, in_order

Names = Sequence[str]
_VARIABLES = "xyzuvw"


def conjunction_text(conjunction: Conjunction, name_of: Callable[[Term], str]) -> str:
    return " and ".join(literal_text(each, name_of) for each in in_order(conjunction)) or "always"


def literal_text(literal: Literal, name_of: Callable[[Term], str]) -> str:
    names = [*map(name_of, literal.terms)]
    if isinstance(literal.predicate, str):
        return "not " * literal.negated + _atom(literal.predicate, names)
    return _signed(literal.predicate, names, 0, negated=literal.negated)


def _atom(predicate: str, names: Names) -> str:
    kind, _, rest = predicate.partition(":")
    if kind == "same":
        return " = ".join(names)
    if kind == "is":
        return f"{names[0]} = @{rest.partition('@')[2]}"
    name, equals, value = (rest if kind in ("type", "ground") else kind).partition("=")
    return f"{name}({', '.join(names)}){equals}{value}" if names else name + equals + value


def _thing(names: Names) -> str:
    return names[0] if len(names) == 1 else f"({', '.join(names)})"


def _fresh(size: int, depth: int) -> list[str]:
    name = _VARIABLES[depth % len(_VARIABLES)] + "'" * (depth // len(_VARIABLES))
    return [name] if size == 1 else [f"{name}{place + 1}" for place in range(size)]


def _arc(arc: Arc, source: Names, target: Names) -> str:
    known = dict(zip((*arc.source, *arc.target), (*source, *target), strict=True))
    return _atom(arc.predicate, [known.get(place, "_") for place in range(arc.arity)])


def _neighbours(concept: Concept, names: Names, depth: int) -> str:
    """`x: road(a, x) and spare(x)`"""
    (operand,), arc = concept.operands, concept.link[0]
    other = _fresh(len(operand.sort), depth)
    if len(concept.link) == 1 and CARRIED in arc.target:
        other[arc.target.index(CARRIED)] = names[arc.target.index(CARRIED)]
    condition = _signed(operand, other, depth + 1)
    if arc.predicate.startswith("type:"):
        return f"{_thing(other)}: {condition}"
    arcs = " or ".join(_arc(each, names, other) for each in concept.link)
    return f"{_thing(other)}: {arcs if len(concept.link) == 1 else f'({arcs})'} and {condition}"


def _those(concept: Concept, depth: int) -> str:
    names = _fresh(len(concept.sort), depth)
    return f"[{_thing(names)}: {_signed(concept, names, depth + 1)}]"


def _route(distance: Concept, depth: int) -> str:
    arcs = (
        each.predicate + " backwards" * (max(each.source) > max(each.target))
        for each in distance.link
    )
    goal, *within = (_those(operand, depth) for operand in distance.operands)
    return f"{goal} along {' or '.join(arcs)}" + "".join(f" within {each}" for each in within)


def _signed(concept: Concept, names: Names, depth: int, *, negated: bool = False) -> str:
    if concept.op == Op.NOT:
        return _signed(concept.operands[0], names, depth, negated=not negated)
    if concept.op == Op.SOME and concept.operands:
        return f"[{'no' if negated else 'some'} {_neighbours(concept, names, depth)}]"
    if concept.op == Op.AND and negated:
        return f"({' or '.join(_signed(e, names, depth, negated=True) for e in concept.operands)})"
    if signs := {Op.AT_LEAST: (">=", "<"), Op.EXACTLY: ("=", "!=")}.get(concept.op):
        return f"{_text(concept.operands[0], names, depth)} {signs[negated]} {concept.threshold:g}"
    text = _text(concept, names, depth)
    return (f"not ({text})" if concept.operands else f"not {text}") if negated else text


def _text(concept: Concept, names: Names, depth: int) -> str:
    if not concept.operands:
        (arc, *_), fact = concept.link, " or ".join(_arc(arc, names, ()) for arc in concept.link)
        return f"total[{fact}]" if concept.is_number and arc.arity > len(names) else fact
    first, *others = concept.operands
    among = "".join(f" among {_those(each, depth)}" for each in others if not each.is_number)
    match concept.op:
        case Op.SUM:
            return f"{'sum' if first.is_number else 'count'}[{_neighbours(concept, names, depth)}]"
        case Op.AND:
            return " and ".join(_signed(each, names, depth) for each in concept.operands)
        case Op.LESS:
            sides = (_text(each, names[: len(each.sort)], depth) for each in concept.operands)
            return " < ".join(sides)
        case Op.DISTANCE:
            return f"steps from {_thing(names)} to {_route(concept, depth)}"
        case Op.REACHES:
            return f"{_thing(names)} reaches {_route(first, depth)}"
        case Op.CLOSER:
            return f"{_thing(names)} is closer than here to {_route(first, depth)}"
        case Op.MINIMUM:
            return f"steps from here to {_route(first, depth)}"
    return f"{_text(first, names, depth)} is {concept.op.name.lower()}{among}"

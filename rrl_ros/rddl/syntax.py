"""What an RDDL file says, as plain data."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from rrl_ros.errors import Location

Value = bool | int | float | str
"""A string is an object or an enum value, without its `@`."""
TypedVariables = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class Expr:
    operands: tuple["Expr", ...] = field(default=(), kw_only=True)
    at: Location | None = field(default=None, kw_only=True, compare=False, repr=False)

    def walk(self) -> Iterator["Expr"]:
        pending: list[Expr] = [self]
        while pending:
            yield (expr := pending.pop())
            pending.extend(reversed(expr.operands))

    def atoms(self) -> Iterator["Atom"]:
        return (expr for expr in self.walk() if isinstance(expr, Atom))

    def with_operands(self, *operands: "Expr") -> "Expr":
        return replace(self, operands=operands)


@dataclass(frozen=True, slots=True)
class Constant(Expr):
    value: Value


@dataclass(frozen=True, slots=True)
class Variable(Expr):
    name: str


@dataclass(frozen=True, slots=True)
class Atom(Expr):
    """A fluent applied to its operands. A primed one is read in the next state."""

    name: str
    primed: bool = False


@dataclass(frozen=True, slots=True)
class Operation(Expr):
    """An operator, a function, a distribution or `if`, by its name in RDDL."""

    operator: str


@dataclass(frozen=True, slots=True)
class Aggregation(Expr):
    """`exists`, `forall`, `sum` and the like, over one operand."""

    operator: str
    variables: TypedVariables


@dataclass(frozen=True, slots=True)
class Discrete(Expr):
    """A draw of one outcome; the operands are their probabilities, or else their weights."""

    type: str
    outcomes: tuple[str, ...]
    normalised: bool


@dataclass(frozen=True, slots=True)
class Switch(Expr):
    """The operands are the subject, then one branch for each case. `None` is the default."""

    cases: tuple[str | None, ...]


def operation(operator: str, *operands: Expr, at: Location | None = None) -> Operation:
    return Operation(operator, operands=operands, at=at)


def atom(name: str, *variables: str) -> Atom:
    return Atom(name, operands=tuple(map(Variable, variables)))


def conjuncts(expr: Expr, scope: TypedVariables = ()) -> Iterator[tuple[Expr, TypedVariables]]:
    """The parts that must each hold, for every binding of their scope."""
    match expr:
        case Operation("^"):
            for operand in expr.operands:
                yield from conjuncts(operand, scope)
        case Aggregation("forall", variables):
            yield from conjuncts(expr.operands[0], scope + variables)
        case _:
            yield expr, scope


class Ground(NamedTuple):
    """A fluent applied to objects."""

    name: str
    objects: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """As pyRDDLGym spells it."""
        return f"{self.name}___{'__'.join(self.objects)}" if self.objects else self.name

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self.objects)})" if self.objects else self.name


class Kind(StrEnum):
    NON_FLUENT = "non-fluent"
    STATE = "state-fluent"
    ACTION = "action-fluent"
    INTERMEDIATE = "interm-fluent"
    DERIVED = "derived-fluent"


@dataclass(frozen=True)
class Fluent:
    name: str
    parameters: tuple[str, ...]
    kind: Kind
    range: str
    default: Value | None
    at: Location | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Cpf:
    head: Atom
    body: Expr

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(term.name for term in self.head.operands if isinstance(term, Variable))


@dataclass
class Domain:
    name: str
    at: Location
    types: dict[str, tuple[str, ...] | None] = field(default_factory=dict)
    """An enum type's values, or None for a type whose objects the instance lists."""
    fluents: dict[str, Fluent] = field(default_factory=dict)
    cpfs: dict[str, Cpf] = field(default_factory=dict)
    reward: Expr = Constant(0)
    constraints: list[Expr] = field(default_factory=list)
    """Preconditions and invariants alike: one that mentions an action is a precondition."""
    termination: list[Expr] = field(default_factory=list)

    def of_kind(self, *kinds: Kind) -> list[Fluent]:
        return [fluent for fluent in self.fluents.values() if fluent.kind in kinds]


@dataclass(frozen=True, slots=True)
class Assignment:
    fluent: str
    objects: tuple[str, ...] = ()
    value: Value = True
    at: Location | None = field(default=None, compare=False)


@dataclass
class Instance:
    """An instance together with the non-fluents block that it names."""

    name: str
    domain: str
    objects: dict[str, tuple[str, ...]]
    non_fluents: list[Assignment]
    initial_state: list[Assignment]
    horizon: int
    discount: float = 1.0
    concurrency: int | None = 1
    """The most actions in one step; None is no limit."""
    at: Location | None = field(default=None, compare=False)
    declared_at: dict[str, Location] = field(default_factory=dict, compare=False)
    """Where each type's objects are listed."""

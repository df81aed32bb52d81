"""Checks expressions, and tells the name of an object from that of a fluent."""

from collections.abc import Mapping
from dataclasses import replace

from rrl_ros.errors import InputError, Location, did_you_mean
from rrl_ros.rddl.expressions import DISTRIBUTIONS
from rrl_ros.rddl.syntax import (
    Aggregation,
    Atom,
    Constant,
    Discrete,
    Domain,
    Expr,
    Kind,
    Operation,
    Switch,
    Variable,
)

NUMBERS = ("bool", "int", "real")
"""Each fits in those after it."""
FUNCTIONS = {
    **dict.fromkeys(("abs", "sgn", "round", "floor", "ceil", "sqrt", "exp", "ln"), 1),
    **dict.fromkeys(("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"), 1),
    **dict.fromkeys(("min", "max", "pow", "log", "div", "mod", "fmod", "hypot"), 2),
}
CHOICES = ("argmin", "argmax", "Discrete", "UnnormDiscrete")
"""The aggregations that give an object."""
AGGREGATIONS = ("exists", "forall", "sum", "prod", "avg", "min", "max", *CHOICES)

_ARITIES = FUNCTIONS | DISTRIBUTIONS
_LOGICAL = ("~", "^", "|", "=>", "<=>", "exists", "forall")
_RANGE_KEEPING = ("+", "-", "*", "abs", "min", "max", "mod", "sum", "prod")
_WHOLE = ("sgn", "round", "floor", "ceil", "div", "Geometric", "Poisson", "Binomial")
_TRUTHS = ("<", "<=", ">", ">=", "Bernoulli")

Scope = Mapping[str, str]


class TypeChecker:
    """A type is bool, int, real or one of the domain's. A constant's is `@name`, until it
    meets the type that it must belong to: two enums may share a value.
    """

    def __init__(self, domain: Domain, objects: Mapping[str, tuple[str, ...]] | None) -> None:
        """Without `objects`, any name may be one of an object type's."""
        self._domain = domain
        self._knows_objects = objects is not None
        self._members = {
            type_: dict.fromkeys(values or (objects or {}).get(type_, ()))
            for type_, values in domain.types.items()
        }

    def check_type(self, name: str, at: Location | None) -> None:
        if name not in self._domain.types:
            hint = did_you_mean(name, [*self._domain.types, *NUMBERS])
            raise InputError(f"unknown type '{name}'{hint}", at)

    def require(self, found: str, wanted: str, what: str, at: Location | None) -> None:
        if found.startswith("@") and wanted not in NUMBERS:
            members = self._members[wanted]
            if found[1:] not in members and (self._knows_objects or self._domain.types[wanted]):
                hint = did_you_mean(found[1:], members)
                raise InputError(f"'{found[1:]}' is not of type '{wanted}'{hint}", at)
        elif found.startswith("@"):
            hint = did_you_mean(found[1:], [*self._domain.fluents, "true", "false"])
            raise InputError(f"{what} must be {wanted}, but '{found[1:]}' is no value{hint}", at)
        elif found != wanted and not (
            {found, wanted} <= {*NUMBERS} and NUMBERS.index(found) < NUMBERS.index(wanted)
        ):
            raise InputError(f"{what} must be {wanted}, not {found}", at)

    def expect(self, expr: Expr, wanted: str, what: str, scope: Scope) -> Expr:
        """`expr` with its object names resolved."""
        resolved, found = self._infer(expr, scope)
        if isinstance(expr, Atom) and isinstance(resolved, Constant) and wanted in NUMBERS:
            raise self._undeclared(expr)
        self.require(found, wanted, what, expr.at)
        return resolved

    def is_condition(self, expr: Expr, scope: Scope) -> bool:
        return self._infer(expr, scope)[1] == "bool"

    def _undeclared(self, atom: Atom) -> InputError:
        if atom.name in FUNCTIONS:
            return InputError(f"write the function as {atom.name}[...]", atom.at)
        hint = did_you_mean(atom.name, [*self._domain.fluents, *DISTRIBUTIONS, "true", "false"])
        if atom.name.rpartition("-")[0] in self._domain.fluents:
            hint = "; a minus sign needs spaces around it"
        return InputError(f"undeclared fluent '{atom.name}'{hint}", atom.at)

    def _infer(self, expr: Expr, scope: Scope) -> tuple[Expr, str]:
        match expr:
            case Constant(value):
                return expr, type_of(value)
            case Variable(name):
                if name not in scope:
                    hint = did_you_mean(name, scope)
                    raise InputError(f"the variable '{name}' is not bound here{hint}", expr.at)
                return expr, scope[name]
            case Atom():
                return self._atom(expr, scope)
            case Aggregation():
                return self._aggregation(expr, scope)
            case Discrete():
                self.check_type(expr.type, expr.at)
                self._check_labels(expr.outcomes, expr.type, expr.at)
                weights = (self.expect(each, "real", "a weight", scope) for each in expr.operands)
                return expr.with_operands(*weights), expr.type
            case Switch():
                return self._switch(expr, scope)
        assert isinstance(expr, Operation)
        return self._operation(expr, scope)

    def _atom(self, atom: Atom, scope: Scope) -> tuple[Expr, str]:
        fluent = self._domain.fluents.get(atom.name)
        if fluent is None:
            is_object = any(atom.name in members for members in self._members.values())
            if atom.operands or atom.primed or (self._knows_objects and not is_object):
                raise self._undeclared(atom)
            return Constant(atom.name, at=atom.at), f"@{atom.name}"
        check_arity(atom.name, len(fluent.parameters), len(atom.operands), atom.at)
        if atom.primed and fluent.kind != Kind.STATE:
            raise InputError(f"'{atom.name}' is a {fluent.kind}, so it takes no prime", atom.at)
        operands = [
            self.expect(operand, type_, f"argument {place} of '{atom.name}'", scope)
            for place, (operand, type_) in enumerate(
                zip(atom.operands, fluent.parameters, strict=True), 1
            )
        ]
        return atom.with_operands(*operands), fluent.range

    def _aggregation(self, expr: Aggregation, scope: Scope) -> tuple[Expr, str]:
        name = expr.operator
        if name not in AGGREGATIONS:
            hint = did_you_mean(name, AGGREGATIONS)
            raise InputError(f"unknown aggregation '{name}'{hint}", expr.at)
        for _, type_ in expr.variables:
            self.check_type(type_, expr.at)
        if len(dict(expr.variables)) < len(expr.variables):
            raise InputError(f"'{name}' lists a variable twice", expr.at)
        resolved, found = self._apply(name, expr, {**scope, **dict(expr.variables)})
        if name in CHOICES:
            check_arity(name, 1, len(expr.variables), expr.at)
            return resolved, expr.variables[0][1]
        return resolved, found

    def _operation(self, expr: Operation, scope: Scope) -> tuple[Expr, str]:
        name = expr.operator
        if name in _ARITIES:
            check_arity(name, _ARITIES[name], len(expr.operands), expr.at)
        elif name[0].isalpha() and name != "if":
            raise InputError(f"unknown function '{name}'{did_you_mean(name, _ARITIES)}", expr.at)
        if name == "if":
            condition = self.expect(expr.operands[0], "bool", "the condition of 'if'", scope)
            branches, found = self._alike(expr.operands[1:], scope)
            return expr.with_operands(condition, *branches), found
        if name in ("==", "~=", "KronDelta"):
            sides, found = self._alike(expr.operands, scope)
            return expr.with_operands(*sides), found if name == "KronDelta" else "bool"
        if name == "Binomial":
            self.expect(expr.operands[0], "int", "the number of trials", scope)
        if (
            name == "pow"
            and isinstance(power := expr.operands[1], Constant)
            and type(power.value) is int
        ):
            name = "*"  # a whole power of a whole number is whole
        return self._apply(name, expr, scope)

    def _apply(self, name: str, expr: Expr, scope: Scope) -> tuple[Expr, str]:
        what = f"an operand of '{name}'"
        if name in _LOGICAL:
            operands = [self.expect(each, "bool", what, scope) for each in expr.operands]
            return expr.with_operands(*operands), "bool"
        operands, found = self._alike(expr.operands, scope)
        self.require(found, "real", what, expr.at)
        whole = name in _WHOLE or (name in _RANGE_KEEPING and found != "real")
        return expr.with_operands(*operands), (
            "bool" if name in _TRUTHS else "int" if whole else "real"
        )

    def _alike(self, exprs: tuple[Expr, ...], scope: Scope) -> tuple[list[Expr], str]:
        """Expressions that must share one type, and that type."""
        inferred = [self._infer(expr, scope) for expr in exprs]
        types = [found for _, found in inferred]
        common = next((found for found in types if not found.startswith("@")), None)
        if common is None:
            names = {found[1:] for found in types}
            owners = [type_ for type_, members in self._members.items() if names <= members.keys()]
            return [expr for expr, _ in inferred], owners[0] if len(owners) == 1 else types[0]
        if common in NUMBERS:
            common = max((found for found in types if found in NUMBERS), key=NUMBERS.index)
        for original, (expr, found) in zip(exprs, inferred, strict=True):
            if common in NUMBERS and isinstance(original, Atom) and isinstance(expr, Constant):
                raise self._undeclared(original)
            self.require(found, common, "to go with the other operand, this", expr.at)
        return [expr for expr, _ in inferred], common

    def _switch(self, expr: Switch, scope: Scope) -> tuple[Expr, str]:
        subject, type_ = self._infer(expr.operands[0], scope)
        if type_ not in self._members:
            raise InputError(f"'switch' needs an enum or an object, not {type_}", expr.at)
        self._check_labels(expr.cases, type_, expr.at)
        missing = [value for value in self._members[type_] if value not in expr.cases]
        if missing and None not in expr.cases:
            raise InputError(f"'switch' has no case for '{missing[0]}' and no default", expr.at)
        branches, found = self._alike(expr.operands[1:], scope)
        return replace(expr, operands=(subject, *branches)), found

    def _check_labels(
        self, labels: tuple[str | None, ...], type_: str, at: Location | None
    ) -> None:
        for place, label in enumerate(labels):
            if label in labels[:place]:
                raise InputError(f"the case '{label or 'default'}' is given twice", at)
            if label is not None:
                self.require(f"@{label}", type_, "a case", at)


def type_of(value: bool | int | float | str) -> str:
    if isinstance(value, str):
        return f"@{value}"
    return "bool" if isinstance(value, bool) else "real" if value % 1 else "int"


def check_arity(name: str, wanted: int, found: int, at: Location | None) -> None:
    if wanted != found:
        raise InputError(f"'{name}' takes {wanted} argument{'s' * (wanted != 1)}, not {found}", at)

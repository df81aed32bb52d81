"""Builds expressions as the parser reduces them."""

import sys
from pathlib import Path

from lark import Token, Transformer, v_args

from rrl_ros.errors import InputError, Location
from rrl_ros.rddl.syntax import (
    Aggregation,
    Atom,
    Constant,
    Discrete,
    Expr,
    Operation,
    Switch,
    Variable,
    operation,
)

NESTING_LIMIT = 1000
# Passes over an expression recurse, through several frames for each level.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 12 * NESTING_LIMIT))

DISTRIBUTIONS = {
    "KronDelta": 1, "DiracDelta": 1, "Bernoulli": 1, "Uniform": 2, "Normal": 2, "Exponential": 1,
    "Weibull": 2, "Geometric": 1, "Poisson": 1, "Binomial": 2, "Gamma": 2, "Beta": 2,
}  # fmt: skip
_CHAINS = {"^", "|", "+", "*"}


def bare(token: str) -> str:
    """An object's name, without the mark that may say that it is one."""
    return token.lstrip("@$")


def number(token: str) -> int | float:
    return int(token) if token.isdigit() and len(token) < 16 else float(token)


def check_nesting(expr: Expr) -> Expr:
    """Every later pass recurses, so refuse what would overflow the stack."""
    level = [expr]
    for _ in range(NESTING_LIMIT):
        level = [operand for parent in level for operand in parent.operands]
        if not level:
            return expr
    raise InputError(f"nested deeper than the limit of {NESTING_LIMIT} levels", level[0].at)


@v_args(inline=True)
class ExpressionBuilder(Transformer):
    """One method for each expression rule of grammar.lark."""

    file: Path | str
    lines: list[str]

    def at(self, token: Token) -> Location:
        line = token.line or 1
        return Location(self.file, line, self.lines[line - 1])

    def number(self, token: Token) -> Expr:
        return Constant(number(token), at=self.at(token))

    def variable(self, token: Token) -> Expr:
        return Variable(str(token), at=self.at(token))

    def symbol(self, token: Token) -> Expr:
        return Constant(bare(token), at=self.at(token))

    def atom(self, name: Token, prime: Token | None, *operands: Expr) -> Expr:
        if name in ("true", "false") and not operands:
            return Constant(name == "true", at=self.at(name))
        if name.startswith("$"):
            return self.symbol(name)
        if name in DISTRIBUTIONS:
            return self.function(name, *operands)
        return Atom(str(name), prime is not None, operands=operands, at=self.at(name))

    def function(self, name: Token, *operands: Expr) -> Expr:
        return operation(str(name), *operands, at=self.at(name))

    def unary(self, sign: Token, operand: Expr) -> Expr:
        return operand if sign == "+" else self.function(sign, operand)

    def binary(self, left: Expr, sign: Token, right: Expr) -> Expr:
        operator = "^" if sign == "&" else str(sign)
        if operator == "-":
            operator, right = "+", self.unary(sign, right)
        # A long sum or conjunction stays shallow, and copying it stays cheap.
        continues = (
            operator in _CHAINS and isinstance(left, Operation) and left.operator == operator
        )
        if continues and len(left.operands) < 1000:
            return left.with_operands(*left.operands, right)
        return operation(operator, left, right, at=self.at(sign))

    conditional = function

    def typed_variable(self, name: Token, type_: Token) -> tuple[str, str]:
        return str(name), str(type_)

    def aggregation(self, keyword: Token, *parts: tuple[str, str] | Expr) -> Expr:
        variables = tuple(part for part in parts if isinstance(part, tuple))
        body = tuple(part for part in parts if isinstance(part, Expr))
        return Aggregation(keyword[:-1].strip(), variables, operands=body, at=self.at(keyword))

    def case(self, *parts: Token | Expr) -> tuple[str | None, Token | Expr]:
        return (bare(parts[0]) if isinstance(parts[0], Token) else None), parts[-1]

    outcome = case

    def switch(self, keyword: Token, subject: Expr, *cases: tuple[str | None, Expr]) -> Expr:
        labels, branches = zip(*cases, strict=True)
        return Switch(labels, operands=(subject, *branches), at=self.at(keyword))

    def discrete(self, keyword: Token, type_: Token, *outcomes: tuple[str, Expr]) -> Expr:
        labels, weights = zip(*outcomes, strict=True)
        normalised = keyword == "Discrete"
        return Discrete(str(type_), labels, normalised, operands=weights, at=self.at(keyword))

"""Finds a block's lines by keyword, and reads those that every kind of block has."""

import json
from collections.abc import Collection
from contextlib import suppress

from opgen.algebra.primes import is_prime
from opgen.dsl.blocks import Statement
from opgen.dsl.expressions import Reader
from opgen.dsl.syntax import Node
from opgen.dsl.tokens import names_used
from opgen.ir.expression import Apply, Equation, Expression
from opgen.ir.model import LARGE, Constants
from opgen.ir.operations import Op
from opgen.words import count_of

_CHARACTERISTICS = {"2": 2, "3": 3, "large": LARGE}
_MAX_BITS = 1280  # it is printed in full, and a number has at most 400 digits


class Directives:
    """The lines of a parsed block, by their rules in the grammar."""

    def __init__(self, block: Node) -> None:
        self.block = block
        self.header = block.statement

    def all(self, keyword: str) -> list[Statement]:
        """What follows the keyword on each of its lines. Equations come one by one."""
        return [part.statement for line in self.block.nodes(keyword) for part in line.children]

    def optional(self, keyword: str) -> Statement | None:
        found = self.all(keyword)
        if len(found) > 1:
            raise found[1].error(f"`{keyword}` is given twice", "keep one")
        return found[0] if found else None

    def one(self, keyword: str, example: str) -> Statement:
        found = self.optional(keyword)
        if found is None:
            raise self.header.error(f"`{keyword}` is missing", f"add a line like `{example}`")
        return found

    def text(self, keyword: str) -> str:
        return " ".join(map(read_string, self.all(keyword)))

    def names(self, keyword: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(n for line in self.all(keyword) for n in Reader().names(line)))

    def characteristic(self) -> int:
        line = self.one("characteristic", "characteristic large")
        if line.text not in _CHARACTERISTICS:
            raise line.error(f"`{line.text}` is not a characteristic", "use 2, 3 or large")
        return _CHARACTERISTICS[line.text]

    def prime_characteristic(self) -> int:
        """Where there is no curve, it may be any prime, such as `2^255 - 19`."""
        line = self.one("characteristic", "characteristic large")
        if line.text in _CHARACTERISTICS:
            return _CHARACTERISTICS[line.text]
        p = _integer(Reader().expression(line))
        if not p or not is_prime(p):
            remedy = f"use `large` for every prime above 3, or one prime of up to {_MAX_BITS} bits"
            raise line.error(f"`{line.text}` is not a characteristic", remedy)
        return p

    def constants(
        self, inherited: Collection[str] = (), variables: Collection[str] = ()
    ) -> tuple[Constants, tuple[Equation, ...]]:
        """The block's own constants, and its assumptions that name one of `variables`."""
        parameters, signs = self.names("parameters"), self.names("signs")
        # An EFD page declares a parameter only by naming it in its `Assumptions:` line.
        declared = {*inherited, *parameters, *signs, *variables}
        pasted = self.all("assumptions")
        used = (name for line in pasted for name in names_used(line) if name not in declared)
        parameters += tuple(dict.fromkeys(used))
        names = (*inherited, *parameters, *signs)
        assumptions, conditions = [], []
        nonzero = [x for line in self.all("nonzero") for x in Reader(names).expressions(line)]
        for line in (*self.all("assume"), *pasted):
            equation, is_equal = Reader((*names, *variables)).comparison(line)
            if set(names).issuperset(equation.names) and is_equal:
                assumptions.append(equation)
            elif set(names).issuperset(equation.names):
                nonzero.append(equation.left if equation.right == 0 else equation.difference)
            elif is_equal:
                conditions.append(equation)
            else:
                remedy = "remove it: `verify` reports the inputs that a formula cannot take"
                raise line.error("`!=` can only be assumed of constants", remedy)
        return Constants(parameters, signs, tuple(assumptions), tuple(nonzero)), tuple(conditions)

    def values(self, keyword: str, known: Collection[str], n: int) -> tuple[Expression, ...] | None:
        """`KEYWORD (a, b, ...)` with exactly `n` entries, if the line is there."""
        line = self.optional(keyword)
        values = Reader(known).expressions(line) if line else None
        if line and values and len(values) != n:
            raise line.error(f"`{keyword}` has {count_of(len(values), 'value')}", f"give {n}")
        return values


def _integer(expression: Expression) -> int | None:
    """The value of sums, products and powers of numbers, unless it grows too long."""
    value = expression if isinstance(expression, int) else None
    if isinstance(expression, Apply):
        match expression.op, [_integer(operand) for operand in expression.operands]:
            case Op.ADD | Op.SUB as op, [int(a), int(b)]:
                value = a + b if op is Op.ADD else a - b
            case Op.MUL, [int(a), int(b)]:
                value = a * b
            case Op.SQUARE | Op.CUBE as op, [int(a)]:
                value = a * a if op is Op.SQUARE else a * a * a
            case Op.POWER, [int(a), int(n)] if n >= 0:
                value = a**n
    return value if value is not None and 0 <= value < 1 << _MAX_BITS else None


def read_string(statement: Statement) -> str:
    """Text in double quotes, or the rest of the line as it stands."""
    value = statement.text
    with suppress(ValueError):
        value = json.loads(value) if value.startswith('"') else value
    return value.encode(errors="replace").decode()

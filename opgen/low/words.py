"""Operators on words: their typing, and the folding of what is known at generation time."""

import operator
from collections.abc import Callable

from opgen.low.emitter import error
from opgen.low.tree import COMPARISONS, Cast, Expression, Literal, Operation
from opgen.low.types import Type, Word, boolean, size

_MEANINGS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_COMMUTATIVE = ("+", "*", "&", "|", "^")


def literal(of: Word, n: int) -> Literal:
    if not -(1 << of.bits) <= n < (1 << of.bits) or (n < 0 and of is size):
        raise error(f"{n} does not fit in {of}")
    return Literal(of, (), of.wrap(n))


def word_type(of: Type) -> Word:
    if not isinstance(of, Word):
        raise error(f"expected a word, found {of}")
    return of


def cast(to: Word, operand: Expression) -> Expression:
    if word_type(operand.type) == to:
        return operand
    if to is boolean:
        return binary("!=", operand, 0)
    if isinstance(operand, Literal):
        return Literal(to, (), to.wrap(operand.value))
    return Cast(to, (operand,))


def unary(symbol: str, operand: Expression) -> Expression:
    of = word_type(operand.type)
    if of is boolean or of is size:
        raise error(f"`{symbol}` does not apply to {of}")
    if isinstance(operand, Literal):
        return Literal(of, (), of.wrap(-operand.value if symbol == "-" else ~operand.value))
    return Operation(of, (operand,), symbol)


def negation(condition: Expression) -> Expression:
    if isinstance(condition, Literal):
        return literal(boolean, not condition.value)
    if isinstance(condition, Operation) and condition.symbol in COMPARISONS:
        return Operation(boolean, condition.operands, COMPARISONS[condition.symbol])
    if isinstance(condition, Operation) and condition.symbol == "!":
        return condition.operands[0]
    return Operation(boolean, (condition,), "!")


def binary(symbol: str, left: Expression | int, right: Expression | int) -> Expression:
    """At most one operand is a bare integer."""
    if symbol in _COMMUTATIVE and isinstance(left, int | Literal):
        left, right = right, left
    if symbol in ("<<", ">>"):
        return _shift(symbol, left, right)
    of = word_type(next(x for x in (left, right) if isinstance(x, Expression)).type)
    if symbol in "+-" and isinstance(right, int) and right < 0:
        symbol, right = "-" if symbol == "+" else "+", -right
    a, b = (literal(of, x) if isinstance(x, int) else x for x in (left, right))
    if a.type != b.type:
        raise error(f"`{symbol}` has operands of types {a.type} and {b.type}", "convert one")
    if (symbol in "/%" and of.signed) or (symbol in "+-*/%" and of is boolean):
        raise error(f"`{symbol}` does not apply to {of}")
    result = boolean if symbol in COMPARISONS else of
    if isinstance(a, Literal) and isinstance(b, Literal):
        return Literal(result, (), result.wrap(_MEANINGS[symbol](a.value, b.value)))
    simpler = _with_known_right(symbol, of, a, b.value) if isinstance(b, Literal) else None
    return simpler or Operation(result, (a, b), symbol)


def _with_known_right(symbol: str, of: Word, a: Expression, n: int) -> Expression | None:
    neutral = {"+": 0, "-": 0, "|": 0, "^": 0, "*": 1, "/": 1, "&": of.wrap(-1)}
    if neutral.get(symbol) == n:
        return a
    if (symbol, n) in (("*", 0), ("&", 0), ("%", 1)):
        return literal(of, 0)
    if symbol in ("<", ">=") and n == 0 and not of.signed:
        return literal(boolean, symbol == ">=")
    if symbol in "/%" and of is not size and n.bit_count() == 1:
        return binary(">>", a, n.bit_length() - 1) if symbol == "/" else binary("&", a, n - 1)
    return None


def _shift(symbol: str, left: Expression | int, count: Expression | int) -> Expression:
    if isinstance(left, int):
        raise error("the shifted integer has no type", f"give it one, as in `u64({left})`")
    of = word_type(left.type)
    if isinstance(count, Expression) and not isinstance(count, Literal):
        word_type(count.type)
        return Operation(of, (left, count), symbol)
    n = count if isinstance(count, int) else count.value
    if n < 0:
        raise error(f"a shift by {n}")
    if isinstance(left, Literal):
        return Literal(of, (), of.wrap(_MEANINGS[symbol](left.value, n)))
    if n >= of.bits and not (of.signed and symbol == ">>"):
        return literal(of, 0)
    return Operation(of, (left, literal(size, min(n, of.bits - 1))), symbol) if n else left

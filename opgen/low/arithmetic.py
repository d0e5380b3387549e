"""What each operator gives on known words."""

import operator
from collections.abc import Callable
from functools import cache

from opgen.low.domain import Stuck
from opgen.low.types import Word, size

_UNARY: dict[str, Callable[[int], int]] = {
    "-": operator.neg,
    "~": operator.invert,
    "!": operator.not_,
}
_COMPARISONS: dict[str, Callable[[int, int], int]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_BITWISE: dict[str, Callable[[int, int], int]] = {
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "&&": operator.and_,
    "||": operator.or_,
}
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "<<": operator.lshift,
    ">>": operator.rshift,
}
# On integers of any size.
BINARY_OPERATORS = _COMPARISONS | _BITWISE | _ARITHMETIC


@cache
def known_operation(symbol: str, of: Word, operands: int) -> Callable[..., int]:
    """`of` is the type of the first operand. What C leaves undefined raises `Stuck`."""
    if operands == 1:
        unary = _UNARY[symbol]
        return lambda a: of.wrap(unary(a))
    exact = BINARY_OPERATORS[symbol]
    if symbol in _BITWISE:
        return exact
    if symbol in _COMPARISONS:
        return lambda a, b: int(exact(a, b))
    ones = (1 << of.bits) - 1

    def wrapping(a: int, b: int) -> int:
        return exact(a, b) & ones

    def signed(a: int, b: int) -> int:
        return of.wrap(exact(a, b))

    def unwrapped(a: int, b: int) -> int:
        if not 0 <= (result := exact(a, b)) <= ones:
            raise Stuck(f"the size {a} {symbol} {b} wraps")
        return result

    def shift(a: int, count: int) -> int:
        if not 0 <= count < of.bits:
            raise Stuck(f"a {of} is shifted by {count}")
        return in_range(a, count)

    def division(a: int, b: int) -> int:
        if b == 0:
            raise Stuck("a division by zero")
        return exact(a, b)

    in_range = signed if of.signed else unwrapped if of is size else wrapping
    return {"<<": shift, ">>": shift, "/": division, "%": division}.get(symbol, in_range)

"""Builds the expressions that constants are written in, with any minus sign outermost."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce

from opgen.ir.claim import Term
from opgen.ir.expression import Apply, Call, Expression
from opgen.ir.operations import Op

# The inverse of the Frobenius map, by characteristic.
ROOTS = {2: Op.SQRT, 3: Op.CBRT}

# Factors with their exponents.
Monomial = tuple[tuple[Expression, int], ...]


def negative(x: Expression) -> Expression:
    return x.operands[0] if isinstance(x, Apply) and x.op is Op.NEG else Apply(Op.NEG, (x,))


def product(factors: Iterable[Expression]) -> Expression:
    needed = [factor for factor in factors if factor != 1] or [1]
    return reduce(lambda x, y: Apply(Op.MUL, (x, y)), needed)


def times(factor: Expression, x: Expression) -> Expression:
    if isinstance(x, Apply) and x.op is Op.NEG:
        return negative(times(factor, x.operands[0]))
    return product([factor, x])


def raised(base: Expression, exponent: int) -> Expression:
    if exponent in (2, 3):
        return Apply(Op.SQUARE if exponent == 2 else Op.CUBE, (base,))
    return base if exponent == 1 else Apply(Op.POWER, (base, exponent))


def term(number: Fraction, monomial: Monomial) -> Expression:
    above = product([abs(number.numerator), *(raised(x, n) for x, n in monomial if n > 0)])
    below = product([number.denominator, *(raised(x, -n) for x, n in monomial if n < 0)])
    quotient = above if below == 1 else Apply(Op.DIV, (above, below))
    return quotient if number > 0 else negative(quotient)


def polynomial(terms: Sequence[tuple[Fraction, Monomial]]) -> Expression:
    total = term(*terms[0])
    for number, monomial in terms[1:]:
        total = Apply(Op.ADD if number > 0 else Op.SUB, (total, term(abs(number), monomial)))
    return total


def root(x: Expression, characteristic: int, depth: int) -> Expression:
    """The Frobenius root of x, taken `depth` times."""
    if isinstance(x, Apply) and x.op is Op.NEG:
        return negative(root(x.operands[0], characteristic, depth))
    for _ in range(depth):
        x = Apply(ROOTS[characteristic], (x,))
    return x


def spelt_term(term: Term, multiple: int) -> Expression:
    """A multiple of a point under maps, as a claim would write it."""
    part: Expression = term.point
    for name in reversed(term.maps):
        part = Call(name, (part,))
    factors: list[Expression] = [*term.signs, *[multiple] * (multiple > 1)]
    for factor in factors:
        part = Apply(Op.MUL, (factor, part))
    return part

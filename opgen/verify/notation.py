"""The prover's polynomials and values as expressions."""

from collections.abc import Sequence
from functools import reduce

from opgen.ir.expression import Apply, Expression
from opgen.ir.operations import Op
from opgen.verify import polynomials
from opgen.verify.fractions import Value
from opgen.verify.polynomials import Polynomial

_LONGEST_CHAIN = 8


def value_expression(value: Value) -> Expression:
    field, number = value.field, value.coefficient
    if not number:
        return 0
    above = field.expand((f, n) for f, n in value.factors.items() if n > 0)
    below = field.expand((f, -n) for f, n in value.factors.items() if n < 0)
    top, bottom = (
        polynomial_expression({t: n * c for t, c in f.items()}, field.names, field.arithmetic.p)
        for n, f in ((number.numerator, above), (number.denominator, below))
    )
    return top if bottom == 1 else Apply(Op.DIV, (top, bottom))


def polynomial_expression(f: Polynomial, names: Sequence[str], p: int) -> Expression:
    """A balanced sum, so that a long one is not deeply nested."""

    def term(monomial: int, coefficient: int) -> Expression:
        parts: list[Expression] = [
            names[unknown] if n == 1 else Apply(Op.POWER, (names[unknown], n))
            for unknown, n in polynomials.exponents(monomial)
        ]
        parts = parts if coefficient == 1 and parts else [coefficient, *parts]
        return reduce(lambda left, right: Apply(Op.MUL, (left, right)), parts)

    def total(terms: list[tuple[int, int]]) -> Expression:
        if len(terms) == 1:
            return term(*terms[0])
        cut = len(terms) // 2 if len(terms) > _LONGEST_CHAIN else -1
        head, tail = terms[:cut], terms[cut:]
        if len(tail) == 1 and tail[0][1] < 0:
            return Apply(Op.SUB, (total(head), term(tail[0][0], -tail[0][1])))
        return Apply(Op.ADD, (total(head), total(tail)))

    signed = [(monomial, c - p if p == 3 and c == 2 else c) for monomial, c in f.items()]
    return total(sorted(signed, reverse=True))

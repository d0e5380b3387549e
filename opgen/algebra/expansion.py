"""Expressions as FLINT's polynomials and back, for factoring and elimination."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any

from flint import fmpz_mod_mpoly_ctx, fmpz_mpoly_ctx

from opgen.ir.expression import Apply, Equation, Expression, value_of
from opgen.ir.operations import Op

Expanded = Any  # an fmpz_mpoly or an fmpz_mod_mpoly, which have no common type

_MAX_TERM_PRODUCTS = 2_000_000
_MAX_ELIMINATED_TERMS, _MAX_ELIMINATED_DEGREE = 30, 64


class NotRational(ArithmeticError):
    """The expression has a root or a trace, or is too large to expand."""


@dataclass(frozen=True)
class Quotient:
    """In lowest terms."""

    top: Expanded
    bottom: Expanded

    def __add__(self, other: "Quotient") -> "Quotient":
        top = _product(self.top, other.bottom) + _product(other.top, self.bottom)
        return _cancelled(top, _product(self.bottom, other.bottom))

    def __neg__(self) -> "Quotient":
        return Quotient(-self.top, self.bottom)

    def __sub__(self, other: "Quotient") -> "Quotient":
        return self + -other

    def __mul__(self, other: "Quotient") -> "Quotient":
        return _cancelled(_product(self.top, other.top), _product(self.bottom, other.bottom))


def _product(f: Expanded, g: Expanded) -> Expanded:
    if len(f) * len(g) > _MAX_TERM_PRODUCTS:
        raise NotRational
    return f * g


def _cancelled(top: Expanded, bottom: Expanded) -> Quotient:
    common = top.gcd(bottom)
    return Quotient(top / common, bottom / common)


class Expansions:
    """The `Ring` of rational functions in `names`, with monomials in lexicographic order."""

    def __init__(self, names: Iterable[str], characteristic: int) -> None:
        self.names, self.characteristic = tuple(dict.fromkeys(names)), characteristic
        labels = [f"x{index}" for index in range(len(self.names))]
        self.context: Any = (
            fmpz_mod_mpoly_ctx.get(labels, modulus=characteristic)
            if characteristic
            else fmpz_mpoly_ctx.get(labels)
        )
        generators = (Quotient(x, self.context.constant(1)) for x in self.context.gens())
        self.values = dict(zip(self.names, generators, strict=True))

    def integer(self, n: int) -> Quotient:
        return Quotient(self.context.constant(n), self.context.constant(1))

    def inverse(self, x: Quotient) -> Quotient:
        if x.top == 0:
            raise ZeroDivisionError
        return Quotient(x.bottom, x.top)

    def function(self, op: Op, arguments: Sequence[Quotient]) -> Quotient:
        raise NotRational

    def of(self, expression: Expression) -> Quotient:
        return value_of(expression, self, self.values)

    def degree(self, f: Expanded, name: str) -> int:
        return int(f.degrees()[self.names.index(name)])

    def coefficients(self, f: Expanded, count: int) -> dict[tuple[int, ...], Expanded]:
        """`f` as a polynomial in the first `count` names, by their exponents."""
        parts: dict[tuple[int, ...], dict[tuple[int, ...], int]] = {}
        for exponents, c in f.terms():
            lead = tuple(map(int, exponents[:count]))
            parts.setdefault(lead, {})[(0,) * count + tuple(exponents[count:])] = int(c)
        return {lead: self.context.from_dict(terms) for lead, terms in parts.items()}

    def expression(self, f: Expanded) -> Expression:
        """A balanced sum, so that a long one is not deeply nested."""
        terms = [self._term(exponents, int(c)) for exponents, c in f.terms()]
        while len(terms) > 1:
            pairs = (terms[i : i + 2] for i in range(0, len(terms), 2))
            terms = [Apply(Op.ADD, tuple(pair)) if pair[1:] else pair[0] for pair in pairs]
        return terms[0] if terms else 0

    def _term(self, exponents: Sequence[int], coefficient: int) -> Expression:
        if 2 * coefficient > self.characteristic > 0:
            coefficient -= self.characteristic
        powers = zip(self.names, map(int, exponents), strict=True)
        factors: list[Expression] = [
            name if n == 1 else Apply(Op.POWER, (name, n)) for name, n in powers if n
        ]
        return product_of([coefficient, *factors] if coefficient != 1 else factors)


def resultants(
    equations: Sequence[Equation], unknowns: Sequence[str], characteristic: int
) -> Iterator[Equation]:
    """What follows from the equations as the last unknown is eliminated, then the one before."""
    ring, polynomials = Expansions((x for e in equations for x in e.names), characteristic), []
    for equation in equations:
        with suppress(ArithmeticError):
            polynomials.append(ring.of(equation.difference).top)
    for name in (name for name in reversed(unknowns) if name in ring.names):
        polynomials = [f for f in polynomials if 0 < len(f) <= _MAX_ELIMINATED_TERMS]
        having = sorted((f for f in polynomials if ring.degree(f, name)), key=len)
        polynomials = [f for f in polynomials if not ring.degree(f, name)]
        for f in having[1:]:
            if f.total_degree() * having[0].total_degree() <= _MAX_ELIMINATED_DEGREE:
                polynomials.append(f.resultant(having[0], ring.names.index(name)))
                yield Equation(ring.expression(polynomials[-1]), 0)


def product_of(factors: Sequence[Expression]) -> Expression:
    return reduce(lambda left, right: Apply(Op.MUL, (left, right)), factors) if factors else 1

"""Functions on a finite field, as polynomials. Two are equal only if their terms are."""

from collections.abc import Iterable
from typing import Any

from opgen.algebra.field import Element, Field
from opgen.low.domain import Stuck

Monomial = tuple[tuple[int, int], ...]  # each variable's number and exponent, in order

_MOST_TERMS = 1 << 20  # of one product, before like terms are gathered


class Polynomials(Field):
    """Stands for the field in a contract. Each variable x has x^order = x."""

    zero: Any
    one: Any

    def __init__(self, field: Field, order: int) -> None:
        self.field, self.order = field, order
        self.p, self.m, self.size, self.modulus = field.p, field.m, field.size, field.modulus
        self.zero, self.one = self.integer(0), self.integer(1)
        self._variables = 0

    def variable(self) -> "Polynomial":
        self._variables += 1
        return Polynomial(self, {((self._variables, 1),): self.field.one})

    def lifted(self, x: "Polynomial | Element | int") -> "Polynomial":
        if isinstance(x, Polynomial):
            return x
        return self.sum([((), self.field.integer(x) if isinstance(x, int) else x)])

    def sum(self, terms: Iterable[tuple[Monomial, Element]]) -> "Polynomial":
        total: dict[Monomial, Element] = {}
        for monomial, c in terms:
            total[monomial] = total[monomial] + c if monomial in total else c
        return Polynomial(self, {monomial: c for monomial, c in total.items() if c})

    def monomial(self, powers: Iterable[tuple[int, int]]) -> Monomial:
        total: dict[int, int] = {}
        for variable, exponent in powers:
            total[variable] = total.get(variable, 0) + exponent
        return tuple((x, (total[x] - 1) % (self.order - 1) + 1) for x in sorted(total))

    def integer(self, n: int) -> Any:
        return self.lifted(n)

    def frobenius(self, x: Any, count: int = 1) -> Any:
        power, field = self.p ** (count % self.m), self.field
        return self.sum(
            (
                self.monomial((variable, e * power) for variable, e in monomial),
                c if c == 1 else field.frobenius(c, count),
            )
            for monomial, c in x.terms.items()
        )

    def trace(self, x: Any) -> Any:
        if self.order == self.p:
            return self.sum((monomial, self.field.trace(c)) for monomial, c in x.terms.items())
        return self._sum_of_conjugates(x, step=1, count=self.m)

    def _sum_of_conjugates(self, x: Any, step: int, count: int) -> Any:
        conjugates = (self.frobenius(x, step * i) for i in range(count))
        return self.sum(term for each in conjugates for term in each.terms.items())


class Polynomial:
    __slots__ = ("ring", "terms")

    def __init__(self, ring: Polynomials, terms: dict[Monomial, Element]) -> None:
        self.ring, self.terms = ring, terms

    def __add__(self, other: "Polynomial | Element | int") -> "Polynomial":
        return self.ring.sum([*self.terms.items(), *self.ring.lifted(other).terms.items()])

    def __neg__(self) -> "Polynomial":
        return Polynomial(self.ring, {monomial: -c for monomial, c in self.terms.items()})

    def __sub__(self, other: "Polynomial | Element | int") -> "Polynomial":
        return self + -other

    def __mul__(self, other: "Polynomial | Element | int") -> "Polynomial":
        ring, terms = self.ring, self.ring.lifted(other).terms
        if len(self.terms) * len(terms) > _MOST_TERMS:
            raise Stuck("a product of polynomials grows too large")
        return ring.sum(
            (ring.monomial(x + y), c * d) for x, c in self.terms.items() for y, d in terms.items()
        )

    def __truediv__(self, other: "Polynomial") -> "Polynomial":
        """Division by 0 gives 0."""
        if len(other.terms) != 1:
            raise Stuck("a sum is inverted")
        ((monomial, c),), ring = other.terms.items(), self.ring
        inverse = ring.monomial((variable, -exponent) for variable, exponent in monomial)
        return self * Polynomial(ring, {inverse: c.inverse()})

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

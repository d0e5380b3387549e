"""Polynomials in one variable over a reference field, and their roots."""

from collections.abc import Iterable
from typing import Any

from opgen.algebra.field import Element, Field


class Polynomial:
    """FLINT's polynomial, with `Element`s going in and out. Coefficients run from c_0 up."""

    __slots__ = ("field", "value")

    def __init__(self, field: Field, coefficients: Iterable[Element] = (), value: Any = None):
        self.field = field
        self.value = field.polynomials([c.value for c in coefficients]) if value is None else value

    @property
    def degree(self) -> int:
        """-1 for the zero polynomial."""
        return int(self.value.degree())

    def __bool__(self) -> bool:
        return not self.value.is_zero()

    def __add__(self, other: "Polynomial") -> "Polynomial":
        return Polynomial(self.field, value=self.value + other.value)

    def __neg__(self) -> "Polynomial":
        return Polynomial(self.field, value=-self.value)

    def __sub__(self, other: "Polynomial") -> "Polynomial":
        return Polynomial(self.field, value=self.value - other.value)

    def __mul__(self, other: "Polynomial") -> "Polynomial":
        return Polynomial(self.field, value=self.value * other.value)

    def __divmod__(self, divisor: "Polynomial") -> tuple["Polynomial", "Polynomial"]:
        quotient, remainder = divmod(self.value, divisor.value)
        return Polynomial(self.field, value=quotient), Polynomial(self.field, value=remainder)

    def __call__(self, x: Element) -> Element:
        return Element(self.field, self.value(x.value))

    def roots(self) -> list[Element]:
        """The distinct roots in the field, by increasing integer. Zero has too many to list."""
        if not self:
            raise ValueError("every element is a root of the zero polynomial")
        field = self.field
        c = [Element(field, coefficient) for coefficient in self.value.coeffs()]
        if len(c) == 2:
            return [-c[0] / c[1]]
        if len(c) == 3 and (field.p > 2 or field.m % 2):
            found = _quadratic_roots(c[1] / c[2], c[0] / c[2])
        else:
            found = [Element(field, root) for root, _ in self.value.roots()]
        return sorted(set(found), key=int)


def roots(coefficients: Iterable[Element]) -> list[Element]:
    """The distinct roots of c_0 + c_1 x + ..., by increasing integer."""
    terms = list(coefficients)
    return Polynomial(terms[0].field, terms).roots()


def _quadratic_roots(b: Element, c: Element) -> list[Element]:
    """The roots of x^2 + b x + c. Each random point needs them, and factoring is far slower."""
    field = b.field
    if field.p > 2:
        discriminant = b * b - 4 * c
        if not field.is_square(discriminant):
            return []
        root = (field.sqrt(discriminant) - b) / 2
    elif not b:
        root = field.sqrt(c)
    elif field.trace(scaled := c / (b * b)):
        return []
    else:
        root = b * field.half_trace(scaled)
    return [root, -b - root]

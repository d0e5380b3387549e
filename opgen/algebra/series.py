"""Truncated Laurent series in one variable t, over any ring that can tell its zeros."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Generic

from opgen.ir.operations import Op, Ring, T

_EXACT = 1 << 30  # the order of a series that is known to be zero


class TooFewTerms(ArithmeticError):
    """What is asked for lies beyond the terms that are known."""


@dataclass(frozen=True)
class Series(Generic[T]):
    """t^order * (c_0 + c_1*t + ...), with c_0 not zero. With no terms it is O(t^order)."""

    ring: "SeriesRing[T]"
    order: int
    terms: tuple[T, ...]

    @property
    def end(self) -> int:
        """The first exponent whose coefficient is not known."""
        return self.order + len(self.terms)

    def coefficient(self, exponent: int) -> T:
        if exponent >= self.end:
            raise TooFewTerms
        return self.terms[exponent - self.order] if exponent >= self.order else self.ring.zero

    def __add__(self, other: "Series[T]") -> "Series[T]":
        exponents = range(min(self.order, other.order), min(self.end, other.end))
        sums = [self.coefficient(n) + other.coefficient(n) for n in exponents]
        return self.ring.series(exponents.start, sums)

    def __neg__(self) -> "Series[T]":
        return Series(self.ring, self.order, tuple(-c for c in self.terms))

    def __sub__(self, other: "Series[T]") -> "Series[T]":
        return self + -other

    def __mul__(self, other: "Series[T]") -> "Series[T]":
        a, b = self.terms, other.terms
        products = ([a[i] * b[n - i] for i in range(n + 1)] for n in range(min(len(a), len(b))))
        return Series(self.ring, self.order + other.order, tuple(reduce(add, x) for x in products))


class SeriesRing(Generic[T]):
    """A `Ring`, whose constants have `length` terms."""

    def __init__(self, base: Ring[T], is_zero: Callable[[T], bool], length: int) -> None:
        self.base, self.is_zero, self.length = base, is_zero, length
        self.characteristic = base.characteristic
        self.zero = base.integer(0)

    def series(self, order: int, terms: Sequence[T]) -> Series[T]:
        zeros = next((i for i, c in enumerate(terms) if not self.is_zero(c)), len(terms))
        return Series(self, order + zeros, tuple(terms[zeros:]))

    def polynomial(self, *terms: T) -> Series[T]:
        """c_0 + c_1*t + ..., cut or filled to `length` terms."""
        return self.series(0, [*terms, *[self.zero] * self.length][: self.length])

    def constant(self, value: T) -> Series[T]:
        return Series(self, _EXACT, ()) if self.is_zero(value) else self.polynomial(value)

    def integer(self, n: int) -> Series[T]:
        return self.constant(self.base.integer(n))

    def inverse(self, x: Series[T]) -> Series[T]:
        if not x.terms:
            raise TooFewTerms
        terms = [self.base.inverse(x.terms[0])]
        for n in range(1, len(x.terms)):
            terms.append(-terms[0] * reduce(add, (x.terms[n - i] * terms[i] for i in range(n))))
        return Series(self, -x.order, tuple(terms))

    def function(self, op: Op, arguments: Sequence[Series[T]]) -> Series[T]:
        raise ArithmeticError(f"`{op.value}` has no series")

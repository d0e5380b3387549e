"""Exact constants, kept as a number times powers of polynomials in the curve's parameters.

Each is made once and remembers its sums and products, so most arithmetic is one look-up.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from math import isqrt, lcm

from opgen.ir.model import LARGE
from opgen.ir.operations import Op
from opgen.search.polynomials import Polynomial, polynomial_ring

Powers = tuple[tuple[int, int], ...]  # (place in `Scalars.factors`, exponent)


class Scalar:
    def __init__(self, domain: "Scalars", number: Fraction, powers: Powers) -> None:
        self.domain = domain
        self.number = number
        self.powers = powers
        self.is_negative = number < 0
        self.size: Scalar = domain.make(-number, dict(powers)) if self.is_negative else self
        self._products: dict[Scalar, Scalar] = {}
        self._sums: dict[Scalar, Scalar] = {}
        self._roots: dict[int, Scalar | None] = {}

    def __mul__(self, other: "Scalar") -> "Scalar":
        try:
            return self._products[other]
        except KeyError:
            powers = Counter(dict(self.powers))
            powers.update(dict(other.powers))
            result = self._products[other] = self.domain.make(self.number * other.number, powers)
            return result

    def __add__(self, other: "Scalar") -> "Scalar":
        try:
            return self._sums[other]
        except KeyError:
            result = self._sums[other] = self.domain.add(self, other)
            return result

    def __neg__(self) -> "Scalar":
        return self * self.domain.minus_one

    def __sub__(self, other: "Scalar") -> "Scalar":
        return self + -other

    def __truediv__(self, other: "Scalar") -> "Scalar":
        return self * other.inverse

    def __pow__(self, exponent: int) -> "Scalar":
        if exponent <= 0:
            return self.inverse**-exponent if exponent else self.domain.one
        return self if exponent == 1 else self * self ** (exponent - 1)

    @cached_property
    def inverse(self) -> "Scalar":
        return self.domain.make(1 / self.number, {place: -n for place, n in self.powers})

    def root(self, degree: int) -> "Scalar | None":
        """A constant whose power this is, if one is plain to see."""
        if degree in (1, -1):
            return self if degree == 1 else self.inverse
        if degree not in self._roots:
            self._roots[degree] = self._find_root(degree)
        return self._roots[degree]

    def _find_root(self, degree: int) -> "Scalar | None":
        number, top, bottom = self.number, abs(self.number.numerator), self.number.denominator
        if degree % 2 == 0:
            number = Fraction(isqrt(top), isqrt(bottom))
        guess = self.domain.make(number, {place: n // degree for place, n in self.powers})
        return guess if guess**degree is self else None

    @cached_property
    def denominator(self) -> "Scalar":
        powers = {place: -n for place, n in self.powers if n < 0}
        return self.domain.make(Fraction(self.number.denominator), powers)

    @cached_property
    def primes(self) -> tuple["Scalar", ...]:
        """Its simplest factors, each on its own side of the fraction bar."""
        make, number = self.domain.make, self.number
        numbers = [Fraction(q) for q in (2, 3, 4) if number.numerator % q == 0]
        numbers += [Fraction(1, q) for q in (2, 3, 4) if number.denominator % q == 0]
        powers = [make(Fraction(1), {place: 1 if n > 0 else -1}) for place, n in self.powers]
        return (*(make(q, {}) for q in numbers), *powers)


class Scalars:
    """The ring of constants in `count` symbols, of which those at `signs` square to 1."""

    def __init__(self, characteristic: int, count: int, signs: Sequence[int] = ()) -> None:
        self.characteristic = characteristic
        self._ring = polynomial_ring(characteristic, max(count, 1))
        self.factors: list[Polynomial] = list(self._ring.gens())
        self.signs = frozenset(signs)
        self._places = {str(symbol): place for place, symbol in enumerate(self.factors)}
        self._divisors: list[Polynomial] = self.factors
        self._made: dict[tuple[Fraction, Powers], Scalar] = {}
        self.zero, self.one, self.minus_one = map(self.integer, (0, 1, -1))

    def freeze_factors(self) -> None:
        """From here on, new sums are split only by the factors seen so far."""
        self._divisors = list(self.factors)

    def make(self, number: Fraction, powers: Mapping[int, int]) -> Scalar:
        if p := self.characteristic:
            residue = number.numerator * pow(number.denominator, -1, p) % p
            number = Fraction(residue - p if residue > p // 2 else residue)
        reduced = ((place, n % 2 if place in self.signs else n) for place, n in powers.items())
        key = number, tuple(sorted(power for power in reduced if power[1] and number))
        if key not in self._made:
            self._made[key] = Scalar(self, *key)
        return self._made[key]

    def symbol(self, place: int) -> Scalar:
        return self.make(Fraction(1), {place: 1})

    def integer(self, n: int) -> Scalar:
        return self.make(Fraction(n), {})

    def inverse(self, x: Scalar) -> Scalar:
        return x.inverse

    def function(self, op: Op, arguments: Sequence[Scalar]) -> Scalar:
        raise ArithmeticError(f"`{op.value}` is not a ring operation")

    def add(self, x: Scalar, y: Scalar) -> Scalar:
        if x.powers == y.powers or not x.number or not y.number:
            return self.make(x.number + y.number, dict(x.powers or y.powers))
        left, right = Counter(dict(x.powers)), Counter(dict(y.powers))
        common = Counter({place: min(left[place], right[place]) for place in (*left, *right)})
        denominator = lcm(x.number.denominator, y.number.denominator)
        total = self._ring.constant(0)
        for number, powers in ((x.number, left), (y.number, right)):
            term = self._ring.constant(1) * int(number * denominator)
            for place in common:
                term *= self.factors[place] ** (powers[place] - common[place])
            total += term
        content = 0 if total.is_zero() else self._split(total, common)
        return self.make(Fraction(content, denominator), common)

    def _split(self, polynomial: Polynomial, powers: Counter[int]) -> int:
        """Adds the polynomial's factors to `powers`, and returns the number that is left."""
        content = int(polynomial.leading_coefficient())
        if self.characteristic == LARGE:
            content = int(polynomial.content()) * (1 if content > 0 else -1)
        polynomial /= content
        for place, divisor in enumerate(self._divisors):
            while not polynomial.is_constant():
                quotient, remainder = divmod(polynomial, divisor)
                if not remainder.is_zero():
                    break
                polynomial = quotient
                powers[place] += 1
        if not polynomial.is_constant():
            place = self._places.setdefault(str(polynomial), len(self.factors))
            if place == len(self.factors):
                self.factors.append(polynomial)
            powers[place] += 1
        return content

"""Rational functions as products of irreducible polynomials, which remember how they were made."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import comb, prod

from flint import fmpz

from opgen.ir.model import LARGE
from opgen.ir.operations import Op
from opgen.search.polynomials import Polynomial, polynomial_ring

Powers = tuple[tuple[int, int], ...]  # (place in `FactoredRing.factors`, exponent)

_MOST_TERMS = 20_000  # by a generous estimate; a longer sum is not multiplied out


@dataclass(frozen=True)
class Factored:
    ring: "FactoredRing"
    sign: int  # 1 or -1, and 0 for zero
    powers: Powers = ()

    def __mul__(self, other: "Factored") -> "Factored":
        powers = dict(self.powers)
        for factor, exponent in other.powers:
            powers[factor] = powers.get(factor, 0) + exponent
        return self.ring.product(powers, self.sign * other.sign)

    def __pow__(self, n: int) -> "Factored":
        if n < 0 and not self.sign:
            raise ZeroDivisionError
        return self.ring.product({x: n * e for x, e in self.powers}, self.sign ** abs(n))

    def __truediv__(self, other: "Factored") -> "Factored":
        return self * other**-1

    def __neg__(self) -> "Factored":
        return self.ring.product(dict(self.powers), -self.sign)

    def __add__(self, other: "Factored") -> "Factored":
        return self.ring.sum([self, other])

    def __sub__(self, other: "Factored") -> "Factored":
        return self + -other

    @cached_property
    def variable_part(self) -> Powers:
        return tuple(x for x in self.powers if not self.ring.factors[x[0]].is_constant)


@dataclass
class Factor:
    """A prime, a name, or an irreducible polynomial. Each of `sums` is terms that add up to it."""

    polynomial: Polynomial | None  # None if it is too long to multiply out
    is_constant: bool
    sums: list[tuple[Factored, ...]] = field(default_factory=list)
    name: str = ""


class FactoredRing:
    """A ring for the evaluator, over named constants and variables. It knows no curve."""

    def __init__(
        self, characteristic: int, constants: Sequence[str], variables: Sequence[str]
    ) -> None:
        self.characteristic, self.constant_count = characteristic, len(constants)
        names = [*constants, *variables]
        self.context = polynomial_ring(characteristic, len(names))
        self.factors: list[Factor] = []
        self.one, self.zero = Factored(self, 1), Factored(self, 0)
        self._places: dict[object, int] = {}
        self._factored: dict[str, Factored] = {}
        self.names = dict(zip(names, map(self.of, self.context.gens()), strict=True))
        for name, value in self.names.items():
            self.factors[value.powers[0][0]].name = name

    def product(self, powers: Mapping[int, int], sign: int = 1) -> Factored:
        kept = tuple(sorted(power for power in powers.items() if power[1] and sign))
        return Factored(self, abs(sign) if self.characteristic == 2 else sign, kept)

    def integer(self, n: int) -> Factored:
        return self.of(self.context.constant(n % self.characteristic if self.characteristic else n))

    def inverse(self, x: Factored) -> Factored:
        return x**-1

    def function(self, op: Op, arguments: Sequence[Factored]) -> Factored:
        if op is not Op.FROBENIUS or self.characteristic == LARGE:
            raise ArithmeticError(f"`{op.value}` is not a rational function")
        return arguments[0] ** self.characteristic

    def of(self, polynomial: Polynomial) -> Factored:
        if polynomial.is_zero():
            return self.zero
        key = str(polynomial)
        if key not in self._factored:
            content, factors = polynomial.factor()
            number = int(content)
            if self.characteristic and number > self.characteristic // 2:
                number -= self.characteristic
            primes = [(self.context.constant(q), n) for q, n in fmpz(abs(number)).factor()]
            factors = sorted(factors, key=lambda pair: str(pair[0]))
            powers = {self._place(x): int(n) for x, n in (*primes, *factors)}
            self._factored[key] = self.product(powers, 1 if number > 0 else -1)
        return self._factored[key]

    def common_factor(self, terms: Iterable[Factored]) -> Factored:
        """Each factor to the lowest power that it has in any term."""
        tables = [dict(term.powers) for term in terms if term.sign]
        factors = {x for table in tables for x in table}
        return self.product({x: min(table.get(x, 0) for table in tables) for x in factors})

    def denominator(self, terms: Iterable[Factored]) -> Factored:
        return self.common_factor([self.one, *terms]) ** -1

    def sum(self, terms: Sequence[Factored], remember: bool = True) -> Factored:
        """If `remember`, an irreducible factor keeps these terms as a way to compute it."""
        common = self.common_factor(terms)
        terms = tuple(term / common for term in terms if term.sign)
        if not all(map(self._is_short, terms)):
            if terms not in self._places:
                self._places[terms] = len(self.factors)
                self.factors.append(Factor(None, False, [terms]))
            return common * self.product({self._places[terms]: 1})
        total = self.of(sum(map(self._expanded, terms), self.context.constant(0)))
        if remember and len(total.variable_part) == 1:
            ((place, exponent),) = total.variable_part
            constant, sums = total / self.product({place: 1}), self.factors[place].sums
            if exponent == 1 and (scaled := tuple(term / constant for term in terms)) not in sums:
                sums.append(scaled)
        return common * total

    def _place(self, polynomial: Polynomial) -> int:
        key = str(polynomial)
        if key not in self._places:
            self._places[key] = len(self.factors)
            is_constant = not any(polynomial.degrees()[self.constant_count :])
            self.factors.append(Factor(polynomial, is_constant))
        return self._places[key]

    def _is_short(self, term: Factored) -> bool:
        factors = [(self.factors[place].polynomial, n) for place, n in term.powers]
        if any(x is None for x, _ in factors):
            return False
        return prod(comb(len(x) + n - 1, n) for x, n in factors if x is not None) <= _MOST_TERMS

    def _expanded(self, term: Factored) -> Polynomial:
        total: Polynomial = self.context.constant(1)
        for place, exponent in term.powers:
            factor: Polynomial = self.factors[place].polynomial
            total *= factor**exponent
        return total if term.sign > 0 else -total

"""Rational functions on a variety, kept as products of factors so that no gcd is ever needed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import gcd, lcm

from opgen.verify import polynomials
from opgen.verify.polynomials import MAX_UNKNOWNS, ONE, Polynomial, Polynomials, Undecided


@dataclass(eq=False)
class Factor:
    """An unknown, or a primitive polynomial that no unknown divides. Equal ones are identical."""

    number: int
    polynomial: Polynomial
    unknowns: frozenset[int]
    powers: dict[int, Polynomial]  # those worked out so far


@dataclass(eq=False, slots=True)
class Value:
    """`coefficient` times each factor to its exponent, which may be negative."""

    field: "FunctionField"
    coefficient: int | Fraction
    factors: Mapping[Factor, int]

    def __add__(self, other: "Value") -> "Value":
        return self.field.add(self, other)

    def __sub__(self, other: "Value") -> "Value":
        return self.field.add(self, -other)

    def __neg__(self) -> "Value":
        return self.field.value(-self.coefficient, self.factors)

    def __mul__(self, other: "Value") -> "Value":
        factors = dict(self.factors)
        for factor, exponent in other.factors.items():
            if total := factors.get(factor, 0) + exponent:
                factors[factor] = total
            else:
                del factors[factor]
        return self.field.value(self.coefficient * other.coefficient, factors)

    def __pow__(self, n: int) -> "Value":
        coefficient = (Fraction(self.coefficient) if n < 0 else self.coefficient) ** n
        return self.field.value(coefficient, {f: e * n for f, e in self.factors.items() if n})

    @property
    def numerator(self) -> list[Factor]:
        return [factor for factor, exponent in self.factors.items() if exponent > 0]


class FunctionField:
    """The unknowns, and the equations between them that could not be solved.

    Those form a triangular set: each has a main unknown that no earlier one contains. A zero
    remainder proves a value zero. A non-zero one proves the opposite only if the set is
    irreducible, which is why every proof also needs a numeric witness.
    """

    def __init__(self, arithmetic: Polynomials) -> None:
        self.arithmetic = arithmetic
        self.names: list[str] = []
        self.triangular_set: list[tuple[int, Polynomial]] = []
        self.side_relations: list[Polynomial] = []
        self.cancelled_integers: set[int] = set()  # their primes need proofs of their own
        self._factors: dict[frozenset[tuple[int, int]], Factor] = {}
        self._unknowns: list[Factor] = []
        self._products: dict[tuple[tuple[int, int], ...], Polynomial] = {}
        self._remainders: dict[Factor, Polynomial] = {}

    def value(self, coefficient: int | Fraction, factors: Mapping[Factor, int]) -> Value:
        top, bottom = coefficient.numerator, coefficient.denominator
        if p := self.arithmetic.p:
            coefficient = top * pow(bottom, -1, p) % p
        elif bottom == 1:
            coefficient = top  # an int is much quicker than a Fraction
        self.arithmetic.spend(10 + len(factors) + ((top * bottom).bit_length() >> 6) ** 2)
        return Value(self, coefficient, factors if coefficient else {})

    def integer(self, n: int) -> Value:
        return self.value(n, {})

    def unknown(self, name: str) -> Value:
        if len(self.names) == MAX_UNKNOWNS:
            raise Undecided(f"the proof needs more than {MAX_UNKNOWNS} unknowns")
        self._unknowns.append(self._factor({polynomials.monomial(len(self.names)): 1}))
        self.names.append(name)
        return self.value(1, {self._unknowns[-1]: 1})

    def _factor(self, f: Polynomial) -> Factor:
        key = frozenset(f.items())
        if key not in self._factors:
            self._factors[key] = Factor(len(self._factors), f, polynomials.unknowns(f), {})
        return self._factors[key]

    def polynomial(self, f: Polynomial) -> Value:
        if not f:
            return self.integer(0)
        common = polynomials.common_monomial(f)
        factors = {self._unknowns[index]: n for index, n in polynomials.exponents(common)}
        content, f = self.arithmetic.primitive(
            {t - common: c for t, c in f.items()} if common else f
        )
        if len(f) > 1:
            exponent = 1
            while root := self.arithmetic.root(f):
                f, exponent = root, exponent * self.arithmetic.p
            factors[self._factor(f)] = exponent
        return self.value(content, factors)

    def add(self, a: Value, b: Value) -> Value:
        if not a.coefficient or not b.coefficient:
            return a if a.coefficient else b
        pairs = [(f, a.factors.get(f, 0), b.factors.get(f, 0)) for f in {**a.factors, **b.factors}]
        scale = lcm(a.coefficient.denominator, b.coefficient.denominator)
        total = self.arithmetic.combine(
            int(a.coefficient * scale),
            self.expand((factor, m - n) for factor, m, n in pairs if m > n),
            int(b.coefficient * scale),
            self.expand((factor, n - m) for factor, m, n in pairs if n > m),
        )
        common = {factor: least for factor, m, n in pairs if (least := min(m, n))}
        return self.polynomial(total) * Value(self, Fraction(1, scale) if scale > 1 else 1, common)

    def expand(self, powers: Iterable[tuple[Factor, int]]) -> Polynomial:
        product, shift, sums = ONE, 0, []
        for factor, n in powers:
            if len(factor.polynomial) == 1:
                shift += polynomials.monomial(min(factor.unknowns), n)
            else:
                sums.append((len(factor.polynomial) * n, factor.number, factor, n))
        key: tuple[tuple[int, int], ...] = ()
        for _, _, factor, n in sorted(sums):
            key += ((factor.number, n),)
            if key not in self._products:
                if n not in factor.powers:
                    factor.powers[n] = self.arithmetic.power(factor.polynomial, n)
                self._products[key] = self.arithmetic.multiply(product, factor.powers[n])
            product = self._products[key]
        return self.arithmetic.multiply({shift: 1}, product) if sums else {shift: 1}

    def substitute(self, value: Value, unknown: int, replacement: Value) -> Value:
        """Raises ZeroDivisionError if a denominator vanishes."""
        touched = [factor for factor in value.factors if unknown in factor.unknowns]
        if not touched:
            return value
        kept = {factor: n for factor, n in value.factors.items() if factor not in touched}
        result = self.value(value.coefficient, kept)
        for factor in touched:
            total = self.integer(0)
            for power, part in polynomials.coefficients(factor.polynomial, unknown).items():
                total += self.polynomial(part) * replacement**power
            result *= total ** value.factors[factor]
        return result

    def adjoin(self, main_unknown: int, equation: Polynomial) -> None:
        self.triangular_set.append((main_unknown, equation))
        self._forget(main_unknown)

    def replace_equation(self, index: int, equation: Polynomial) -> None:
        unknown = self.triangular_set[index][0]
        self.triangular_set[index] = (unknown, equation)
        self._remainders.clear()

    def restrict(self, equation: Polynomial) -> None:
        """Add an equation with no main unknown. Only the Gröbner basis uses it."""
        self.side_relations.append(equation)

    def note_integer(self, n: int) -> None:
        """It was taken to be non-zero, though nothing says so."""
        if n and not self.arithmetic.p:
            self.cancelled_integers.add(abs(n))

    def _forget(self, unknown: int) -> None:
        self._remainders = {f: r for f, r in self._remainders.items() if unknown not in f.unknowns}

    def reduced(self, f: Polynomial, count: int | None = None) -> Polynomial:
        """The pseudo-remainder by the triangular set, or by its first `count` equations."""
        for unknown, equation in reversed(self.triangular_set[:count]):
            f = self.arithmetic.pseudo_remainder(f, equation, unknown)
        return f

    def remainder(self, factor: Factor) -> Polynomial:
        if factor not in self._remainders:
            self._remainders[factor] = self.reduced(factor.polynomial)
        return self._remainders[factor]

    def shared_part(self, factor: Factor) -> tuple[int, Polynomial] | None:
        """The index of an equation that splits, with a part on which `factor` may vanish.

        Euclid's algorithm eliminates one main unknown after another. With None, the factor is
        zero only on a set of lower dimension.
        """
        f = self.remainder(factor)
        for index, (unknown, equation) in reversed(list(enumerate(self.triangular_set))):
            while f and polynomials.degree(f, unknown):
                rest = self.arithmetic.pseudo_remainder(equation, f, unknown)
                equation, f = f, self.reduced(rest, index)
            if not f:
                return index, equation
        return None

    def is_zero(self, value: Value) -> bool:
        factors = sorted(value.numerator, key=lambda factor: len(factor.polynomial))
        return not value.coefficient or not all(map(self.remainder, factors))

    def content(self, value: Value) -> int:
        """The value is zero modulo each prime that divides this."""
        if self.arithmetic.p:
            return 1
        content = abs(value.coefficient.numerator)
        for factor in value.numerator:
            content *= gcd(*self.remainder(factor).values())
        return content

"""Fractions kept in factored form, which turn a program with divisions into one without."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from opgen.ir.operations import Op
from opgen.ir.program import Operand, ProgramBuilder


@dataclass(frozen=True)
class Fraction:
    """A product of values of the program, each to a positive or negative power."""

    ring: "Fractions"
    powers: Mapping[Operand, int]

    def __mul__(self, other: "Fraction") -> "Fraction":
        factors = {**self.powers, **other.powers}
        powers = {x: self.powers.get(x, 0) + other.powers.get(x, 0) for x in factors}
        return Fraction(self.ring, {x: power for x, power in powers.items() if power})

    def __add__(self, other: "Fraction") -> "Fraction":
        common, total = self.combined(Op.ADD, other)
        return common * self.ring.value(total)

    def __sub__(self, other: "Fraction") -> "Fraction":
        common, difference = self.combined(Op.SUB, other)
        return common * self.ring.value(difference)

    def __neg__(self) -> "Fraction":
        return self * self.ring.integer(-1)

    def combined(self, op: Op, other: "Fraction") -> tuple["Fraction", Operand]:
        """The sum or difference, as the factors that both terms share and the rest."""
        common = self.ring.shared([self, other])
        terms = [self.ring.emit(term * self.ring.inverse(common)) for term in (self, other)]
        return common, self.ring.builder.emit(op, *terms)


class Fractions:
    """A ring for the evaluator, whose arithmetic adds steps to `builder`."""

    characteristic = 0

    def __init__(self, builder: ProgramBuilder) -> None:
        self.builder = builder
        self._products: dict[tuple[Operand, Operand], Operand] = {}

    def value(self, operand: Operand) -> Fraction:
        return Fraction(self, {} if operand == 1 else {operand: 1})

    def scope(self) -> dict[str, Fraction]:
        return {name: self.value(handle) for name, handle in self.builder.scope.items()}

    def integer(self, n: int) -> Fraction:
        return self.value(n)

    def inverse(self, x: Fraction) -> Fraction:
        return Fraction(self, {factor: -power for factor, power in x.powers.items()})

    def function(self, op: Op, arguments: Sequence[Fraction]) -> Fraction:
        return self.value(self.builder.emit(op, *map(self.emit, arguments)))

    def shared(self, terms: Sequence[Fraction]) -> Fraction:
        """Each factor to the lowest power that it has in any term."""
        factors = dict.fromkeys(x for term in terms for x in term.powers)
        lowest = {x: min(term.powers.get(x, 0) for term in terms) for x in factors}
        return Fraction(self, {x: power for x, power in lowest.items() if power})

    def denominator(self, terms: Iterable[Fraction]) -> Fraction:
        """The least that clears every term's fractions."""
        return self.inverse(self.shared([self.integer(1), *terms]))

    def emit(self, x: Fraction) -> Operand:
        """The value as one operand. Only a negative power costs an inversion."""
        if bottom := self.denominator([x]).powers:
            top = self.emit(x * Fraction(self, bottom))
            return self.builder.emit(Op.DIV, top, self.emit(Fraction(self, bottom)))
        product: Operand = 1
        for factor, power in x.powers.items():
            product = self._product(product, self._power(factor, power))
        return product

    def _power(self, base: Operand, exponent: int) -> Operand:
        if exponent == 1:
            return base
        if exponent % 2:
            return self._product(self._power(base, exponent - 1), base)
        half = self._power(base, exponent // 2)
        return self._product(half, half)

    def _product(self, a: Operand, b: Operand) -> Operand:
        if a == 1:
            return b
        if (a, b) not in self._products:
            self._products[a, b] = self.builder.emit(Op.MUL, a, b)
        return self._products[a, b]

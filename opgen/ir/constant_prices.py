"""What a product by a constant costs, worked out from how the constant is made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from opgen.ir.expression import Equation, Expression, names_in, value_of
from opgen.ir.model import Constants
from opgen.ir.operations import Op

_LARGEST_NUMBER = 1 << 64


@dataclass(frozen=True)
class Priced:
    """A constant: the price of a product by it, and its value if it is a plain number."""

    prices: "ConstantPrices"
    price: float
    number: Fraction | None = None

    def __add__(self, other: "Priced") -> "Priced":
        if self.number is not None and other.number is not None:
            return self.prices.number(self.number + other.number)
        return self.prices.at_most_full(self.price + other.price + self.prices.weights["A"])

    def __mul__(self, other: "Priced") -> "Priced":
        if self.number is not None and other.number is not None:
            return self.prices.number(self.number * other.number)
        return self.prices.at_most_full(self.price + other.price)

    def __neg__(self) -> "Priced":
        return self if self.number is None else self.prices.number(-self.number)

    def __sub__(self, other: "Priced") -> "Priced":
        return self + -other


class ConstantPrices:
    """A ring for the evaluator. A sum or product of constants costs its parts, and at most a
    full product. A quotient or a root has full length however small its parts are.

    `weights` price the kinds of operation, and `named` the constants with a price of their own.
    """

    def __init__(
        self,
        weights: Mapping[str, float],
        named: Mapping[str, float],
        characteristic: int,
        constants: Constants,
    ) -> None:
        self.weights, self.characteristic = weights, characteristic
        self._full = Priced(self, weights["M"])
        self.names = {name: self.at_most_full(weights["D"]) for name in constants.parameters}
        self.names |= {name: self.at_most_full(weights["N"]) for name in constants.signs}
        self.names |= {name: Priced(self, price) for name, price in named.items()}
        for equation in constants.assumptions:
            self._define(equation, [x for x in constants.parameters if x not in named])

    def _define(self, equation: Equation, unpriced: Sequence[str]) -> None:
        """`b3 = 3*b` prices b3. Any other equation, as `4*a24 = a + 2`, makes its last one full."""
        for name, value in (equation.left, equation.right), (equation.right, equation.left):
            if name in unpriced and name not in names_in(value):
                self.names[str(name)] = value_of(value, self, self.names)
                return
        last = [name for name in self.names if name in equation.names][-1:]
        self.names |= {name: self._full for name in last if name in unpriced}

    def of(self, constant: Expression) -> float:
        return value_of(constant, self, self.names).price

    def at_most_full(self, price: float) -> Priced:
        return Priced(self, min(price, self._full.price))

    def number(self, x: Fraction) -> Priced:
        if p := self.characteristic:
            residue = x.numerator * pow(x.denominator, -1, p) % p
            x = Fraction(residue - p if residue > p // 2 else residue)
        if max(abs(x.numerator), x.denominator) > _LARGEST_NUMBER:
            return self._full
        if x.denominator.bit_count() > 1:
            return Priced(self, self._full.price, x)
        steps = additions_for(abs(x.numerator)) + x.denominator.bit_length() - 1
        return Priced(self, min(steps * self.weights["K"], self._full.price), x)

    def integer(self, n: int) -> Priced:
        return self.number(Fraction(n))

    def inverse(self, x: Priced) -> Priced:
        return self.number(1 / x.number) if x.number else self._full

    def function(self, op: Op, arguments: Sequence[Priced]) -> Priced:
        return self._full


def additions_for(n: int) -> int:
    """The doublings, sums and differences of a signed binary chain for n."""
    if n <= 3:
        return max(0, n - 1)
    return 1 + additions_for(n // 2 if n % 2 == 0 else n - 1 if n % 4 == 1 else n + 1)

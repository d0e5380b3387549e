"""Expansions in base tau^(w-1) that have a fixed length and no digit 0, for constant time.

Each digit is the one of least norm that leaves a remainder prime to tau. Absolute values are
bounded in exact arithmetic, which shows where the expansion ends and which sums are exceptional.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import product
from math import isqrt
from pathlib import Path

from opgen.codegen.algorithms.recoding.frobenius import TAU, FrobeniusRing, Number
from opgen.codegen.algorithms.recoding.tau_digits import (
    Classes,
    Digit,
    Recipe,
    minimal_digits,
    units,
)
from opgen.low import Module, load

# A digit's code is the number of its multiplier, then its rotation, and then its sign.
ROTATION_BIT, SIGN_BIT = 5, 7
WIDTHS = {2: range(3, 8), 3: range(2, 6)}  # for which the multipliers' numbers fit

# Rounding leaves less than 0.87 delta, and one more delta may make the rest prime to tau.
_DELTAS = Fraction(15, 8)
_SCALE = 1 << 32


def _root_below(n: int) -> Fraction:
    return Fraction(isqrt(n * _SCALE**2), _SCALE)


def _root_above(n: int) -> Fraction:
    return _root_below(n) + Fraction(1, _SCALE)


@dataclass(frozen=True)
class RegularDigits:
    ring: FrobeniusRing
    width: int
    digits: tuple[Digit, ...]
    recipes: tuple[Recipe, ...]

    @property
    def step(self) -> int:
        """The powers of tau from one digit to the next."""
        return self.width - 1

    @property
    def entries(self) -> int:
        return len(self.recipes) + 1

    @cached_property
    def largest(self) -> Fraction:
        return _root_above(max(self.ring.norm(digit.value) for digit in self.digits))

    @cached_property
    def remainders(self) -> list[Fraction]:
        """A bound on what is left before each digit. The last is so small that it is a digit.

        It is empty if the bounds never get so small.
        """
        ring, values = self.ring, {digit.value for digit in self.digits}
        reach = range(-2 * int(self.largest) - 4, 2 * int(self.largest) + 5)
        others = (z for z in product(reach, reach) if z[0] % ring.p and z not in values)
        goal, base = _root_below(min(map(ring.norm, others))), _root_below(ring.p**self.step)
        if self.largest / (base - 1) >= goal - Fraction(1, 64):
            return []
        bounds = [_DELTAS * _root_above(ring.norm(ring.delta))]
        while bounds[-1] >= goal:
            bounds.append(Fraction((bounds[-1] + self.largest) / base * _SCALE // 1 + 1, _SCALE))
        return bounds

    def left_before(self, position: int) -> Fraction:
        """A bound on the sum of the digits from this one up, over its power of tau."""
        return max(self.remainders[min(position, len(self.remainders) - 1) :])

    def sum_of(self, count: int) -> Fraction:
        """A bound on any sum of so many digits in a row."""
        base = _root_above(self.ring.p**self.step)
        return self.largest * (base**count - 1) / (base - 1)

    def code(self, digit: Digit) -> int:
        sign, rotation = divmod(digit.unit, len(units(self.ring)) // 2)
        return digit.f | rotation << ROTATION_BIT | sign << SIGN_BIT

    @property
    def base(self) -> Number:
        return self.ring.power(TAU, self.step)

    def recoder(self, Z: Module, count: int) -> Module:
        """`recode(k)` gives the codes of `count` digits, which are at least the remainders."""
        classes = Classes.modulo(self.ring, self.width)
        packed = {
            classes.of(x.value): self.code(x) | x.value[0] % 256 << 8 | x.value[1] % 256 << 16
            for x in self.digits
        }
        return load(
            Path(__file__).with_suffix(".low"),
            prefix=f"tau_regular{self.width}_",
            R=self.ring.arithmetic(Z),
            classes=classes,
            entries=[packed.get(i, 0) for i in range(len(classes))],
            BASE=self.base,
            COUNT=count,
        )


@lru_cache(maxsize=16)
def regular_digits(ring: FrobeniusRing, width: int) -> RegularDigits:
    digits, recipes = minimal_digits(ring, width)
    return RegularDigits(ring, width, tuple(digits.digits), tuple(recipes))

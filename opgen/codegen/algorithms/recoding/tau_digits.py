"""Digit sets for expansions in base tau, on Koblitz curves in characteristic 2 and 3."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import isqrt
from pathlib import Path

from opgen.codegen.algorithms.recoding.frobenius import ONE, TAU, FrobeniusRing, Number
from opgen.low import Module, load

MINUS_TWO: Number = (-2, 0)
_SHORT_BITS = 48  # an element with a longer part has a greater norm than any digit


@dataclass(frozen=True)
class Digit:
    """`value` is the unit numbered `unit`, times the multiplier that `f` and `g` number."""

    value: Number
    unit: int
    f: int = 0
    g: int = 0


@dataclass(frozen=True)
class Recipe:
    """A multiplier is tau^shift times an earlier one, plus a unit."""

    parent: int
    shift: int
    unit: int


@dataclass(frozen=True)
class Classes:
    """The residue classes modulo tau^width, numbered from 0."""

    u_modulus: int
    v_modulus: int
    tau: int  # what tau counts for in u

    @classmethod
    def modulo(cls, ring: FrobeniusRing, width: int) -> "Classes":
        if ring.p == 3:
            return cls(3 ** ((width + 1) // 2), 3 ** (width // 2), 0)
        size = 2**width
        return cls(size, 1, next(x for x in range(0, size, 2) if ring.norm((x, -1)) % size == 0))

    def __len__(self) -> int:
        return self.u_modulus * self.v_modulus

    def of(self, z: Number) -> int:
        return (z[0] + self.tau * z[1]) % self.u_modulus + z[1] % self.v_modulus * self.u_modulus


@dataclass(frozen=True)
class DigitSet:
    """`by_width` has one digit for each class that is prime to tau, widest first.

    A narrower digit is taken where a wider one would be larger than what is left.
    `endings` gives a digit for each element whose expansion would not end otherwise.
    """

    ring: FrobeniusRing
    by_width: dict[int, list[Digit]]
    endings: tuple[tuple[Number, Digit], ...] = ()

    @property
    def width(self) -> int:
        return max(self.by_width)

    @property
    def digits(self) -> list[Digit]:
        return [*self.by_width[self.width], *(digit for _, digit in self.endings)]

    @property
    def weight(self) -> float:
        """The expected number of digits that are not zero."""
        return self.ring.m / (self.width + 1 / (self.ring.p - 1))

    def recoder(self, Z: Module) -> Module:
        """`recode_vartime(k)` gives an `Expansion`, whose entries index `DIGITS`."""
        rows = {digit: row + 1 for row, digit in enumerate(self.digits)}
        lookups = []
        for width, digits in self.by_width.items():
            classes = Classes.modulo(self.ring, width)
            found = {classes.of(digit.value): rows[digit] for digit in digits}
            lookups.append((classes, [found.get(i, 0) for i in range(len(classes))]))
        # After m digits, what is left is about as small as the digits; it then shrinks slowly.
        largest = max(self.ring.norm(digit.value) for digit in self.digits)
        tail = 3 * (12 * largest).bit_length() + 2 * self.width
        return load(
            Path(__file__).with_name("tau_digits.low"),
            prefix=f"tau_width{self.width}_",
            R=self.ring.arithmetic(Z, least_bits=(2 * _SHORT_BITS + 4) * (len(lookups) > 1)),
            digits=self.digits,
            lookups=lookups,
            endings=[(z, rows[digit]) for z, digit in self.endings],
            LENGTH=self.ring.m + tail,
            SHORT_BITS=_SHORT_BITS,
        )


def units(ring: FrobeniusRing) -> list[Number]:
    """1 and -1, or the powers of zeta = 2 - mu*tau."""
    if ring.p == 2:
        return [ONE, (-1, 0)]
    return [ring.power((2, -ring.trace // 3), exponent) for exponent in range(6)]


def one_plus_mu_tau(ring: FrobeniusRing) -> Number:
    return 1, ring.trace // 3


def smart_digits(ring: FrobeniusRing) -> DigitSet:
    """1 and -1. The expansion of zeta needs a 2, which has f = 1."""
    zeta, minus_zeta = units(ring)[1::3]
    endings = ((zeta, Digit((2, 0), 0, 1)), (minus_zeta, Digit(MINUS_TWO, 3, 1)))
    return DigitSet(ring, {1: [Digit(ONE, 0), Digit((-1, 0), 3)]}, endings)


def minimal_digits(ring: FrobeniusRing, width: int) -> tuple[DigitSet, list[Recipe]]:
    """A digit of least norm in each class, and how to make each multiplier after the first."""
    classes, rotations = Classes.modulo(ring, width), units(ring)
    digits = list(_associates(ring, ONE))
    recipes: list[Recipe] = []
    seen = {classes.of(digit.value) for digit in digits}
    reach = 2 * isqrt(len(classes)) + 2
    near = product(range(-reach, reach), range(-reach, reach))
    for z in sorted((z for z in near if z[0] % ring.p), key=ring.norm):
        if classes.of(z) not in seen:
            recipe = _recipe(ring, z, digits)
            parent = digits[recipe.parent * len(rotations)].value
            u, v = ring.multiply(ring.power(TAU, recipe.shift), parent)
            multiplier = (u + rotations[recipe.unit][0], v + rotations[recipe.unit][1])
            recipes.append(recipe)
            digits += _associates(ring, multiplier, len(recipes))
            seen |= {classes.of(digit.value) for digit in digits[-len(rotations) :]}
    return DigitSet(ring, {width: digits}), recipes


def _recipe(ring: FrobeniusRing, z: Number, known: Sequence[Digit]) -> Recipe:
    """For an associate of z."""
    rotations, by_value = units(ring), {digit.value: digit for digit in known}
    choices = []
    for unit, (u, v) in enumerate(rotations):
        rest, shift = (z[0] - u, z[1] - v), 0
        while rest[0] % ring.p == 0:
            rest, shift = ring.over_tau(rest), shift + 1
        if digit := by_value.get(rest):
            choices.append(Recipe(digit.f, shift, (unit - digit.unit) % len(rotations)))
    return min(choices, key=lambda recipe: recipe.shift)


def exponent_bound(generator: Number, width: int) -> int:
    """How many powers of -2, or of 1 + mu*tau, the factored digits of a width use."""
    return int(3 ** ((width + (generator == MINUS_TWO)) // 2 - 1))


def factored_digits(ring: FrobeniusRing, width: int, phi: Number, psi: Number) -> DigitSet:
    """The digits zeta^unit * phi^f * psi^g, after Theorem 1 of Avanzi and Heuberger."""

    def digits(width: int) -> Iterator[Digit]:
        for f, g in product(*(range(exponent_bound(x, width)) for x in (phi, psi))):
            yield from _associates(
                ring, ring.multiply(ring.power(phi, f), ring.power(psi, g)), f, g
            )

    return DigitSet(ring, {v: list(digits(v)) for v in range(width, 1, -1)})


def _associates(ring: FrobeniusRing, z: Number, f: int = 0, g: int = 0) -> Iterator[Digit]:
    return (Digit(ring.multiply(z, unit), i, f, g) for i, unit in enumerate(units(ring)))

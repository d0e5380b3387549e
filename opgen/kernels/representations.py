"""What a kernel's struct stands for, and the invariant that every kernel keeps.

A family declares these beside its types. *Stored* is a struct's words and vectors, in order, read
as one little-endian integer.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from opgen.algebra.field import Element, Field
from opgen.low import Struct


@dataclass(frozen=True)
class Representation(ABC):
    type: Struct

    @abstractmethod
    def decode(self, field: Field, stored: int) -> list[Element] | None:
        """The element in each lane, or None if the invariant is broken."""

    @abstractmethod
    def sample(self, rng: Random) -> int:
        """A stored value that keeps the invariant, often with extreme words."""


def _extreme_words(rng: Random, bits: int) -> int:
    width = rng.choice((32, 64))
    ones = 2**width - 1
    choices = rng.choice([(None,), (0, ones), (0, 1, ones, ones - 1, 2 ** (width - 1), None)])
    stored = 0
    for start in range(0, bits, width):
        word = rng.choice(choices)
        stored |= (rng.getrandbits(width) if word is None else word) << start
    return stored % (1 << bits)


@dataclass(frozen=True)
class Run:
    """Stored bit start + i, for i below `length`, stands for coefficient * t^(exponent + i)."""

    start: int
    length: int
    exponent: int = 0
    coefficient: int = 1
    lane: int = 0


@dataclass(frozen=True)
class BitRuns(Representation):
    """A polynomial over GF(2) or GF(3) in each lane: the sum of what its set bits stand for.

    Every bit outside the runs is zero, and no term is marked with both coefficients 1 and 2.
    """

    runs: Sequence[Run]

    @property
    def lanes(self) -> int:
        return 1 + max(run.lane for run in self.runs)

    def decode(self, field: Field, stored: int) -> list[Element] | None:
        planes = [{1: 0, 2: 0} for _ in range(self.lanes)]
        for run in self.runs:
            bits = (stored >> run.start) & (2**run.length - 1)
            planes[run.lane][run.coefficient] ^= bits << run.exponent
            stored ^= bits << run.start
        if stored or any(plane[1] & plane[2] for plane in planes):
            return None
        return [_polynomial(field, plane[1]) - _polynomial(field, plane[2]) for plane in planes]

    def sample(self, rng: Random) -> int:
        stored = 0
        ones = [0] * self.lanes  # the terms that have the coefficient 1
        for run in sorted(self.runs, key=lambda run: run.coefficient):
            bits = _extreme_words(rng, run.length)
            if run.coefficient == 1:
                ones[run.lane] |= bits << run.exponent
            else:
                bits &= ~(ones[run.lane] >> run.exponent)
            stored |= bits << run.start
        return stored


def generator(field: Field) -> Element:
    """The root t of the modulus. In GF(2) and GF(3), which have none, no kernel needs its value."""
    return field(field.p) if field.m > 1 else field.one


def _polynomial(field: Field, bits: int) -> Element:
    """The sum of t^i over the set bits i."""
    t_to_the_m = generator(field) ** field.m
    total = field.zero
    for start in reversed(range(0, bits.bit_length(), field.m)):
        coefficients = [(bits >> (start + i)) & 1 for i in range(field.m)]
        total = total * t_to_the_m + field.from_coefficients(coefficients)
    return total


@dataclass(frozen=True)
class Residue(Representation):
    """An integer n from 0 to `largest`, which stands for n/scale in GF(p)."""

    scale: int
    largest: int

    def decode(self, field: Field, stored: int) -> list[Element] | None:
        if stored > self.largest:
            return None
        return [field.integer(stored * pow(self.scale, -1, field.p))]

    def sample(self, rng: Random) -> int:
        n = _extreme_words(rng, self.largest.bit_length()) % (self.largest + 1)
        return rng.choice((n, self.largest - n))


@dataclass(frozen=True)
class SignedSum(Representation):
    """An integer of `bits` bits in two's complement, which stands for itself in GF(p).

    A sum of k products is at most k * `largest_product` in magnitude, and k is at most `terms`.
    """

    bits: int
    largest_product: int
    terms: int

    def decode(self, field: Field, stored: int) -> list[Element] | None:
        is_negative = stored >> (self.bits - 1)
        n = stored - 2**self.bits if is_negative else stored
        return [field.integer(n)] if abs(n) <= self.terms * self.largest_product else None

    def sample(self, rng: Random) -> int:
        """Of at most half the terms, so that any two may be added."""
        largest = self.terms // 2 * self.largest_product
        n = rng.choice((largest, _extreme_words(rng, self.bits) % (largest + 1)))
        return rng.choice((n, -n)) % (1 << self.bits)


@dataclass(frozen=True)
class Coefficients(Representation):
    """The coefficients of an element of GF(p^m) from t^0 up, each a residue of `bits` bits."""

    residue: Residue
    bits: int
    count: int

    def sample(self, rng: Random) -> int:
        return sum(self.residue.sample(rng) << (self.bits * i) for i in range(self.count))

    def decode(self, field: Field, stored: int) -> list[Element] | None:
        coefficients = []
        for i in range(self.count):
            part = self.residue.decode(field, (stored >> (self.bits * i)) % 2**self.bits)
            if part is None:
                return None
            coefficients.append(int(part[0]))
        return [field.from_coefficients(coefficients)]

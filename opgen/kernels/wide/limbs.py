"""Elements of GF(p) in limbs of 52 bits, and the bounds that those limbs keep."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isqrt

from opgen.kernels.integers import ceil_div

LANES = 8
BITS = 52
RADIX = 1 << BITS

_LEAST_TOP = 1 << 20  # of a unit, against which the carry into the top limb is negligible
_MOST_SLACK = 128  # taking more units than that from a factor would overflow a word


@dataclass(frozen=True)
class Span:
    """The integers from `least` to `most`."""

    least: int
    most: int

    def __add__(self, other: "Span") -> "Span":
        return Span(self.least + other.least, self.most + other.most)

    def __mul__(self, factor: int) -> "Span":
        return Span(*sorted((self.least * factor, self.most * factor)))

    def __rshift__(self, count: int) -> "Span":
        return Span(self.least >> count, self.most >> count)

    def __or__(self, other: "Span") -> "Span":
        return Span(min(self.least, other.least), max(self.most, other.most))

    def __le__(self, other: "Span") -> bool:
        return other.least <= self.least and self.most <= other.most


DIGIT = Span(0, RADIX - 1)
SIGNED_WORD = Span(-(2**63), 2**63 - 1)

Bounds = tuple[Span, ...]  # of each limb, lowest first; a limb is a word in two's complement


def fits(bounds: Sequence[Span], allowed: Sequence[Span]) -> bool:
    return all(a <= b for a, b in zip(bounds, allowed, strict=True))


@dataclass(frozen=True)
class Layout:
    """Limbs that sum to the integer n stand for n/scale."""

    p: int
    lanes: int = LANES

    @cached_property
    def length(self) -> int:
        """There is room for 4p."""
        return ceil_div(self.p.bit_length() + 2, BITS)

    @cached_property
    def fold(self) -> int:
        """What a limb above the top one is worth, if that fits a limb. Else 0: Montgomery's way."""
        worth = pow(RADIX, self.length, self.p)
        return worth if worth <= RADIX // 2 else 0

    @property
    def scale(self) -> int:
        return 1 if self.fold else pow(RADIX, self.length, self.p)

    def digits(self, n: int) -> list[int]:
        """The top one takes all that is left."""
        lower = [(n >> BITS * i) % RADIX for i in range(self.length - 1)]
        return [*lower, n >> BITS * len(lower)]

    def signed_digits(self, n: int) -> list[int]:
        """A prime of few terms has many zeros among these."""
        halves = sum(RADIX // 2 << BITS * i for i in range(self.length - 1))
        *lower, top = self.digits(n + halves)
        return [*(digit - RADIX // 2 for digit in lower), top]

    @property
    def is_friendly(self) -> bool:
        """Whether a limb is its own quotient in Montgomery's reduction, which then adds p + 1."""
        return (self.p + 1) % RADIX == 0

    @cached_property
    def reducing_digits(self) -> list[int]:
        """Those by which Montgomery's quotients are multiplied: signed, if more of those are 0."""
        n = self.p + self.is_friendly
        return max(self.digits(n), self.signed_digits(n), key=lambda digits: digits.count(0))

    @cached_property
    def unit(self) -> int:
        """The multiple of p by whose multiples a sum is brought back into its bounds."""
        return (
            self.p if self.fold else self.p * ceil_div(_LEAST_TOP, max(self.digits(self.p)[-1], 1))
        )

    @cached_property
    def tight(self) -> Bounds:
        """All carries are made, and the integer is below about three units."""
        return self._carried(3 * max(self.digits(self.unit)[-1], _LEAST_TOP))

    @property
    def most_primes(self) -> int:
        """No tight integer is a larger multiple of p."""
        return (self.tight[-1].most + 1 << BITS * (self.length - 1)) // self.p

    @cached_property
    def factor(self) -> Bounds:
        """Spare bits let a factor be larger, as long as a product stays near p."""
        top = self.tight[-1].most
        return self._carried(max(top, min(isqrt(top * RADIX) // 4, _MOST_SLACK * top)))

    @cached_property
    def product(self) -> Bounds:
        n = self.length
        if self.fold:
            return (Span(0, (2 * n + 3) * RADIX + 2 * n * self.fold),) * n
        top = self.factor[-1].most ** 2 // RADIX + self.reducing_digits[-1] + 1
        least = -2 * sum(digit < 0 for digit in self.reducing_digits) * RADIX
        lower = (Span(least - 4 * n * bool(least), 4 * (n - i) * RADIX) for i in range(n - 1))
        return (*lower, Span(0, top))

    @cached_property
    def loose(self) -> Bounds:
        """The sum or the difference of two products, and whatever is tight."""
        sizes = (
            max(2 * a.most, -2 * a.least, b.most)
            for a, b in zip(self.product, self.tight, strict=True)
        )
        return tuple(Span(-size, size) for size in sizes)

    def _carried(self, top: int) -> Bounds:
        return (*[DIGIT] * (self.length - 1), Span(0, top))

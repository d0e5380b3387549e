"""Sums of conjugates are linear over GF(3), so a constant matrix can stand for many cubings."""

from collections import Counter
from functools import cache

from opgen.algebra.field import Element, Field

# A matrix has m^2 entries, and the source must stay small.
LARGEST_WITH_MATRICES = 128
LARGEST_WITH_ONE_MATRIX = 256
_SHORTEST_LEAP = 8


def leaps(m: int) -> list[int]:
    """The k, largest first, for which a^(3^k) has a matrix: the longest runs of an inversion."""
    runs = [(m - 1) // 4 * 2, (m - 1) // 8 * 2]  # even, so that square roots share them
    return [k for k in runs if k >= _SHORTEST_LEAP and m <= LARGEST_WITH_MATRICES]


@cache
def images(field: Field, exponents: tuple[int, ...]) -> tuple[Element, ...]:
    """For x = 1, t, ..., t^(m-1), the sum of x^(3^k) over the k of `exponents`."""
    counts = Counter(k % field.m for k in exponents)
    sums = [field.zero] * field.m
    conjugate = field.from_coefficients([0, 1])
    for k in range(max(counts) + 1):
        power = field.integer(counts[k])
        for i in range(field.m if power else 0):
            sums[i] += power
            power *= conjugate
        conjugate = field.frobenius(conjugate)
    return tuple(sums)

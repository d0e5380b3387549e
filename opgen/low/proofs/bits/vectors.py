"""Vectors over GF(2) and GF(3), of any length, packed into integers."""

import operator
from collections.abc import Callable, Iterable
from typing import Any, Protocol

Vector = Any  # hashable; each space has its own form
Term = tuple[int, int]  # an index, and its coefficient, which is not 0


class Space(Protocol):
    p: int
    zero: Vector

    @property
    def add(self) -> Callable[[Vector, Vector], Vector]: ...

    def negated(self, a: Vector) -> Vector: ...

    def unit(self, index: int) -> Vector: ...

    def support(self, a: Vector) -> int:
        """A bit for each coefficient that is not 0."""

    def terms(self, a: Vector) -> list[Term]: ...

    def shifted(self, a: Vector, places: int) -> Vector:
        """With every index raised."""


def set_bits(n: int) -> list[int]:
    """From the highest down."""
    found = []
    while n:
        top = n.bit_length() - 1
        found.append(top)
        n ^= 1 << top
    return found


class _Binary:
    """Bit i is coefficient i."""

    p = 2
    zero = 0
    add = staticmethod(operator.xor)

    def negated(self, a: int) -> int:
        return a

    def unit(self, index: int) -> int:
        return 1 << index

    def support(self, a: int) -> int:
        return a

    def terms(self, a: int) -> list[Term]:
        return [(index, 1) for index in set_bits(a)]

    def shifted(self, a: int, places: int) -> int:
        return a << places


Planes = tuple[int, int]


class _Ternary:
    """The bits of the coefficients 1, and those of the coefficients 2."""

    p = 3
    zero = (0, 0)

    @staticmethod
    def add(a: Planes, b: Planes) -> Planes:
        (a1, a2), (b1, b2) = a, b
        differ = (a1 | b2) ^ (a2 | b1)
        return (a2 | b2) ^ differ, (a1 | b1) ^ differ

    def negated(self, a: Planes) -> Planes:
        return a[1], a[0]

    def unit(self, index: int) -> Planes:
        return 1 << index, 0

    def support(self, a: Planes) -> int:
        return a[0] | a[1]

    def terms(self, a: Planes) -> list[Term]:
        return [(index, c) for c in (1, 2) if a[c - 1] for index in set_bits(a[c - 1])]

    def shifted(self, a: Planes, places: int) -> Planes:
        return a[0] << places, a[1] << places


SPACES: dict[int, Space] = {2: _Binary(), 3: _Ternary()}


def scaled(space: Space, a: Vector, c: int) -> Vector:
    c %= space.p
    if c == 0:
        return space.zero
    return a if c == 1 else space.negated(a)


def combination(space: Space, vectors: Any, terms: Iterable[Term]) -> Vector:
    """The sum of c * vectors[i] over the terms (i, c)."""
    total, add, negated = space.zero, space.add, space.negated
    for i, c in terms:
        total = add(total, vectors[i] if c == 1 else negated(vectors[i]))
    return total

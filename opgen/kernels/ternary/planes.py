"""How polynomials over GF(3) are held, at generation time and in the generated code."""

from collections.abc import Iterable
from dataclasses import dataclass

from opgen.algebra.field import Element, Field
from opgen.kernels.integers import ceil_div
from opgen.kernels.representations import Run
from opgen.low import Value, Word

# A known polynomial: (exponent, coefficient) pairs, with coefficients 1 and 2.
Terms = tuple[tuple[int, int], ...]


def terms_of(element: Element) -> Terms:
    return tuple((e, c) for e, c in enumerate(element.coefficients) if c)


def runs_in_words(length: int, bits: int) -> list[Run]:
    """Of an array of `Trits`, each of which has `bits` coefficients, plane after plane."""
    return [
        Run(2 * exponent + bits * plane, min(bits, length - exponent), exponent, plane + 1)
        for exponent in range(0, length, bits)
        for plane in (0, 1)
    ]


@dataclass(frozen=True)
class Polynomial:
    """A run-time array of `Trits`, in which the coefficients from t^length up are zero."""

    words: Value
    length: int


@dataclass(frozen=True)
class Layout:
    field: Field
    limb: Word

    @property
    def limbs(self) -> int:
        """In one plane of an element. Limbs of 64 bits come in pairs, to fill vectors."""
        m = self.field.m
        return 2 * ceil_div(m, 128) if self.limb.bits == 64 else ceil_div(m, 32)

    def planes(self, terms: Iterable[tuple[int, int]]) -> list[list[int]]:
        """The limbs of the element with these terms."""
        planes = [[0] * self.limbs, [0] * self.limbs]
        for exponent, coefficient in terms:
            index, bit = divmod(exponent, self.limb.bits)
            planes[coefficient - 1][index] |= 1 << bit
        return planes

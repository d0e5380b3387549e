"""How polynomials over GF(3) are held, at generation time and in the generated code."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from opgen.algebra.field import Element, Field
from opgen.kernels.integers import ceil_div
from opgen.kernels.representations import Run
from opgen.low import Signature, Value, Word

_FOLDER = Path(__file__).parent
OneLane = Signature(
    *(_FOLDER / f"{name}.low" for name in ("trits", "vectors", "polynomials", "../common"))
)

# A known polynomial: (exponent, coefficient) pairs, with coefficients 1 and 2.
Terms = tuple[tuple[int, int], ...]


def terms_of(element: Element) -> Terms:
    return tuple((e, c) for e, c in enumerate(element.coefficients) if c)


def _runs(length: int, bits: int, lanes: int, word_step: int, plane_step: int) -> list[Run]:
    """Each lane of a word has `bits` coefficients. The steps are in the bits of one lane."""
    return [
        Run(
            lanes * (word_step * (exponent // bits) + plane_step * plane) + bits * lane,
            min(bits, length - exponent),
            exponent,
            coefficient=plane + 1,
            lane=lane,
        )
        for exponent, plane, lane in product(range(0, length, bits), (0, 1), range(lanes))
    ]


def runs_in_words(length: int, bits: int, lanes: int) -> list[Run]:
    """Of an array of `Trits`, in which the planes take turns."""
    return _runs(length, bits, lanes, 2 * bits, bits)


def runs_in_planes(length: int, bits: int, lanes: int, plane_bits: int) -> list[Run]:
    """Of an element, which has all of one plane before the other."""
    return _runs(length, bits, lanes, bits, plane_bits)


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

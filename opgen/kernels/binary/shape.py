"""What the kernels of GF(2^m) need to know about the modulus, worked out at generation time."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import zip_longest
from pathlib import Path
from typing import Any

from opgen.algebra.field import Element, Field
from opgen.kernels.integers import ceil_div
from opgen.kernels.representations import Run
from opgen.low import Signature, Value, let

# The most bytes that the matrices of one inversion may take: they should stay in the first cache.
_MATRIX_BYTES = 24 * 1024
# A matrix takes the time of about m/15 squarings; it earns its space from twice that.
_SQUARINGS_PER_MATRIX = 2 / 15
_LARGEST_TABLED_DEGREE = 640  # its table of half-traces takes 200 KB

OneLane = Signature(*(Path(__file__).with_name(name) for name in ("one_lane.low", "words.low")))


def xor_all(terms: Iterable[Any]) -> Any:
    return reduce(operator.xor, terms, 0)


def summed(*polynomials: Sequence[Any]) -> list[Any]:
    return [xor_all(terms) for terms in zip_longest(*polynomials, fillvalue=0)]


def named(stem: str, vectors: Iterable[Value]) -> list[Value]:
    return [let(f"{stem}{i}", vector) for i, vector in enumerate(vectors)]


def flat(rows: Iterable[Sequence[int]]) -> list[int]:
    return [limb for row in rows for limb in row]


def runs_in_lanes(lanes: int, vectors: int, step: int, length: int) -> list[Run]:
    """Each 128-bit lane of vector i holds the terms from x^(step * i) on, up to x^length."""
    return [
        Run(128 * (lanes * i + lane), min(128, length - step * i), step * i, lane=lane)
        for i in range(vectors)
        for lane in range(lanes)
    ]


@dataclass(frozen=True)
class Shape:
    field: Field
    bits: int  # in a limb

    @property
    def limbs(self) -> int:
        return ceil_div(self.field.m, self.bits)

    @property
    def stored(self) -> int:
        """The limbs of an element: whole 128-bit vectors, if there are paths that use them."""
        return self.limbs + self.limbs % 2 if self.bits == 64 else self.limbs

    @cached_property
    def tail(self) -> tuple[int, ...]:
        """The exponents e with x^m = the sum of the x^e."""
        return tuple(e for e, _ in self.field.modulus[1:]) if self.field.modulus else (0,)

    @cached_property
    def fold(self) -> int:
        """A short polynomial that is congruent to x^(bits * limbs)."""
        return sum(1 << e for e in self.tail) << (self.bits * self.limbs - self.field.m)

    @property
    def suits_vectors(self) -> bool:
        """Whether straight-line products are of a fair size, and a fold removes enough bits."""
        return self.limbs <= 16 and self.field.m - self.tail[0] >= 32

    def split(self, value: int) -> tuple[int, ...]:
        return tuple(
            (value >> (self.bits * i)) & ((1 << self.bits) - 1) for i in range(self.stored)
        )

    def encode(self, value: int) -> tuple[tuple[int, ...]]:
        return (self.split(value),)

    def limb_at(self, limbs: Sequence[Any], position: int) -> Any:
        """The limb of a polynomial that starts at bit `position`, which may be negative."""
        index, offset = divmod(position, self.bits)
        low, high = (limbs[i] if 0 <= i < len(limbs) else 0 for i in (index, index + 1))
        return (low >> offset) ^ (high << (self.bits - offset)) if offset else low

    def quotient_shifts(self, length: int) -> list[list[int]]:
        """How to divide by the modulus f, for a quotient of `length` bits.

        With f = x^m (1 + g), 1/(1 + g) = (1 + g)(1 + g^2)(1 + g^4)..., and each factor is as
        sparse as f. The result holds each factor's negated exponents.
        """
        factors = []
        gaps = [self.field.m - e for e in self.tail]
        while gaps := [gap for gap in gaps if gap < length]:
            factors.append(gaps)
            gaps = [2 * gap for gap in gaps]
        return factors

    @property
    def _x(self) -> Element:
        return self.field(min(2, self.field.size - 1))

    @cached_property
    def root_of_x(self) -> int:
        return int(self.field.frobenius(self._x, -1))

    @cached_property
    def trace_bits(self) -> int:
        """The bits of the limbs whose sum is the trace, also above the degree."""
        m, traces = self.field.m, list(self.field.basis_traces)
        for i in range(m, self.bits * self.limbs):
            traces.append(xor_all(traces[i - m + e] for e in self.tail))
        return sum(trace << i for i, trace in enumerate(traces))

    def frobenius_rows(self, k: int) -> list[tuple[int, ...]]:
        """(x^i)^(2^k) for each i."""
        step, row, rows = self.field.frobenius(self._x, k), self.field.one, []
        for _ in range(self.field.m):
            rows.append(self.split(int(row)))
            row *= step
        return rows

    def half_trace_rows(self) -> list[tuple[int, ...]]:
        """The half-traces of x, x^3, x^5, ..., for odd m."""
        m = self.field.m
        # Elimination on the pairs (z^2 + z, z) solves z^2 + z = c + Tr(c), up to adding 1.
        pivots: dict[int, int] = {}

        def eliminated(pair: int) -> int:
            while pair.bit_length() in pivots:
                pair ^= pivots[pair.bit_length()]
            return pair

        for i in range(1, m):
            z = self.field(1 << i)
            pair = eliminated((int(z * z + z) << m) | (1 << i))
            pivots[pair.bit_length()] = pair
        rows = []
        for i in range(1, m, 2):
            trace = (self.trace_bits >> i) & 1
            solution = eliminated(((1 << i) | trace) << m)
            # The half-trace is a sum of (m + 1)/2 conjugates, which fixes its own trace.
            excess = (solution & self.trace_bits).bit_count() + trace * (m + 1) // 2
            rows.append(self.split(solution ^ (excess & 1)))
        return rows

    @property
    def has_nibble_table(self) -> bool:
        return self.field.m % 2 == 1 and 1 < self.field.m <= _LARGEST_TABLED_DEGREE

    def half_traces_of_nibbles(self) -> list[list[tuple[int, ...]]]:
        """For each four bits of the limbs, the half-traces of their 16 values."""
        m, odd = self.field.m, self.half_trace_rows()
        images = [(m + 1) // 2 % 2]
        for i in range(1, self.bits * self.limbs):
            if i >= m:
                images.append(xor_all(images[i - m + e] for e in self.tail))
            elif i % 2:
                images.append(sum(limb << self.bits * j for j, limb in enumerate(odd[i // 2])))
            else:
                images.append(int(self.field(images[i // 2]) ** 2))
        return [
            [self.split(xor_all(images[i + j] for j in range(4) if n >> j & 1)) for n in range(16)]
            for i in range(0, len(images), 4)
        ]

    @cached_property
    def inversion_chain(self) -> list[tuple[int, bool]]:
        """Itoh and Tsujii's steps to a^(2^(m-1) - 1): from k to 2k, and then perhaps to 2k + 1."""
        n = self.field.m - 1
        return [(n >> (i + 1), bool((n >> i) & 1)) for i in reversed(range(n.bit_length() - 1))]

    @cached_property
    def matrix_runs(self) -> list[int]:
        """The runs of squarings in an inversion that are worth a constant matrix."""
        room = _MATRIX_BYTES // (self.field.m * self.stored * self.bits // 8)
        runs = [k for k, _ in reversed(self.inversion_chain)]
        return [k for k in runs if k > max(8, _SQUARINGS_PER_MATRIX * self.field.m)][:room]


shape_of = cache(Shape)

"""Plans division by the modulus, or by a sparse multiple of it, as products by known polynomials.

The quotient of a by t^n * h(1/t) is the top of a times the series 1/h. That is Barrett's method,
but with a sparse divisor the series is sparse too, or a product of sparse factors.
"""

from dataclasses import dataclass
from functools import cache

from opgen.algebra.field import Element, Field
from opgen.kernels.ternary.planes import Terms

MOST_SHIFTS = 16  # with more terms than this, a known polynomial goes through the general product
_MOST_SHIFTS_IN_QUOTIENT = 32  # more would make the source too long, but for a trinomial
_MOST_EXTRA_DEGREE = 16


@dataclass(frozen=True)
class Reduction:
    """The divisor is t^degree - tail."""

    degree: int
    tail: Terms
    is_sparse: bool

    def quotient_factors(self, length: int) -> list[Terms]:
        """Polynomials in 1/t whose product with the top `length` coefficients is the quotient."""
        series = self._series(length)
        if not self.is_sparse:
            return [series]
        factors = self._cubed_factors(length)
        is_shorter = len(series) <= min(MOST_SHIFTS, sum(map(len, factors)))
        return [series] if is_shorter else factors

    def _series(self, length: int) -> Terms:
        gaps = [(self.degree - e, c) for e, c in self.tail]
        series = [1]
        for k in range(1, length):
            series.append(sum(c * series[k - gap] for gap, c in gaps if gap <= k) % 3)
        return tuple((-k, c) for k, c in enumerate(series) if c)

    def _cubed_factors(self, length: int) -> list[Terms]:
        """1/h = h^2/h^3 = h^2 * h^6 * h^18 * ..., and each h^(3^i) is as sparse as h."""
        factors: list[Terms] = []
        h = ((0, 1), *((e - self.degree, 3 - c) for e, c in self.tail))
        while len(h := tuple((e, c) for e, c in h if -e < length)) > 1:
            factors += [h, h]
            h = tuple((3 * e, c) for e, c in h)
        return factors


@cache
def reduction_for(field: Field) -> Reduction:
    (m, _), *rest = field.modulus or ((1, 1),)
    tail = tuple((e, 3 - c) for e, c in rest)
    own = Reduction(m, tail, is_sparse=True)
    shifts = sum(map(len, own.quotient_factors(2 * m)))
    if len(tail) <= 2 or (len(tail) <= MOST_SHIFTS and shifts <= _MOST_SHIFTS_IN_QUOTIENT):
        return own
    return _sparse_multiple(field) or Reduction(m, tail, is_sparse=False)


def _sparse_multiple(field: Field) -> Reduction | None:
    """The multiple of the modulus with the fewest terms, at most four, and then least degree."""
    t = field(3)
    powers = [field.one]
    for _ in range(field.m + _MOST_EXTRA_DEGREE):
        powers.append(powers[-1] * t)
    monomials: dict[Element, Terms] = {field.zero: ()}
    for e, power in enumerate(powers):
        for c in (1, 2):
            monomials.setdefault(c * power, ((e, c),))
    found = []
    for n in range(field.m + 1, len(powers)):
        for constant in (1, 2):
            wanted = powers[n] - constant
            for value, first in monomials.items():
                second = monomials.get(wanted - value)
                if second is not None and all(0 < e < n for e, _ in first + second):
                    found.append(Reduction(n, (*first, *second, (0, constant)), is_sparse=True))
    return min(found, key=lambda multiple: len(multiple.tail), default=None)

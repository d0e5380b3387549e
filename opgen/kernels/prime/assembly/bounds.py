"""How far above p the words of an element may go, as found from the prime alone."""

from dataclasses import dataclass

from opgen.kernels.prime.layout import Layout
from opgen.low import u64

_LENGTHS = range(2, 10)


@dataclass(frozen=True)
class Bounds:
    """Every kernel's result is at most `tight`. A factor may be as large as `loose`."""

    tight: int
    loose: int


def canonical_bounds(layout: Layout) -> Bounds | None:
    """None if the kernels cannot be written in assembly."""
    bounds = Bounds(layout.p - 1, layout.p - 1)
    return bounds if layout.word is u64 and layout.length in _LENGTHS else None


def lazy_bounds(layout: Layout) -> Bounds | None:
    """None if the words have no room to spare a reduction."""
    p, radix = layout.p, 1 << 64 * layout.length
    if layout.reduction == "montgomery":
        # A product of factors below m*p is below (m^2 * p/radix + 1) * p.
        loose = next((m * p - 1 for m in (4, 2) if m * m * p <= radix), None)
        return Bounds(2 * p - 1, loose) if loose else None
    if layout.spare_bits >= 2:
        bounds = Bounds(2 * p - 1, 4 * p - 1)
    else:
        bounds = Bounds(3 * radix // 4 if layout.spare_bits else radix - 1, radix - 1)
    folded = radix + (bounds.loose**2 // radix) * (layout.gap << layout.spare_bits)
    excess = folded >> p.bit_length()
    return bounds if excess < 2**64 and 4 * (excess + 1) * layout.gap < p else None

"""Vélu's formulas over any ring, and the comparison of their result with another curve."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Generic

from opgen.algebra.cubic_form import Cubic
from opgen.ir.operations import T, power


class Velu(Generic[T]):
    """The normalised isogeny. `kernel` has one of each pair Q, -Q; one of order 2 comes last."""

    def __init__(self, curve: Cubic[T], kernel: Sequence[tuple[T, T]], degree: int) -> None:
        self._ring, n = curve.ring, curve.ring.integer
        self._terms: list[tuple[T, T, T]] = []
        t_sum = w_sum = n(0)
        for multiple, (x, y) in enumerate(kernel, 1):
            _, t, u = islice(curve.b_invariants(x), 3)
            if 2 * multiple == degree:
                t, u = (n(3) * x + n(2) * curve.a2) * x + curve.a4 - curve.a1 * y, n(0)
            self._terms.append((x, t, u))
            t_sum, w_sum = t_sum + t, w_sum + u + x * t
        a6 = curve.a6 - next(curve.b_invariants(n(0))) * t_sum - n(7) * w_sum
        self.codomain = replace(curve, a4=curve.a4 - n(5) * t_sum, a6=a6)

    def image(self, x: T) -> T:
        total = x
        for pole, t, u in self._terms:
            reciprocal = self._ring.inverse(x - pole)
            total = total + (t + u * reciprocal) * reciprocal
        return total


@dataclass(frozen=True)
class Isomorphism(Generic[T]):
    """One that is claimed to exist. It takes x to scale*x + shift, and 1 is a normalised scale.

    It then multiplies b2, b4, b6 and b8, taken at a point, by the first four powers of the scale.
    Each method gives values on the target, and those that they must equal.
    """

    source: Cubic[T]
    target: Cubic[T]
    is_normalised: bool
    is_zero: Callable[[T], bool]

    def between_curves(self) -> tuple[tuple[T, ...] | None, tuple[T, ...] | None]:
        ring, got, expected = self.source.ring, self.target.invariants(), self.source.invariants()
        if self.is_normalised:
            return got, expected
        if self.is_zero(got[2]):
            return None, None
        ours, theirs = (
            power(ring, c4, 3) * ring.inverse(delta) for c4, _, delta in (got, expected)
        )
        return (ours,), (theirs,)

    @cached_property
    def _scale(self) -> T | None:
        """None for j = 0 and 1728, where the curves alone do not fix it."""
        ring = self.source.ring
        if self.is_normalised:
            return ring.integer(1)
        (c4, c6, _), (d4, d6, _) = self.source.invariants(), self.target.invariants()
        if any(map(self.is_zero, (c4, c6, d4, d6))):
            return None
        return d6 * c4 * ring.inverse(d4 * c6)

    def at_points(self, x: T, image: T) -> tuple[T, tuple[T, ...], tuple[T, ...]]:
        """The scale, and the comparison that says that `x` goes to `image`."""
        ring, scale = self.source.ring, self._scale
        is_small = ring.characteristic in (2, 3)
        is_supersingular = is_small and self.is_zero(next(self.source.b_invariants(x)))
        # For isomorphic curves and the right scale, the first that depends on x is enough.
        count = 4 if scale is None or is_supersingular else 2 if is_small else 1
        ours = tuple(islice(self.target.b_invariants(image), count))
        theirs = tuple(islice(self.source.b_invariants(x), count))
        if scale is None and is_supersingular:
            scale = ours[3] * theirs[2] * ring.inverse(theirs[3] * ours[2])
        elif scale is None:
            scale = ours[0] * ring.inverse(theirs[0])
        expected = (power(ring, scale, n) * b for n, b in enumerate(theirs, 1))
        return scale, ours, tuple(expected)

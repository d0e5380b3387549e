"""The ring Z[tau] of a curve that is defined over GF(p), where tau^2 = trace*tau - p."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from pathlib import Path

from opgen.algebra.curve import Curve
from opgen.codegen.algorithms.recoding.integers import integers
from opgen.low import Module, load

Number = tuple[int, int]  # u + v*tau
ONE: Number = (1, 0)
TAU: Number = (0, 1)


@dataclass(frozen=True)
class FrobeniusRing:
    p: int
    m: int
    trace: int

    @property
    def base_points(self) -> int:
        """The number of points over GF(p)."""
        return self.p + 1 - self.trace

    @property
    def full_trace(self) -> int:
        """The trace of tau^m."""
        return int(self.p**self.m) + 1 - self.norm(self.delta) * self.base_points

    @cached_property
    def delta(self) -> Number:
        """1 + tau + ... + tau^(m-1). It is zero on points whose order is prime to `base_points`."""
        u, v = 0, 0
        for _ in range(self.m):
            u, v = self.multiply((u, v), TAU)
            u += 1
        return u, v

    def multiply(self, a: Number, b: Number) -> Number:
        top = a[1] * b[1]
        return a[0] * b[0] - self.p * top, a[0] * b[1] + a[1] * b[0] + self.trace * top

    def power(self, z: Number, exponent: int) -> Number:
        return self.multiply(self.power(z, exponent - 1), z) if exponent else ONE

    def conjugate(self, z: Number) -> Number:
        return z[0] + self.trace * z[1], -z[1]

    def norm(self, z: Number) -> int:
        return self.multiply(z, self.conjugate(z))[0]

    def over_tau(self, z: Number) -> Number:
        """For z that tau divides: those whose u is a multiple of p."""
        return z[1] + self.trace * (z[0] // self.p), -(z[0] // self.p)

    def arithmetic(self, Z: Module, extra_bits: int = 0, least_bits: int = 0) -> Module:
        """The module `frobenius.low`, whose `reduce` takes an integer of Z."""
        bits = self.norm(self.delta).bit_length() // 2 + self.p.bit_length() + 2
        return _arithmetic(self, Z, integers(max(bits + extra_bits, least_bits)))


@lru_cache(maxsize=8)
def _arithmetic(ring: FrobeniusRing, Z: Module, H: Module) -> Module:
    return load(Path(__file__).with_suffix(".low"), prefix="tau_", ring=ring, Z=Z, H=H)


@lru_cache(maxsize=8)
def frobenius_ring(curve: Curve) -> FrobeniusRing | None:
    """None unless the curve is defined over GF(p) and its subgroup is not."""
    field, group = curve.field, curve.group
    if field.m == 1 or any(int(x) >= field.p for x in curve.parameters.values()):
        return None
    once, twice = (tuple(field.frobenius(x, k) for x in curve.generator) for k in (1, 2))
    left = group.add(twice, group.multiply(field.p, curve.generator))
    full_trace = field.size + 1 - curve.order * curve.cofactor
    for trace in _likely_traces(field.p, field.m, full_trace):
        ring = FrobeniusRing(field.p, field.m, trace)
        if ring.full_trace == full_trace and group.multiply(trace, once) == left:
            return ring if ring.base_points % curve.order else None
    return None


def _likely_traces(p: int, m: int, full_trace: int) -> list[int]:
    """Twice the real part of each m-th root of tau^m, by Newton's method from a float."""
    imaginary = math.isqrt(max(4 * p**m - full_trace**2, 0) << 128)
    scale = max(abs(full_trace << 64), imaginary)
    angle = math.atan2(imaginary / scale, (full_trace << 64) / scale)
    traces = set()
    for k in range(m):
        trace = round(
            2 * math.isqrt(p << 64) * Fraction(math.cos((angle + math.tau * k) / m)) / 2**32
        )
        for _ in range(p.bit_length() // 32):
            here, there = (FrobeniusRing(p, m, t).full_trace for t in (trace, trace + 1))
            trace += round(Fraction(full_trace - here, there - here or 1))
        traces |= {trace - 1, trace, trace + 1}
    return sorted(traces)

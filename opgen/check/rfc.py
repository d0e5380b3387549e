"""RFC 7748's function and RFC 8032's encoding, from their definitions."""

from opgen.algebra.curve import Curve
from opgen.algebra.field import Element
from opgen.algebra.group import Point
from opgen.codegen.algorithms.shapes import edwards_length, montgomery_coefficient

_Point = tuple[Element, Element] | None


def compress_edwards(curve: Curve, point: Point) -> bytes:
    x, y = map(int, point or ())
    length = edwards_length(curve)
    return (y | (x & 1) << 8 * length - 1).to_bytes(length, "little")


def xdh(curve: Curve, k: bytes, u: bytes) -> bytes:
    """By the group law. For a suitable B, the point (u, 1) lies on B*y^2 = x^3 + A*x^2 + x."""
    field, bits = curve.field, curve.field.p.bit_length()
    scalar = int.from_bytes(k, "little") % (1 << bits) & -curve.cofactor | 1 << bits - 1
    x = field(int.from_bytes(u, "little") % (1 << bits) % field.p)
    A = montgomery_coefficient(curve)
    assert A is not None
    B = ((x + A) * x + 1) * x

    def add(P: _Point, Q: _Point) -> _Point:
        if not P or not Q:
            return P or Q
        if P[0] == Q[0] and not P[1] + Q[1]:
            return None
        tangent = ((3 * P[0] + 2 * A) * P[0] + 1, 2 * B * P[1])
        rise, run = tangent if P == Q else (Q[1] - P[1], Q[0] - P[0])
        slope = rise / run
        total = B * slope * slope - A - P[0] - Q[0]
        return total, slope * (P[0] - total) - P[1]

    product: _Point = None
    for bit in bin(scalar)[2:]:
        product = add(product, product) if B else None  # else the point has order 2
        product = add(product, (x, field.one)) if bit == "1" else product
    return (int(product[0]) if product else 0).to_bytes(len(u), "little")

"""What is known of a curve's strength from its field and its order. It is no audit."""

from dataclasses import dataclass
from math import gcd

from opgen.algebra.field import Field
from opgen.algebra.primes import is_prime

_LEAST_ORDER_BITS = 200
_LEAST_EMBEDDING_BITS = 3072


@dataclass(frozen=True)
class Security:
    status: str  # from the worst: broken, weak, deprecated, research or current
    reason: str


def security_of(field: Field, order: int, is_supersingular: bool) -> Security:
    if field.p <= 3 and is_supersingular:
        reason = f"Pairing curves in characteristic {field.p} are broken"
        return Security("broken", f"{reason}; use this one only for tests and research.")
    if weakness := _weakness(field, order):
        return Security("weak", weakness)
    if field.p == 2:
        return Security("deprecated", "NIST has deprecated binary curves (SP 800-186).")
    if field.m > 1:
        family = "a ternary field" if field.p == 3 else "an extension field"
        return Security("research", f"This is a research curve, over {family}.")
    return Security("current", "Prime-field curves of this size are in current use.")


def _weakness(field: Field, order: int) -> str:
    if order.bit_length() < _LEAST_ORDER_BITS:
        return f"A group of {order.bit_length()} bits is too small to keep secrets."
    if field.m > 1 and not is_prime(field.m):
        return f"The field's degree {field.m} is composite, which opens it to Weil descent."
    if order == field.p:
        return "The curve is anomalous, so its logarithms are easy."
    # A pairing leads into the least field GF(p^k) that has roots of unity of this order.
    k, size = 1, field.p
    while size.bit_length() < _LEAST_EMBEDDING_BITS:
        if size % order == 1:
            target = f"a field of only {size.bit_length()} bits"
            return f"Its embedding degree is {k // gcd(k, field.m)}, which leads into {target}."
        k, size = k + 1, size * field.p
    return ""

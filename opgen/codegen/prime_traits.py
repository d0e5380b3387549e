"""What the traits of Rust's `ff` and `group` crates need to know, where an output can have them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import count

from flint import fmpz

from opgen.algebra.curve import Curve
from opgen.algebra.primes import split_twos
from opgen.codegen.manifest import Manifest

_SMOOTH_BITS = 24
_OF_FIELD = ("from_bytes", "to_bytes", "add", "sub", "neg", "mul", "inverse")
_OF_POINTS = ("from_affine", "to_affine", "add", "add_affine", "subtract", "double", "neg")
_OF_GROUP = ("mul", "encode", "decode", "point_is_neutral", *(f"point_{x}" for x in _OF_POINTS))


@dataclass(frozen=True)
class GroupTraits:
    point: str
    affine: str
    compresses: bool


@dataclass(frozen=True)
class FieldTraits:
    """Of the scalars of a curve, or of the elements of a prime field alone."""

    p: int
    stem: str  # of the functions
    type: str
    group: GroupTraits | None

    @property
    def twos(self) -> int:
        return split_twos(self.p - 1)[0]

    @property
    def root_exponent(self) -> list[str]:
        """Tonelli and Shanks's, in little-endian words."""
        exponent = split_twos(self.p - 1)[1] // 2
        return [hex(exponent >> shift & 2**64 - 1) for shift in range(0, self.p.bit_length(), 64)]

    @cached_property
    def constants(self) -> dict[str, int]:
        return prime_constants(self.p)


def field_traits(manifest: Manifest) -> FieldTraits | None:
    subject, functions = manifest.subject, manifest.functions
    p, stem = (subject.order, "scalar") if isinstance(subject, Curve) else (subject.field.p, "fe")
    is_prime_field = isinstance(subject, Curve) or (subject.field.m == 1 and p > 3)
    if not (is_prime_field and all(f"{stem}_{name}" in functions for name in _OF_FIELD)):
        return None
    group = None
    if functions.keys() >= {*_OF_GROUP} and "GENERATOR" in manifest.constants:
        point, affine = (str(functions[name].results[0]) for name in ("point_add", "mul"))
        group = GroupTraits(point, affine, functions.keys() >= {"compress", "decompress"})
    return FieldTraits(p, stem, str(functions[f"{stem}_add"].results[0]), group)


def prime_constants(p: int) -> dict[str, int]:
    """A large factor of p - 1 is not split, so with a chance near 2^-24 `g` does not generate."""
    factors = [int(factor) for factor, _ in fmpz(p - 1).factor_smooth(_SMOOTH_BITS)]
    g = next(g for g in count(2) if all(pow(g, (p - 1) // q, p) != 1 for q in factors))
    twos, odd = split_twos(p - 1)
    return {
        "TWO_INV": pow(2, -1, p),
        "MULTIPLICATIVE_GENERATOR": g,
        "ROOT_OF_UNITY": pow(g, odd, p),
        "ROOT_OF_UNITY_INV": pow(g, -odd, p),
        "DELTA": pow(g, 2**twos, p),
    }

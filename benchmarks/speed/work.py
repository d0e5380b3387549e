"""The kinds of work that are timed, with seeded operands and the reference arithmetic's results.

A `kind` names the adapters, such as `generated_KIND.c` and `.rs`, which call its `functions`.
"""

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add
from random import Random
from typing import Any, ClassVar

from benchmarks.speed.contest import Case
from opgen.algebra.curve import Curve
from opgen.algebra.encoding import encode_element, encode_point, encode_scalar
from opgen.algebra.field import Element, Field, Modulus
from opgen.algebra.fields import finite_field
from opgen.codegen.algorithms.pairing import reference
from opgen.library.curves import load_curve

_SAMPLES = 3

Point = tuple[Element, ...]


@dataclass(frozen=True)
class OnCurve:
    name: str  # in the library

    @cached_property
    def curve(self) -> Curve:
        return load_curve(self.name)

    @property
    def field(self) -> Field:
        return self.curve.field

    @property
    def options(self) -> dict[str, Any]:
        """Of `generate`, beside the functions to keep."""
        return {}


@dataclass(frozen=True)
class Multiplication(OnCurve):
    """`P_mul_bytes`."""

    any_algorithm: bool = False  # the fastest, in place of the constant-time default
    kind = "mul"
    functions: ClassVar[tuple[str, ...]] = ("ENTRY",)

    def operand(self, rng: Random) -> Point:
        return self.curve.random_point(rng)

    @cached_property
    def samples(self) -> list[tuple[int, Point, Point]]:
        rng, curve = Random(self.name), self.curve
        point = self.operand(rng)
        scalars = [rng.randrange(1, curve.order) for _ in range(_SAMPLES)]
        return [(k, point, curve.group.multiply(k, point) or ()) for k in scalars]

    @property
    def cases(self) -> list[Case]:
        curve = self.curve
        return [
            Case(encode_scalar(curve, k), encode_point(curve, point), encode_point(curve, product))
            for k, point, product in self.samples
        ]


@dataclass(frozen=True)
class Decoded(Multiplication):
    """`P_mul` of a point that is already decoded, and the encoding of the result."""

    kind = "decoded"
    functions = ("decode", "mul", "encode")


@dataclass(frozen=True)
class Batch(Multiplication):
    """`P_mul_bytes_batch`. Its time is that of one of the items."""

    kind = "batch"
    functions = ("mul_bytes_batch",)
    items = 8  # as in the adapters


@dataclass(frozen=True, kw_only=True)
class Base(Multiplication):
    """`P_mul_base_bytes`, with a table no larger than the peer's."""

    table_bytes: int
    kind = "base"
    functions = ("mul_base_bytes",)

    @property
    def options(self) -> dict[str, Any]:
        return {"base_table": self.table_bytes}

    def operand(self, rng: Random) -> Point:
        return self.curve.generator


@dataclass(frozen=True)
class Xdh(Multiplication):
    """`P_xdh`, whose operands are little-endian."""

    kind = "xdh"
    functions = ("xdh",)

    @cached_property
    def cases(self) -> list[Case]:
        curve, top, cases = self.curve, 1 << self.field.p.bit_length() - 1, []
        for k, point, _ in self.samples:
            clamped = top + k * curve.cofactor % top
            u, _ = curve.group.multiply(clamped, point) or ()
            numbers = (clamped, int(point[0]), int(u))
            cases.append(Case(*(x.to_bytes(self.field.byte_length, "little") for x in numbers)))
        return cases


@dataclass(frozen=True)
class Product:
    """One link in a dependent chain of field products."""

    p: int
    modulus: Modulus
    kind = "product"

    @property
    def field(self) -> Field:
        return finite_field(self.p, self.modulus[0][0], self.modulus)

    @cached_property
    def samples(self) -> list[tuple[Element, Element, Element]]:
        rng = Random(self.field.m)
        pairs = [(self.field.random(rng), self.field.random(rng)) for _ in range(_SAMPLES)]
        return [(a, b, a * b) for a, b in pairs]

    @property
    def cases(self) -> list[Case]:
        return [Case(*map(encode_element, sample)) for sample in self.samples]


@dataclass(frozen=True)
class Products(Product):
    """Four chains of products in lanes, as a batch runs them. Its time is that of one product."""

    links = 16
    items = 4 * links

    @staticmethod
    def starts(a: Any, b: Any) -> list[Any]:
        return [a, b, a + b, -a]

    @cached_property
    def samples(self) -> list[tuple[Element, Element, Element]]:
        pairs = (sample[:2] for sample in Product(self.p, self.modulus).samples)
        return [(a, b, reduce(add, self.starts(a, b)) * b**self.links) for a, b in pairs]


@dataclass(frozen=True)
class Pairing(OnCurve):
    """The reduced eta_T pairing of two decoded points."""

    kind = "pairing"
    functions = ("eta_t", "decode", "pairing_encode")

    @property
    def options(self) -> dict[str, Any]:
        return {"pairing": True}

    @cached_property
    def cases(self) -> list[Case]:
        rng, curve = Random(self.name), self.curve
        cases = []
        for _ in range(_SAMPLES):
            p, q = curve.random_point(rng), curve.random_point(rng)
            value = b"".join(map(encode_element, reference(curve).eta_t(p, q)))
            cases.append(Case(encode_point(curve, p), encode_point(curve, q), value))
        return cases


Work = Multiplication | Product | Pairing

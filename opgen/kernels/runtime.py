"""What a field family provides to the layers above it.

A family is a package here with a function `runtime(field, options) -> FieldRuntime`. It builds its
kernels with `load_kernels`, so it writes only `Element`, `add`, `neg`, `mul`, `inverse`, `sqrt`,
`frobenius`, `trace`, `parity`, `from_bytes` and `to_bytes`, and whatever else it has or can do
faster than `common.low`.
"""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from opgen.algebra.field import Field
from opgen.low import CpuPath, Data, Struct, Value, load

Kernel = Callable[..., Value]


@dataclass(frozen=True)
class FieldOptions:
    limb_bits: int = 64  # 32 leaves only the portable path


class Kernels(Protocol):
    """One field's operations on one path. All run in constant time.

    Elements also have `a + b`, `a - b`, `-a`, `a * b`, `a / b`, and `k * a` and `a**k` for an
    integer k known at generation time. A *bit* is a `u32` that is 0 or 1. What a field or a path
    lacks is None.
    """

    field: Field
    path: CpuPath
    BYTES: int
    # The same on every path: a struct of word arrays, in which all zeros is the element 0.
    Element: Struct
    ZERO: Value
    ONE: Value

    def constant(self, name: str, value: int, doc: str = "", /) -> Value:
        """The element whose encoding sum(c_i * p^i) is `value`, as a named constant."""

    def encode(self, value: int, /) -> Data:
        """That element as `table` takes it, for arrays and structs of constants."""

    add: Kernel  # (a, b)
    sub: Kernel  # (a, b)
    neg: Kernel  # (a)
    mul: Kernel  # (a, b)
    square: Kernel  # (a)
    cube: Kernel  # (a)
    multiple: Kernel  # (k: int, a)
    power: Kernel  # (a, k: int)
    times_constant: Kernel  # (a, name: str, value: int), the constant as for `constant`
    inverse: Kernel  # (a); 0 for 0
    sqrt: Kernel  # (a): a root if a is a square, so square it to find out
    cbrt: Kernel | None  # (a), in characteristic 3
    frobenius: Kernel  # (a, k: int): a^(p^k), a root if k is negative
    trace: Kernel  # (a): an Element, in GF(p)
    half_trace: Kernel | None  # (a), as the reference field defines it
    third_trace: Kernel | None  # (a), likewise

    is_zero: Kernel  # (a): a bit
    equal: Kernel  # (a, b): a bit
    select: Kernel  # (bit, a, b): a if the bit is 1, else b
    cswap: Kernel  # (bit, a, b): (b, a) if the bit is 1, else (a, b)
    parity: Kernel  # (a): a bit; the lowest bit of a in GF(p) and GF(2^m), as SEC 1 needs it
    from_bytes: Kernel  # (u8[BYTES]): an Element, or fails with NotCanonical
    to_bytes: Kernel  # (a): u8[BYTES], big-endian

    # Unreduced products. They have `+` and `-`; a sum may have up to UNREDUCED_TERMS of them.
    Unreduced: Struct | None
    UNREDUCED_TERMS: int
    mul_unreduced: Kernel  # (a, b)
    square_unreduced: Kernel  # (a)
    reduce: Kernel  # (sum): an Element
    # A formula with this many products uses these three, inlined, in place of `mul`.
    INLINED_PRODUCTS: Container[int]

    # Two elements at the price of one: kernels whose Element is a pair. They have only `add`,
    # `sub`, `neg`, `mul`, `square`, `multiple`, `select`, `cswap`, unreduced products, and `Lanes`.
    lanes: "Lanes | None"


class Lanes(Kernels, Protocol):
    pack: Kernel  # (low, high): a pair
    unpack: Kernel  # (pair): (low, high)
    shuffle: Kernel  # (a, i: int, b, j: int): the pair of lane i of a and lane j of b
    swap_if: Kernel  # (bit, pair): the lanes exchanged if the bit is 1


@dataclass(frozen=True)
class FieldRuntime:
    paths: tuple[CpuPath, ...]  # fastest first; the last is PORTABLE
    weights: Mapping[str, float]  # rough costs of S, C, I, D, A and N, where M is 1
    kernels: Callable[[CpuPath], Kernels]  # each call makes new types: call it once for a path


def runtime_for(field: Field, options: FieldOptions | None = None) -> FieldRuntime:
    family = {2: "binary", 3: "ternary"}.get(field.p, "prime" if field.m == 1 else "extension")
    package = import_module(f"opgen.kernels.{family}")
    return cast(FieldRuntime, package.runtime(field, options or FieldOptions()))


def load_kernels(
    files: Sequence[Path],
    field: Field,
    path: CpuPath,
    encode: Callable[[int], Data],
    prefix: str = "fe_",
    **plan: object,
) -> Kernels:
    """The family's files, completed by `common.low`."""
    optional: dict[str, object]
    optional = dict.fromkeys(("cbrt", "half_trace", "third_trace", "Unreduced", "lanes"))
    optional["INLINED_PRODUCTS"] = ()
    known = {"field": field, "path": path, "encode": encode, "BYTES": field.byte_length}
    common = Path(__file__).with_name("common.low")
    return cast(Kernels, load(*files, common, prefix=prefix, **(optional | plan | known)))

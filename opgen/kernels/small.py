"""The kernels of `--profile small`, for every family: loops over 32-bit words, and no tables.

Each family has a `small.low` with its ring operations and encodings. The one here completes them.
"""

from functools import partial
from pathlib import Path

from opgen.algebra.field import Field
from opgen.algebra.fields import finite_field
from opgen.kernels.binary.shape import shape_of
from opgen.kernels.family import FieldRuntime, load_family
from opgen.kernels.interface import Kernels
from opgen.kernels.prime.layout import Layout
from opgen.kernels.ternary import planes
from opgen.low import PORTABLE, CpuPath, Module, u32
from opgen.low.targets import known_targets

_ARM = known_targets()["arm"]
UMAAL = _ARM.path("umaal", "dsp")

_FOLDER = Path(__file__).parent
_WORDS_IN_REGISTERS = 8  # of ARM's 14, the rest are two operands, a carry and pointers


class _Montgomery(Layout):
    """One reduction serves every prime."""

    reduction = "montgomery"


def runtime(field: Field) -> FieldRuntime:
    square = 0.15 if field.p == 2 else 1.0
    addition = 0.2 if field.p > 3 else 0.02
    bits = field.size.bit_length()
    weights = {"S": square, "C": 1 + square, "I": 1.5 * bits * square, "D": 1.0, "A": addition}
    weights["N"] = addition
    paths = (UMAAL, PORTABLE) if field.p > 3 else (PORTABLE,)
    return FieldRuntime(paths, weights, partial(_kernels, field))


def load_prime(
    field: Field, path: CpuPath, prefix: str = "fe_", is_hot: bool = False, **naming: str
) -> Module:
    """Where it `is_hot` and has UMAAL, a product's row is written out."""
    layout = _Montgomery(field.p, u32)
    return load_family(
        _files("prime/small", "prime/powers"),
        field,
        lambda value: [layout.stored(value)],
        prefix=prefix,
        layout=layout,
        umaal=_ARM.instruction("umaal") if path is UMAAL else None,
        LONGEST_WRITTEN_OUT=_WORDS_IN_REGISTERS if is_hot and path is UMAAL else 1,
        IS_ROLLED=True,
        **naming,
    )


def _files(*names: str) -> list[Path]:
    return [_FOLDER / f"{name}.low" for name in (*names, "small")]


def _kernels(field: Field, path: CpuPath) -> Kernels:
    if field.p == 2:
        shape = shape_of(field, 32)
        files = _files("binary/words", "binary/small")
        return Kernels.of(load_family(files, field, shape.encode, shape=shape), path=path)
    if field.p == 3:
        return Kernels.of(_load_ternary(field), path=path)
    if field.m == 1:
        return Kernels.of(load_prime(field, path, is_hot=True), path=path)
    base = load_prime(finite_field(field.p), path, prefix="fp_")
    return Kernels.of(_load_extension(field, base), path=path, base=Kernels.of(base, path=path))


def _load_ternary(field: Field) -> Module:
    layout = planes.Layout(field, u32)
    return load_family(
        _files("ternary/trits", "ternary/small", "ternary/encoding", "prime/powers"),
        field,
        lambda value: layout.planes(planes.terms_of(field(value))),
        layout=layout,
        Word=u32,
        IS_ROLLED=True,
    )


def _load_extension(field: Field, base: Module) -> Module:
    layout = base.layout
    return load_family(
        _files("extension/ring", "extension/small", "extension/encoding", "prime/powers"),
        field,
        lambda value: [[word for c in field(value).coefficients for word in layout.stored(c)]],
        K=base,
        layout=layout,
        MOST_UNROLLED_PRODUCTS=0,
        product_formula=None,
        square_formula=None,
        IS_ROLLED=True,
    )

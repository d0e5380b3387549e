"""Kernels for GF(p), for any prime above 3."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from opgen.algebra.field import Field
from opgen.kernels.family import COMMON, FieldOptions, FieldRuntime, load_family
from opgen.kernels.interface import Inner, Kernels
from opgen.kernels.prime import aarch64, x86
from opgen.kernels.prime.aarch64 import UMULH
from opgen.kernels.prime.assembly import in_assembly
from opgen.kernels.prime.assembly.bounds import Bounds, canonical_bounds, lazy_bounds
from opgen.kernels.prime.layout import Layout, layout_for
from opgen.kernels.prime.x86 import ADX
from opgen.low import PORTABLE, CpuPath, Module, Signature, u64

_FOLDER = Path(__file__).parent
_INLINED_PRODUCTS = range(6, 12)  # doublings and mixed additions, where the time goes
_CHAINS: dict[CpuPath, Mapping[str, Any]] = {ADX: x86.CHAINS, UMULH: aarch64.CHAINS}
_LONGEST_SUM = 8  # of products in a formula, for the choice of a layout
# A second reduction in registers costs less than a sum of products in memory.
_NO_UNREDUCED = dict.fromkeys(
    (
        "Unreduced",
        "UNREDUCED_FORM",
        "UNREDUCED_TERMS",
        "mul_unreduced",
        "square_unreduced",
        "reduce",
    )
)

# These serve extension fields too.
SHARED_FILES = [_FOLDER / "multiples.low", _FOLDER / "powers.low"]
PrimeKernels = Signature(COMMON, *sorted(_FOLDER.glob("*.low")))


def runtime(field: Field, options: FieldOptions) -> FieldRuntime:
    layout = layout_for(field.p, options.limb_bits, _LONGEST_SUM)
    square = 0.85 if layout.length > 2 else 1.0
    addition = min(0.7 / layout.length, 0.5)
    chain = 1.2 * field.p.bit_length()
    weights = {
        "S": square,
        "C": 1 + square,
        "I": chain if options.inversion == "chain" else min(chain, 400 / layout.length),
        "D": 1.0,
        "A": addition,
        "N": addition,
    }
    return FieldRuntime(paths_for(layout), weights, partial(_kernels, field, layout, options))


def paths_for(layout: Layout) -> tuple[CpuPath, ...]:
    return (ADX, UMULH, PORTABLE) if layout.word is u64 else (PORTABLE,)


def _kernels(field: Field, layout: Layout, options: FieldOptions, path: CpuPath) -> Kernels:
    bounds = canonical_bounds(layout) if path is ADX else None
    if not bounds:
        return Kernels.of(load_prime(field, layout, options, path), path=path)
    inlined = _INLINED_PRODUCTS if layout.length <= 4 else range(1 << 32)
    module = load_prime(field, layout, options, path, bounds=bounds)
    public = Kernels.of(module, path=path, INLINED_PRODUCTS=inlined, **_NO_UNREDUCED)
    if not (bounds := lazy_bounds(layout)):
        return public
    module = load_family(
        [_FOLDER / "assembly/lazy.low", *_in_assembly(layout), *SHARED_FILES],
        field,
        public.encode,
        prefix="inner_",
        layout=layout,
        public=public,
        bounds=bounds,
        block=in_assembly(layout, bounds, "inner_"),
    )
    lazy = Kernels.of(module, path=path, INLINED_PRODUCTS=inlined)
    return replace(public, inner=Inner(lazy, module.from_public, module.to_public))


def _in_assembly(layout: Layout) -> list[Path]:
    names = ["kernels", "short_factors"] if layout.reduction == "mersenne" else ["kernels"]
    return [_FOLDER / f"assembly/{name}.low" for name in names]


def load_prime(
    field: Field,
    layout: Layout,
    options: FieldOptions,
    path: CpuPath,
    prefix: str = "fe_",
    bounds: Bounds | None = None,
    **naming: str,
) -> Module:
    """With `bounds`, the ring operations are whole kernels in assembly."""
    blocks = {"bounds": bounds, "block": in_assembly(layout, bounds, prefix)} if bounds else {}
    products = [] if layout.is_small else ["products"]
    inversion = ["inversion"] if layout.length > 1 and options.inversion != "chain" else []
    names = ("words", "field", *products, layout.reduction, *inversion)
    return load_family(
        [
            *(_FOLDER / f"{name}.low" for name in names),
            *SHARED_FILES,
            *(_in_assembly(layout) if bounds else ()),
        ],
        field,
        lambda value: [layout.stored(value)],
        prefix=prefix,
        layout=layout,
        **_CHAINS.get(path, {}),
        **blocks,
        **naming,
    )

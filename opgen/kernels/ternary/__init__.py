"""Kernels for GF(3^m), on two bit planes: one marks the coefficients 1, the other those -1."""

from functools import partial
from pathlib import Path
from typing import Any

from opgen.algebra.field import Field
from opgen.kernels import blocks
from opgen.kernels.family import FieldOptions, FieldRuntime, load_family
from opgen.kernels.interface import Kernels, Lanes
from opgen.kernels.ternary import aarch64, x86
from opgen.kernels.ternary.instructions import Instructions
from opgen.kernels.ternary.planes import Layout, terms_of
from opgen.kernels.ternary.reduction import reduction_for
from opgen.low import PORTABLE, CpuPath, Module, load, u32, u64

_INSTRUCTIONS = x86.INSTRUCTIONS | aarch64.INSTRUCTIONS
_SHARED = ("polynomials", "field", "conjugates", "encoding")
_SQUARE_ROOT = Path(__file__).parent.parent / "prime" / "powers.low"
# By the bits of the widest vectors: the blocks, and the percentage of `Lanes`. A single product
# already fills those vectors, so the lanes share only its first and last steps.
_IN_LANES = {256: (blocks.TWO_BLOCKS, 165), 512: (blocks.FOUR_BLOCKS, 260)}


def runtime(field: Field, options: FieldOptions) -> FieldRuntime:
    layout = Layout(field, u64 if options.limb_bits == 64 else u32)
    paths = (*_INSTRUCTIONS, PORTABLE) if layout.limb is u64 else (PORTABLE,)
    return FieldRuntime(paths, _weights(field), partial(_kernels, layout))


def _weights(field: Field) -> dict[str, float]:
    linear = min(1.0, (128 / field.m) ** 0.6)  # Karatsuba's products outgrow all else
    cube = 0.25 * linear if reduction_for(field).is_sparse else 2.0
    inverse = 1.5 * field.m.bit_length() + 0.6 * field.m * cube
    return {"S": 1.0, "C": cube, "I": inverse, "D": 1.0, "A": 0.03 * linear, "N": 0.005}


def _files(*names: str) -> list[Path]:
    return [Path(__file__).with_name(f"{name}.low") for name in names]


def _kernels(layout: Layout, path: CpuPath) -> Kernels:
    field, instructions = layout.field, _INSTRUCTIONS.get(path, [])
    files = _files("trits", *(("vectors", "comb") if instructions else ("portable",)), *_SHARED)
    of_vectors: dict[str, Any] = {"INSTRUCTIONS": instructions} if instructions else {}
    module = load_family(
        files if field.m % 2 else [*files, _SQUARE_ROOT],
        field,
        lambda value: layout.planes(terms_of(field(value))),
        layout=layout,
        Word=instructions[0].type if instructions else layout.limb,
        reduction=reduction_for(field),
        **of_vectors,
    )
    lanes = _lanes(layout, module, instructions[-1]) if instructions[1:] else None
    return Kernels.of(module, path=path, lanes=lanes)


def _lanes(layout: Layout, single: Module, widest: Instructions) -> Lanes:
    B, percent = _IN_LANES[widest.type.bits]
    files = _files("trits", "vectors", "comb", "polynomials", "field", "several_lanes")
    module = load(
        *files,
        blocks.SOURCE,
        prefix="several_",  # on every path, so that what they have in common is printed once
        field=layout.field,
        layout=layout,
        Word=widest.type,
        reduction=reduction_for(layout.field),
        INSTRUCTIONS=[widest],
        B=B,
        single=single,
    )
    return Lanes.of(module, count=B.count, PERCENT=percent)

"""GF(2^m) in a polynomial basis: bit i of an element is the coefficient of x^i."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from opgen.algebra.field import Field
from opgen.kernels import blocks
from opgen.kernels.binary.aarch64 import NEON, PMULL
from opgen.kernels.binary.shape import Shape, shape_of
from opgen.kernels.binary.x86 import PCLMUL, V128, V256, V512, VPCLMUL, VPCLMUL512
from opgen.kernels.family import FieldOptions, FieldRuntime, load_family
from opgen.kernels.interface import Kernels, Lanes
from opgen.low import PORTABLE, CpuPath, Module, load

_WEIGHTS = {"S": 0.5, "C": 1.5, "I": 90.0, "D": 1.0, "A": 0.03, "N": 0.0, "R": 2.0, "H": 12.0}
_IN_LANES = {
    VPCLMUL: ("pair_", V256, blocks.TWO_BLOCKS),
    VPCLMUL512: ("quad_", V512, blocks.FOUR_BLOCKS),
}


def runtime(field: Field, options: FieldOptions) -> FieldRuntime:
    shape = shape_of(field, options.limb_bits)
    tuned = (VPCLMUL512, VPCLMUL, PCLMUL) if shape.suits_vectors else (PCLMUL,)
    paths = (*tuned, PMULL, PORTABLE) if shape.bits == 64 else (PORTABLE,)
    return FieldRuntime(paths, _WEIGHTS, partial(_kernels, shape))


def _files(*names: str) -> list[Path]:
    return [Path(__file__).with_name(f"{name}.low") for name in names]


def _kernels(shape: Shape, path: CpuPath) -> Kernels:
    load_single = partial(load_family, field=shape.field, encode=shape.encode, shape=shape)
    V = NEON if path == PMULL else V128
    if path == PORTABLE:
        module = load_single(_files("words", "field", "portable"))
    elif not shape.suits_vectors:
        module = load_single(_files("words", "field", "portable", "clmul_limbs"), V=V)
    else:
        widest = V256 if path in _IN_LANES and shape.stored >= 4 else V
        files = _files("words", "field", "vectors", "one_lane")
        module = load_single(files, V=V, WIDEST=widest)
    lanes = _lanes(shape, module, path) if path in _IN_LANES else None
    F = Kernels.of(module, path=path, lanes=lanes)
    # On short elements, the shuffles between four lanes cost a ladder more than it saves.
    if path == VPCLMUL512 and shape.stored <= 4:
        return replace(F, narrow=replace(F, lanes=_lanes(shape, module, VPCLMUL)))
    return F


def _lanes(shape: Shape, single: Module, path: CpuPath) -> Lanes:
    prefix, V, B = _IN_LANES[path]
    files = [*_files("vectors", "several_lanes"), blocks.SOURCE]
    return Lanes.of(
        load(*files, prefix=prefix, shape=shape, V=V, B=B, single=single), count=B.count
    )

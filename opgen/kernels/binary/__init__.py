"""GF(2^m) in a polynomial basis: bit i of an element is the coefficient of x^i."""

from functools import partial
from itertools import zip_longest
from pathlib import Path

from opgen.algebra.field import Field
from opgen.kernels.binary.plan import Shape, shape_of, xor_all
from opgen.kernels.binary.x86 import LANE_INSTRUCTIONS, PCLMUL, V128, V256, VPCLMUL
from opgen.kernels.runtime import FieldOptions, FieldRuntime, Kernels, load_kernels
from opgen.low import PORTABLE, CpuPath, load, u32, u64

_WEIGHTS = {"S": 0.5, "C": 1.5, "I": 90.0, "D": 1.0, "A": 0.03, "N": 0.0, "R": 2.0, "H": 12.0}


def runtime(field: Field, options: FieldOptions) -> FieldRuntime:
    shape = shape_of(field, options.limb_bits)
    tuned = (VPCLMUL, PCLMUL) if shape.suits_vectors else (PCLMUL,)
    paths = (*tuned, PORTABLE) if shape.bits == 64 else (PORTABLE,)
    return FieldRuntime(paths, _WEIGHTS, partial(_kernels, shape))


def _files(*names: str) -> list[Path]:
    return [Path(__file__).with_name(f"{name}.low") for name in names]


def _kernels(shape: Shape, path: CpuPath) -> Kernels:
    products = ["one_lane", "vectors"] if shape.suits_vectors else ["portable", "clmul_limbs"]
    kernels = load_kernels(
        _files("words", "field", *(["portable"] if path == PORTABLE else products)),
        shape.field,
        path,
        shape.encode,
        shape=shape,
        Limb=u64 if shape.bits == 64 else u32,
        V=V128,
        WIDEST=V256 if path == VPCLMUL and shape.stored >= 4 else V128,
        xor_all=xor_all,
        zip_longest=zip_longest,
    )
    if path == VPCLMUL:
        kernels.lanes = load(
            *_files("vectors", "two_lanes"),
            prefix="pair_",
            shape=shape,
            V=V256,
            single=kernels,
            xor_all=xor_all,
            zip_longest=zip_longest,
            **LANE_INSTRUCTIONS,
        )
    return kernels

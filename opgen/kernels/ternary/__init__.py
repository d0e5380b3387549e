"""Kernels for GF(3^m), on two bit planes: one marks the coefficients 1, the other those -1."""

from functools import partial
from pathlib import Path

from opgen.algebra.field import Field
from opgen.kernels.family import FieldOptions, FieldRuntime, load_family
from opgen.kernels.interface import Kernels
from opgen.kernels.ternary import x86
from opgen.kernels.ternary.planes import Layout, terms_of
from opgen.kernels.ternary.reduction import reduction_for
from opgen.low import PORTABLE, CpuPath, u32, u64

_SHARED = ("polynomials", "field", "conjugates", "encoding")
_SQUARE_ROOT = Path(__file__).parent.parent / "prime" / "powers.low"


def runtime(field: Field, options: FieldOptions) -> FieldRuntime:
    layout = Layout(field, u64 if options.limb_bits == 64 else u32)
    paths = (x86.AVX2, PORTABLE) if layout.limb is u64 else (PORTABLE,)
    return FieldRuntime(paths, _weights(field), partial(_kernels, layout))


def _weights(field: Field) -> dict[str, float]:
    linear = min(1.0, (128 / field.m) ** 0.6)  # Karatsuba's products outgrow all else
    cube = 0.25 * linear if reduction_for(field).is_sparse else 2.0
    inverse = 1.5 * field.m.bit_length() + 0.6 * field.m * cube
    return {"S": 1.0, "C": cube, "I": inverse, "D": 1.0, "A": 0.03 * linear, "N": 0.005}


def _kernels(layout: Layout, path: CpuPath) -> Kernels:
    field = layout.field
    names = ("portable" if path == PORTABLE else "avx2", *_SHARED)
    files = [Path(__file__).with_name(f"{name}.low") for name in ("trits", *names)]
    module = load_family(
        files if field.m % 2 else [*files, _SQUARE_ROOT],
        field,
        lambda value: layout.planes(terms_of(field(value))),
        layout=layout,
        Word=layout.limb if path == PORTABLE else x86.v128,
        reduction=reduction_for(field),
    )
    return Kernels.of(module, path=path)

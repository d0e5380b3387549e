"""Kernels for GF(3^m), on two bit planes: one marks the coefficients 1, the other those -1."""

from functools import partial
from pathlib import Path

from opgen.algebra.field import Field
from opgen.algebra.primes import split_twos
from opgen.kernels.prime.chains import addition_chain
from opgen.kernels.runtime import FieldOptions, FieldRuntime, Kernels, load_kernels
from opgen.kernels.ternary import conjugates, x86
from opgen.kernels.ternary.planes import Layout, Polynomial, terms_of
from opgen.kernels.ternary.reduction import MOST_SHIFTS, reduction_for
from opgen.low import PORTABLE, CpuPath, u32, u64, v128

_SHARED = ("polynomials", "field", "conjugates", "encoding")
_SQUARE_ROOT = Path(__file__).parent.parent / "prime" / "powers.low"  # for even m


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
    return load_kernels(
        [_SQUARE_ROOT, *files],
        field,
        path,
        lambda value: layout.planes(terms_of(field(value))),
        m=field.m,
        layout=layout,
        Limb=layout.limb,
        Word=layout.limb if path == PORTABLE else v128,
        Polynomial=Polynomial,
        terms_of=terms_of,
        reduction=reduction_for(field),
        MOST_SHIFTS=MOST_SHIFTS,
        conjugates=conjugates,
        x86=x86,
        addition_chain=addition_chain,
        split_twos=split_twos,
    )

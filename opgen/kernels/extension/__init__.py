"""Kernels for GF(p^m) with p above 3, built on those of GF(p).

Any prime and modulus will do. The optimal extension fields of Bailey and Paar, with a prime below
the word size and a binomial modulus, are the fast case.
"""

from functools import partial
from pathlib import Path

from opgen.algebra.field import Field
from opgen.algebra.fields import finite_field
from opgen.kernels import prime
from opgen.kernels.family import FieldOptions, FieldRuntime, load_family
from opgen.kernels.interface import Kernels
from opgen.kernels.prime.layout import Layout, layout_for
from opgen.low import CpuPath

_FILES = [Path(__file__).with_name(f"{name}.low") for name in ("ring", "conjugates", "encoding")]
_MOST_UNROLLED_PRODUCTS = 300


def runtime(field: Field, options: FieldOptions) -> FieldRuntime:
    layout = layout_for(field.p, options.limb_bits, terms=field.m)
    square = 0.7 if field.m**2 <= _MOST_UNROLLED_PRODUCTS else 1.0
    addition = min(1 / field.m, 0.3)
    inverse_of_norm = 1.3 * field.p.bit_length() * addition
    inverse = 2 * field.m.bit_length() + inverse_of_norm
    weights = {"S": square, "C": 1 + square, "I": inverse, "D": 1.0, "A": addition, "N": addition}
    return FieldRuntime(prime.paths_for(layout), weights, partial(_kernels, field, layout, options))


def _kernels(field: Field, layout: Layout, options: FieldOptions, path: CpuPath) -> Kernels:
    base = prime.load_prime(finite_field(field.p), layout, options, path, prefix="fp_")
    base_kernels = Kernels.of(base, path=path)
    module = load_family(
        [*_FILES, *prime.SHARED_FILES],
        field,
        lambda value: [[word for c in field(value).coefficients for word in layout.stored(c)]],
        K=base,
        layout=layout,
        product_formula=options.mul and partial(options.mul, base_kernels),
        square_formula=options.square and partial(options.square, base_kernels),
        MOST_UNROLLED_PRODUCTS=_MOST_UNROLLED_PRODUCTS,
    )
    return Kernels.of(module, path=path, base=base_kernels)

"""Arithmetic modulo the order n, by the kernels of GF(n)."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from opgen.algebra.fields import finite_field
from opgen.codegen.algorithms.algorithm import Built, Options
from opgen.codegen.features.feature import Exports, Feature
from opgen.codegen.lowering.context import Context
from opgen.kernels import small
from opgen.kernels.family import FieldOptions
from opgen.kernels.interface import Kernels
from opgen.kernels.prime import load_prime, paths_for
from opgen.kernels.prime.layout import layout_for
from opgen.low import PORTABLE, Module

_NAMING: dict[str, Any] = {
    "NAME": "Scalar",
    "ABOUT": "An integer modulo the order n of the generator. Its words are no stable format.",
}
_FUNCTIONS = (
    *("from_bytes", "reduce_bytes", "to_bytes", "add", "sub", "neg", "mul", "inverse"),
    *("is_zero", "equal", "select"),
)


def load_residues(context: Context, options: Options) -> Module:
    """The kernels of GF(n): on the path of the curve's field, if they have it too."""
    n, path = context.curve.order, context.F.path
    if options.is_small:
        module = small.load_prime(finite_field(n), path, "mod_n_", **_NAMING)
    else:
        layout = layout_for(n, options.limb_bits, terms=1)
        path = path if path in paths_for(layout) else PORTABLE
        settings = FieldOptions(options.limb_bits, options.inversion)
        module = load_prime(finite_field(n), layout, settings, path, prefix="mod_n_", **_NAMING)
    context.kernels.append(Kernels.of(module, path=path))
    return module


def scalars_of(context: Context, options: Options) -> Module:
    def load(context: Context) -> Module:
        N = load_residues(context, options)
        return context.load(Path(__file__).with_suffix(".low"), prefix="scalar_", N=N)

    return context.shared(load, key=scalars_of)


def _build(context: Context, options: Options, multiplication: Callable[[], Built]) -> Exports:
    module = scalars_of(context, options)
    return {f"scalar_{name}": getattr(module, name) for name in _FUNCTIONS}


FEATURES = [
    Feature(
        "scalars",
        tuple(f"scalar_{name}" for name in _FUNCTIONS),
        _build,
        lambda curve: None if curve.order > 3 else "an order above 3",
        is_multiplication=False,
    )
]

"""Gallant, Lambert and Vanstone's method: an automorphism of the curve halves the doublings."""

from fractions import Fraction
from functools import partial
from math import isqrt
from pathlib import Path

from opgen.algebra.curve import Curve
from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.algorithms.recoding.integers import integers
from opgen.codegen.algorithms.windows.odd_digits import Layout, cheapest_layout, widths
from opgen.codegen.lowering.context import Context
from opgen.codegen.selection.automorphisms import (
    cheapest_automorphism,
    dot,
    has_automorphism,
    short_basis,
)
from opgen.codegen.selection.torsion import has_full_torsion
from opgen.codegen.spread.points import spread_points
from opgen.ir.roles import role_of
from opgen.low import Module

_ROUNDING_ERROR = Fraction(1, 2) + Fraction(1, 256)  # of `rounded` in integers.low


def load_split(context: Context, spread: Module | None = None) -> Module:
    """Its automorphism acts on affine points, or else on these spread ones."""
    return context.shared(partial(_load_split, spread=spread), key=("split", spread))


def _load_split(context: Context, spread: Module | None) -> Module:
    n = context.curve.order
    chosen, eigenvalue = cheapest_automorphism(context.selector)
    u, v = short_basis(n, eigenvalue)
    return context.load(
        Path(__file__).with_name("glv_split.low"),
        prefix="glv_",
        Z=integers(n.bit_length() + 1),
        T=spread or context.points("affine"),
        automorphism=partial(spread.mapped, role_of(chosen.formula))
        if spread
        else context.functions.of(chosen),
        EIGENVALUE=eigenvalue,
        BASIS=(u, v),
        LARGEST=2 * int(_ROUNDING_ERROR * max(abs(u[i]) + abs(v[i]) for i in (0, 1))) + 1,
    )


def _build(context: Context, options: Options) -> Built:
    split = load_split(context)
    shortest = isqrt(dot(split.BASIS[0], split.BASIS[0]) // 2)
    layouts = (Layout(split.LARGEST, shortest, 2, w, True) for w in widths(context.curve, options))
    layout = cheapest_layout(context, layouts, context.points())
    spread = spread_points(context, cheapest_automorphism(context.selector)[0])
    points, split = spread or context.points(), load_split(context, spread)
    module = context.load(
        Path(__file__).with_suffix(".low"),
        prefix="glv_",
        offered={"apply": points.apply},
        G=points,
        T=split.T,
        V=split,
        layout=layout,
    )
    return Built(module.multiply, f"an automorphism that splits the scalar, and {layout.summary}")


def _unmet(curve: Curve) -> str | None:
    if not has_automorphism(curve):
        return "an automorphism of order 3, 4 or 6, as y^2 = x^3 + b and y^2 = x^3 + a*x may have"
    if has_full_torsion(curve):
        # The automorphism then has two eigenvalues on the points that decoding accepts.
        return "a single subgroup of order n, and this curve has all n^2 points of order dividing n"
    return None


ALGORITHMS = [
    Algorithm(
        name="glv",
        summary="Signed fixed windows on two half-length scalars, by an automorphism",
        source="Gallant, Lambert and Vanstone, CRYPTO 2001",
        constant_time=True,
        is_provable=True,
        build=_build,
        unmet=_unmet,
        options=("window", "max_points"),
    )
]

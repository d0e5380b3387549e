"""Gallant, Lambert and Vanstone's method: an automorphism of the curve halves the doublings."""

from contextlib import suppress
from fractions import Fraction
from functools import cache
from math import isqrt
from pathlib import Path

from opgen.algebra.curve import Curve, UnmetAssumption
from opgen.algebra.fields import finite_field
from opgen.algebra.group import Point
from opgen.algebra.polynomials import roots
from opgen.algebra.solver import Values
from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.algorithms.recoding.integers import integers
from opgen.codegen.algorithms.windows.odd_digits import Layout, cheapest_layout, widths
from opgen.codegen.lowering.context import Context
from opgen.codegen.selection.chosen import constants_on
from opgen.codegen.selection.coordinates import is_affine
from opgen.codegen.selection.models import library_formulas
from opgen.codegen.selection.torsion import has_full_torsion
from opgen.errors import InputError
from opgen.ir.formula import Formula
from opgen.ir.program import evaluate
from opgen.ir.roles import image_under, role_of
from opgen.low import Module

Vector = tuple[int, int]

_SMALLEST_ORDER = 5  # that has such a root of unity
_ROUNDING_ERROR = Fraction(1, 2) + Fraction(1, 256)  # of `rounded` in integers.low


def _eigenvalue(curve: Curve, formula: Formula, constants: Values) -> int | None:
    """The root of unity, of order 3, 4 or 6, by which the map multiplies the subgroup."""
    points = [curve.generator]
    for _ in range(2):
        given = constants | dict(zip(formula.program.inputs, points[-1], strict=True))
        values = evaluate(formula.program, curve.field, given)
        points.append(tuple(values[name] for name in formula.program.outputs))
    return _root_that_gives(curve, points[1], points[2])


@cache
def _root_that_gives(curve: Curve, image: Point, second_image: Point) -> int | None:
    """Finds the map's equation first, since a scalar multiplication in Python takes long."""
    group, scalars = curve.group, finite_field(curve.order)
    for trace in (1, 0, -1):
        if group.add(second_image, curve.generator) != group.multiply(-trace, image):
            continue
        candidates = [int(x) for x in roots(map(scalars.integer, (1, trace, 1)))]
        # If no other subgroup has this order, the map keeps this one, and one root must fit.
        certain = candidates.pop() if candidates and curve.cofactor % curve.order else None
        return next((x for x in candidates if group.multiply(x, curve.generator) == image), certain)
    return None


@cache
def _automorphisms(curve: Curve) -> list[Formula]:
    """The library's affine formulas for maps that have such an eigenvalue on this curve."""
    found = []
    for formula in library_formulas(curve):
        is_map = len(formula.maps) == 1 and role_of(formula) == image_under(formula.maps[0])
        if is_map and all(is_affine(port.coordinates) for port in formula.inputs + formula.outputs):
            with suppress(UnmetAssumption):
                if _eigenvalue(curve, formula, constants_on(curve, formula, {})):
                    found.append(formula)
    return found


def _dot(u: Vector, v: Vector) -> int:
    return u[0] * v[0] + u[1] * v[1]


def short_basis(n: int, eigenvalue: int) -> tuple[Vector, Vector]:
    """Of the (a, b) with a + b*eigenvalue = 0 mod n, by Lagrange's reduction. Shortest first."""
    u, v = (n, 0), (-eigenvalue, 1)
    while True:
        quotient = round(Fraction(_dot(u, v), _dot(u, u)))
        v = (v[0] - quotient * u[0], v[1] - quotient * u[1])
        if _dot(v, v) >= _dot(u, u):
            return u, v
        u, v = v, u


def load_split(context: Context) -> Module:
    return context.shared(_load_split)


def _load_split(context: Context) -> Module:
    curve, n = context.curve, context.curve.order
    chosen = context.selector.cheapest("automorphism", lambda: _automorphisms(curve))
    eigenvalue = _eigenvalue(curve, chosen.formula, chosen.constants)
    if eigenvalue is None:
        cause = "the formula recorded for `automorphism` is not one"
        raise InputError(cause, "choose the formulas anew, as `opgen vendor --update` does")
    u, v = short_basis(n, eigenvalue)
    return context.load(
        Path(__file__).with_name("glv_split.low"),
        prefix="glv_",
        Z=integers(n.bit_length() + 1),
        automorphism=context.functions.of(chosen),
        EIGENVALUE=eigenvalue,
        BASIS=(u, v),
        LARGEST=2 * int(_ROUNDING_ERROR * max(abs(u[i]) + abs(v[i]) for i in (0, 1))) + 1,
    )


def _build(context: Context, options: Options) -> Built:
    split = load_split(context)
    shortest = isqrt(_dot(split.BASIS[0], split.BASIS[0]) // 2)
    layouts = (Layout(split.LARGEST, shortest, 2, w, True) for w in widths(context.curve, options))
    layout = cheapest_layout(context, layouts)
    module = context.load(
        Path(__file__).with_suffix(".low"),
        prefix="glv_",
        G=context.points(),
        T=context.points("affine"),
        V=split,
        layout=layout,
    )
    return Built(module.multiply, f"an automorphism that splits the scalar, and {layout.summary}")


def _unmet(curve: Curve) -> str | None:
    if curve.order < _SMALLEST_ORDER or not _automorphisms(curve):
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
        build=_build,
        unmet=_unmet,
        options=("window", "max_points"),
    )
]

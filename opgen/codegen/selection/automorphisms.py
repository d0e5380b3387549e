"""A curve's automorphisms of order 3, 4 or 6, and what they multiply its subgroup by."""

from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from opgen.algebra.curve import Curve, UnmetAssumption
from opgen.algebra.fields import finite_field
from opgen.algebra.group import Point
from opgen.algebra.polynomials import roots
from opgen.algebra.solver import Values
from opgen.codegen.selection.chosen import Chosen, constants_on
from opgen.codegen.selection.coordinates import is_affine
from opgen.codegen.selection.models import library_formulas
from opgen.codegen.selection.multivariate import RationalFunctions
from opgen.codegen.selection.selector import Selector
from opgen.errors import InputError
from opgen.ir.formula import Formula
from opgen.ir.program import evaluate
from opgen.ir.roles import image_under, role_of

Vector = tuple[int, int]

_SMALLEST_ORDER = 5  # that has such a root of unity


def has_automorphism(curve: Curve) -> bool:
    return curve.order >= _SMALLEST_ORDER and bool(_automorphisms(curve))


def cheapest_automorphism(selector: Selector) -> tuple[Chosen, int]:
    """A formula on affine points, and its eigenvalue on the generator."""
    chosen = selector.cheapest("automorphism", lambda: _automorphisms(selector.curve))
    eigenvalue = _eigenvalue(selector.curve, chosen.formula, chosen.constants)
    if eigenvalue is None:
        cause = "the formula recorded for `automorphism` is not one"
        raise InputError(cause, "choose the formulas anew, as `opgen vendor --update` does")
    return chosen, eigenvalue


def is_linear(chosen: Chosen) -> bool:
    """Then it has degree 1. On a tiny subgroup, the Frobenius map may also be a root of unity."""
    program = chosen.formula.program
    ring = RationalFunctions(chosen.curve.field, len(program.inputs))
    given = {name: ring.variable(index) for index, name in enumerate(program.inputs)}
    values = evaluate(program, ring, ring.constants(chosen.constants) | given)
    weights = [1] * len(program.inputs)
    outputs = (values[name] for name in program.outputs)
    return all(x.top.degree(weights) == 1 and x.bottom.degree(weights) == 0 for x in outputs)


def _eigenvalue(curve: Curve, formula: Formula, constants: Values) -> int | None:
    """The root of unity, of order 3, 4 or 6, by which the map multiplies the subgroup."""
    points = [curve.generator]
    for _ in range(2):
        given = constants | dict(zip(formula.program.inputs, points[-1], strict=True))
        values = evaluate(formula.program, curve.field, given)
        points.append(tuple(values[name] for name in formula.program.outputs))
    return _root_that_gives(curve, points[1], points[2])


@lru_cache(maxsize=16)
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


@lru_cache(maxsize=16)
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


def dot(u: Vector, v: Vector) -> int:
    return u[0] * v[0] + u[1] * v[1]


def short_basis(n: int, eigenvalue: int) -> tuple[Vector, Vector]:
    """Of the (a, b) with a + b*eigenvalue = 0 mod n, by Lagrange's reduction. Shortest first."""
    u, v = (n, 0), (-eigenvalue, 1)
    while True:
        quotient = round(Fraction(dot(u, v), dot(u, u)))
        v = (v[0] - quotient * u[0], v[1] - quotient * u[1])
        if dot(v, v) >= dot(u, u):
            return u, v
        u, v = v, u

"""Third-and-add, on ordinary curves in characteristic 3."""

from opgen.algebra.curve import Curve
from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.algorithms.division.division import Division
from opgen.codegen.algorithms.methods import cheapest
from opgen.codegen.algorithms.recoding.windows import digit_count
from opgen.codegen.algorithms.shapes import (
    coefficient,
    is_ordinary_ternary,
)
from opgen.codegen.algorithms.windows.sliding import windows
from opgen.codegen.lowering.context import Context


def thirding_unmet(curve: Curve) -> str | None:
    if not is_ordinary_ternary(curve):
        return "a curve y^2 = x^3 + a*x^2 + b in characteristic 3"
    a, m = coefficient(curve, "a2"), curve.field.m
    if a == -1:
        return None if m % 2 else f"a field of odd degree when a = -1, and m = {m}"
    if a != 1:
        return "a = 1 or a = -1"
    if m % 3 == 0:
        return f"a field whose degree is prime to 3 when a = 1, and m = {m}"
    if curve.order == 3 or curve.cofactor % 9 == 0:
        return f"a cofactor that is 3 times a number prime to 3, and it is {curve.cofactor}"
    return None


def _build(context: Context, options: Options) -> Built:
    thirding = Division(context, 3)
    count = digit_count(context.curve.order, 3)
    methods = (thirding.and_add(window, count) for window in windows(3, options))
    return cheapest(methods, options).built(context)


ALGORITHMS = [
    Algorithm(
        name="third-and-add",
        summary="Third-and-add over signed windows in base 3, with one accumulator for each digit",
        source="Negre and Robert, Algorithm 7",
        constant_time=False,
        build=_build,
        unmet=thirding_unmet,
        options=("window", "max_points"),
    )
]

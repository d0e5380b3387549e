"""Multiplications on binary curves that halve points instead of doubling them."""

import math
from pathlib import Path

from opgen.algebra.curve import Curve
from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.algorithms.division.division import Division
from opgen.codegen.algorithms.methods import Method, cheapest, load_method
from opgen.codegen.algorithms.shapes import (
    is_ordinary_binary,
)
from opgen.codegen.algorithms.windows.sliding import windows
from opgen.codegen.lowering.context import Context

_REGULAR = Path(__file__).with_name("regular_halving.low")
_MONTGOMERY = Path(__file__).with_name("montgomery_halving.low")


def halving_unmet(curve: Curve) -> str | None:
    if not is_ordinary_binary(curve):
        return "a curve y^2 + x*y = x^3 + a*x^2 + b in characteristic 2"
    if curve.field.m % 2 == 0:
        return f"a field of odd degree, and m = {curve.field.m}"
    if curve.order == 2 or curve.cofactor % 8 == 0:
        return f"a cofactor that is 2 or 4 times an odd number, and it is {curve.cofactor}"
    return None


def regular_halving(context: Context, bits: int) -> Method:
    """For integers k below 2^bits. It multiplies by k + 1/2, whose digits are all 1 or -1."""
    halving = Division(context, 2)
    G = halving.G

    def load() -> object:
        D, direct = context.points(halving.space.name), halving.adds_directly
        module = load_method(
            context, "regular_", _REGULAR, G=G, D=D, BITS=bits, ADDS_DIRECTLY=direct
        )
        return module.signed_halves

    price = (bits + 1) * halving.price + bits * halving.addition_price
    summary = "regular halvings (P must be public, since their addresses reveal it)"
    offset = pow(2, -1, context.curve.order)
    return Method(summary, price, 2, G, load, 1 << bits, constant_time=True, offset=offset)


def montgomery_halving(context: Context, halvings: int) -> Method:
    """For integers below 2^(halvings + 1)."""
    G, A = context.points(), context.points("affine")

    def load() -> object:
        module = load_method(context, "halving_", _MONTGOMERY, G=G, HALVINGS=halvings)
        return module.montgomery

    step = context.price("halve", A)
    step += math.fsum(
        context.price(operation, G) for operation in ("mixed-add", "double", "to-affine")
    )
    summary = "a Montgomery ladder of halvings"
    return Method(summary, (halvings + 1) * step, 2, A, load, 1 << halvings, constant_time=True)


def _build_halve_and_add(context: Context, options: Options) -> Built:
    halving, bits = Division(context, 2), context.curve.order.bit_length()
    methods = (halving.and_add(window, bits) for window in windows(2, options))
    return cheapest(methods, options).built(context)


def _build_montgomery(context: Context, options: Options) -> Built:
    halvings = context.curve.order.bit_length() - 1
    return montgomery_halving(context, halvings).built(context)


ALGORITHMS = [
    Algorithm(
        name="halve-and-add",
        summary="Halve-and-add, with one accumulator for each digit",
        source="Negre and Robert, Algorithm 3",
        constant_time=False,
        build=_build_halve_and_add,
        unmet=halving_unmet,
        options=("window", "max_points"),
    ),
    Algorithm(
        name="montgomery-halving",
        summary="A regular ladder of halvings, with an inversion in each step",
        source="Negre and Robert, Algorithm 4",
        constant_time=True,
        build=_build_montgomery,
        unmet=halving_unmet,
    ),
]

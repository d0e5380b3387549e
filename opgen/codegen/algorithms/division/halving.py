"""Multiplications on binary curves that halve points instead of doubling them."""

import math
from pathlib import Path

from opgen.algebra.curve import Curve
from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.algorithms.methods import Method, cheapest, count_of_points, load_method
from opgen.codegen.algorithms.recoding.windows import Window
from opgen.codegen.algorithms.shapes import (
    is_ordinary_binary,
)
from opgen.codegen.algorithms.windows.sliding import load_windowed, windows
from opgen.codegen.lowering.context import Context
from opgen.codegen.selection.coordinates import is_projective
from opgen.codegen.selection.jobs import Job
from opgen.codegen.selection.workload import Workload
from opgen.ir.model import Coordinates
from opgen.ir.roles import CONVERT, HALVE
from opgen.low import Module

_SOURCE = Path(__file__).with_suffix(".low")
_MONTGOMERY = Path(__file__).with_name("montgomery_halving.low")
_WORKLOAD = Workload("halve-and-add", {"mixed-add": 1, "add": 0.3})


def halving_unmet(curve: Curve) -> str | None:
    if not is_ordinary_binary(curve):
        return "a curve y^2 + x*y = x^3 + a*x^2 + b in characteristic 2"
    if curve.field.m % 2 == 0:
        return f"a field of odd degree, and m = {curve.field.m}"
    if curve.order == 2 or curve.cofactor % 8 == 0:
        return f"a cofactor that is 2 or 4 times an odd number, and it is {curve.cofactor}"
    return None


def _halving_price(context: Context, space: Coordinates) -> float:
    return context.selector.price(Job(HALVE, (space,), space))


def _halving_coordinates(context: Context) -> Coordinates:
    selector = context.selector
    spaces = (x for x in selector.systems.values() if not is_projective(x))
    able = [x for x in spaces if selector.has(Job(HALVE, (x,), x))] or [selector.affine]
    return min(able, key=lambda space: _halving_price(context, space))


def halve_and_add(context: Context, G: Module, window: Window, halvings: int) -> Method:
    """For integers below 2^halvings."""
    space, count = _halving_coordinates(context), len(window.multiples)
    Halved = context.structs.of(space)

    def load() -> object:
        module = load_windowed(context, window, 1 << halvings, _SOURCE, G=G, Halved=Halved)
        return module.halve_and_add_vartime

    additions = max(halvings * window.density - count, 0)
    price = halvings * _halving_price(context, space) + additions * context.price("mixed-add", G)
    price += 2 * (count - 1) * context.price("add", G)
    if Halved is not context.points("affine").Point:
        price += context.selector.price(Job(CONVERT, (context.selector.affine,), space)) + additions
    summary = (
        f"halve-and-add with signed windows of width {window.width} ({count_of_points(count)})"
    )
    return Method(summary, price, count, G, load, divisor=1 << halvings)


def montgomery_halving(context: Context, halvings: int) -> Method:
    """For integers below 2^(halvings + 1)."""
    G, A = context.points(), context.points("affine")

    def load() -> object:
        module = load_method(context, "halving_", _MONTGOMERY, G=G, HALVINGS=halvings)
        return module.montgomery

    step = _halving_price(context, context.selector.affine)
    step += math.fsum(
        context.price(operation, G) for operation in ("mixed-add", "double", "to-affine")
    )
    summary = "a Montgomery ladder of halvings"
    return Method(summary, (halvings + 1) * step, 2, A, load, 1 << halvings, constant_time=True)


def _build_halve_and_add(context: Context, options: Options) -> Built:
    G, bits = context.points(_WORKLOAD), context.curve.order.bit_length()
    methods = (halve_and_add(context, G, window, bits) for window in windows(2, options))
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

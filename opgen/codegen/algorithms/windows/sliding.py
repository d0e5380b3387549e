"""Horner's rule over signed windows: `wnaf` in base 2, and `triple-and-add` in base 3."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from opgen.algebra.curve import Curve
from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.algorithms.methods import (
    Method,
    cheapest,
    load_method,
    scalar_integers,
    settings,
    table_forms,
)
from opgen.codegen.algorithms.recoding.windows import Window, digit_count
from opgen.codegen.algorithms.shapes import (
    is_ordinary_ternary,
    is_ternary_koblitz,
)
from opgen.codegen.lowering.context import Context
from opgen.codegen.selection.workload import Workload
from opgen.low import Module
from opgen.words import count_of

_SOURCE = Path(__file__).with_suffix(".low")
_WIDTHS = {2: (range(2, 11), 7), 3: (range(1, 7), 4)}  # those possible, and the widest unasked
_TRIPLINGS = Workload("triple-and-add", {"triple": 1, "mixed-add": 0.3})


def windows(base: int, options: Options) -> list[Window]:
    return [Window(base, width) for width in settings("--window", options.window, *_WIDTHS[base])]


def step_price(context: Context, G: Module, base: int) -> float:
    """Of base*Q."""
    if base == 2:
        return context.price("double", G)
    if G.formulas.has("triple"):
        return context.price("triple", G)
    return context.price("double", G) + context.price("add", G)


def multiples_price(context: Context, G: Module, window: Window) -> float:
    count = len(window.multiples)
    if count == 1:
        return 0
    return step_price(context, G, window.base) + (count - 1) * context.price("add", G)


def load_windowed(
    context: Context, window: Window, bound: int, source: Path, **parameters: object
) -> Module:
    return load_method(
        context,
        f"base{window.base}_width{window.width}_",
        source,
        W=window.recoder(scalar_integers(context), bound),
        COUNT=len(window.multiples),
        **parameters,
    )


def load_multiples(context: Context, G: Module, T: Module, window: Window) -> object:
    """A function from an affine point to its multiples by the positive digits, as `T.Point`."""
    return load_windowed(context, window, context.curve.order, _SOURCE, G=G, T=T).multiples_vartime


def horner_methods(context: Context, G: Module, window: Window, bound: int) -> Iterator[Method]:
    """For integers below `bound`."""

    def load(T: Module) -> object:
        return load_windowed(context, window, bound, _SOURCE, G=G, T=T).horner_vartime

    count, digits = len(window.multiples), digit_count(bound, window.base)
    name = "double-and-add" if window.base == 2 else "triple-and-add"
    summary = f"{name} with signed windows of width {window.width} ({count_of(count, 'point')})"
    fixed = multiples_price(context, G, window) + digits * step_price(context, G, window.base)
    for T, conversion, addition in table_forms(context, G, count):
        price = fixed + conversion + digits * window.density * addition
        yield Method(summary, price, count, G, partial(load, T))


def _build(base: int, context: Context, options: Options) -> Built:
    G = context.points() if base == 2 else context.points(_TRIPLINGS)
    bound = context.curve.order
    methods = (m for w in windows(base, options) for m in horner_methods(context, G, w, bound))
    return cheapest(methods, options).built(context)


def _tripling_unmet(curve: Curve) -> str | None:
    if is_ordinary_ternary(curve) or is_ternary_koblitz(curve):
        return None
    return "a curve y^2 = x^3 + a*x^2 + b or y^2 = x^3 - x ± 1 in characteristic 3"


ALGORITHMS = [
    Algorithm(
        name="wnaf",
        summary="Double-and-add over the width-w non-adjacent form",
        source="Negre and Robert, Algorithm 1",
        constant_time=False,
        build=partial(_build, 2),
        options=("window", "max_points"),
    ),
    Algorithm(
        name="triple-and-add",
        summary="Triple-and-add over signed windows in base 3",
        source="Negre and Robert, Algorithms 5 and 6",
        constant_time=False,
        build=partial(_build, 3),
        unmet=_tripling_unmet,
        options=("window", "max_points"),
    ),
]

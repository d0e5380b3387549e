"""Horner's rule in base tau on Koblitz curves: Smart's, Koblitz's, and Blake, Murty and Xu's."""

from collections.abc import Iterator
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path

from opgen.algebra.curve import Curve
from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.algorithms.frobenius.roles import tau_role, zeta_role
from opgen.codegen.algorithms.methods import (
    Method,
    cheapest,
    load_method,
    scalar_integers,
    settings,
    table_forms,
)
from opgen.codegen.algorithms.recoding.frobenius import FrobeniusRing, frobenius_ring
from opgen.codegen.algorithms.recoding.tau_digits import (
    DigitSet,
    minimal_digits,
    smart_digits,
)
from opgen.codegen.algorithms.shapes import (
    is_ordinary_binary,
    is_ternary_koblitz,
)
from opgen.codegen.lowering.context import Context
from opgen.codegen.selection.workload import Workload
from opgen.low import Module
from opgen.words import count_of

_SMART = Path(__file__).with_name("tau_smart.low")
_WINDOWS = Path(__file__).with_name("tau_windows.low")
_WIDTHS = {2: (range(2, 10), 7), 3: (range(2, 8), 6)}  # those possible, and the widest unasked


def supersingular_unmet(curve: Curve) -> str | None:
    if not is_ternary_koblitz(curve):
        return "a supersingular curve y^2 = x^3 - x ± 1 in characteristic 3"
    return None if frobenius_ring(curve) else "an order that does not divide that of E(GF(3))"


def koblitz_unmet(curve: Curve) -> str | None:
    if (is_ordinary_binary(curve) or is_ternary_koblitz(curve)) and frobenius_ring(curve):
        return None
    return "a Koblitz curve: y^2 + x*y = x^3 + a*x^2 + 1 with a = 0 or 1, or y^2 = x^3 - x ± 1"


def ring_of(context: Context) -> FrobeniusRing:
    ring = frobenius_ring(context.curve)
    assert ring
    return ring


def load_tau(
    context: Context, name: str, digits: DigitSet, source: Path, **parameters: object
) -> Module:
    return load_method(
        context,
        f"tau_{name}_",
        source,
        X=digits.recoder(scalar_integers(context)),
        TAU=tau_role(context.curve),
        ZETA=zeta_role(context.curve) if context.curve.field.p == 3 else None,
        **parameters,
    )


def _windows(context: Context, G: Module, width: int) -> Iterator[Method]:
    digits, recipes = minimal_digits(ring_of(context), width)
    count, rows = len(recipes) + 1, list(map(astuple, recipes))

    def load(T: Module) -> object:
        module = load_tau(context, f"width{width}", digits, _WINDOWS, G=G, T=T, recipes=rows)
        return module.windows_vartime

    summary = f"a tau-adic non-adjacent form of width {width} ({count_of(count, 'point')})"
    fixed = sum(recipe.shift for recipe in recipes) * context.price(tau_role(context.curve), G)
    fixed += len(recipes) * context.price("mixed-add", G)
    for T, conversion, addition in table_forms(context, G, count):
        yield Method(
            summary, fixed + conversion + digits.weight * addition, count, G, partial(load, T)
        )


def best_window(context: Context, options: Options) -> Method:
    widths = settings("--window", options.window, *_WIDTHS[context.curve.field.p])
    name, additions = ("tau-naf", 0.4) if options.window == 2 else ("tau-window", 0.25)
    G = context.points(Workload(name, {tau_role(context.curve): 1, "mixed-add": additions}))
    methods = (method for width in widths for method in _windows(context, G, width))
    return cheapest(methods, options)


def _build_window(context: Context, options: Options) -> Built:
    return best_window(context, options).built(context)


def _build_smart(context: Context, options: Options) -> Built:
    G = context.points(Workload("tau-smart", {tau_role(context.curve): 1, "mixed-add": 2 / 3}))
    module = load_tau(context, "smart", smart_digits(ring_of(context)), _SMART, G=G)
    summary = "a tau-adic expansion with the digits 0, 1 and -1"
    return Method(summary, 0, 1, G, lambda: module.smart_vartime).built(context)


ALGORITHMS = [
    Algorithm(
        name="tau-smart",
        summary="Frobenius-and-add with the digits 0, 1 and -1",
        source="Smart, as in Avanzi and Heuberger, section 2",
        constant_time=False,
        build=_build_smart,
        unmet=supersingular_unmet,
    ),
    Algorithm(
        name="tau-naf",
        summary="Frobenius-and-add over the non-adjacent form whose digits are units",
        source="Koblitz, as in Avanzi and Heuberger, section 2",
        constant_time=False,
        build=lambda context, options: _build_window(context, replace(options, window=2)),
        unmet=koblitz_unmet,
    ),
    Algorithm(
        name="tau-window",
        summary="Frobenius-and-add with windows, over digits of least norm",
        source="Blake, Murty and Xu, and Solinas, as in Avanzi and Heuberger, section 2",
        constant_time=False,
        build=_build_window,
        unmet=koblitz_unmet,
        options=("window", "max_points"),
    ),
]

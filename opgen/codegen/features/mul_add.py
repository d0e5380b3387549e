"""a*G + b*P in variable time, as a signature's verification needs it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from opgen.codegen.algorithms.algorithm import Built, Options
from opgen.codegen.algorithms.recoding.integers import integers
from opgen.codegen.algorithms.recoding.windows import Window
from opgen.codegen.algorithms.registry import algorithm_named
from opgen.codegen.algorithms.windows.glv import load_split
from opgen.codegen.algorithms.windows.sliding import load_multiples
from opgen.codegen.features.base import load_comb, most_points
from opgen.codegen.features.comb import odd_multiples
from opgen.codegen.features.feature import Exports, Feature
from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.encoding import encoding_of
from opgen.codegen.selection.automorphisms import cheapest_automorphism
from opgen.codegen.spread.points import spread_points
from opgen.low import Module

_INTERLEAVED = Path(__file__).with_name("interleaved.low")
_FROBENIUS_METHODS = ("tau-window", "cyclic-window")
_WIDEST_FIXED = 8
_WIDEST = 5


def load_interleaved(
    context: Context, options: Options, G: Module, bound: int, split: Module | None = None
) -> Module:
    """Its `sum_vartime(a, b, P)` takes integers below `bound`, or else splits them to that size."""
    curve = context.curve
    Z = split.Z if split else integers(8 * context.scalars.BYTES)
    widest = max(2, curve.order.bit_length() - 1)  # so that no multiple in a table is neutral
    most = most_points(context, options, least=1)
    fixed = Window(2, min(_WIDEST_FIXED, widest, most.bit_length() + 1))
    points = options.max_points or (1 if options.is_small else 1 << _WIDEST)
    window = Window(2, min(_WIDEST, widest, points.bit_length() + 1))
    multiples = odd_multiples(curve, curve.generator, len(fixed.multiples))
    return context.load(
        _INTERLEAVED,
        prefix="interleaved_",
        G=G,
        Z=Z,
        V=fixed.recoder(Z, bound),
        W=window.recoder(Z, bound),
        stored=list(map(context.structs.affine_data, multiples)),
        multiples_vartime=load_multiples(context, G, split.T if split else G, window),
        split=split.odd_parts if split else None,
        automorphism=split.automorphism if split else None,
    )


def _sum(context: Context, options: Options) -> tuple[Module, dict[str, Any], str]:
    """The coordinates, the parameters of `mul_add.low`, and the method."""
    curve = context.curve
    for algorithm in map(algorithm_named, _FROBENIUS_METHODS):
        if not algorithm.unmet(curve):
            comb = load_comb(context, options)
            built = algorithm.build(context, replace(options, window=None, table_size=None))
            parts = {"fixed": comb.multiply, "variable": built.multiply}
            return comb.G, parts, f"the table of G, and {built.summary}"
    map_ = (
        None if algorithm_named("glv").unmet(curve) else cheapest_automorphism(context.selector)[0]
    )
    spread = spread_points(context, map_)
    spread = spread if spread and spread.HAS_QUICK_SUM else None
    G = spread or context.points()
    if not map_:
        module = load_interleaved(context, options, G, curve.order)
        return G, {"joint": module.sum_vartime}, "interleaved signed windows"
    split = load_split(context, spread)
    module = load_interleaved(context, options, G, split.LARGEST + 1, split)
    summary = "interleaved signed windows, on halves of the scalars that an automorphism gives"
    return G, {"joint": module.sum_vartime}, summary


def _build(context: Context, options: Options, multiplication: Callable[[], Built]) -> Exports:
    G, parts, summary = _sum(context, options)
    parts = dict.fromkeys(("joint", "fixed", "variable")) | parts
    module = context.load(
        Path(__file__).with_suffix(".low"),
        G=G,
        E=encoding_of(context),
        summary=summary,
        offered=parts,
    )
    return {name: getattr(module, name) for name in _NAMES}


_NAMES = ("mul_add_bytes_vartime", "mul_add_vartime")
FEATURES = [Feature("mul-add", _NAMES, _build, has_table=True)]

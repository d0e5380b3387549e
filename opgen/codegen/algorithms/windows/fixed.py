"""Signed fixed windows with masked look-ups: constant time on any curve."""

from dataclasses import replace
from pathlib import Path

from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.algorithms.windows.odd_digits import Layout, cheapest_layout, widths
from opgen.codegen.lowering.context import Context
from opgen.codegen.spread.points import spread_points


def _build(context: Context, options: Options) -> Built:
    n, points = context.curve.order, context.points()
    layouts = (Layout(n, n, 1, w, x) for w in widths(context.curve, options) for x in (False, True))
    layout = cheapest_layout(context, layouts)
    if spread := spread_points(context):
        points, layout = spread, replace(layout, is_affine=False)
    module = context.load(
        Path(__file__).with_suffix(".low"),
        prefix="window_",
        offered={"apply": points.apply},
        G=points,
        T=context.points("affine") if layout.is_affine else points,
        layout=layout,
    )
    return Built(module.multiply, layout.summary)


ALGORITHMS = [
    Algorithm(
        name="fixed-window",
        summary="Signed fixed windows with masked look-ups",
        source="Joye and Tunstall, AFRICACRYPT 2009",
        constant_time=True,
        is_provable=True,
        build=_build,
        unmet=lambda curve: None if curve.order % 2 else "a subgroup of odd order",
        options=("window", "max_points"),
    )
]

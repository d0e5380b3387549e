"""Signed fixed windows with masked look-ups: constant time on any curve."""

from dataclasses import replace
from math import fsum
from pathlib import Path

from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.algorithms.windows.odd_digits import Layout, cheapest_layout, widths
from opgen.codegen.lowering.context import Context
from opgen.codegen.selection.jobs import Job
from opgen.codegen.selection.models import library_formulas
from opgen.codegen.selection.workload import EVERY_SYSTEM_HAS
from opgen.codegen.spread.points import spread_points
from opgen.ir.roles import DOUBLE, role_of
from opgen.low import Module


def _for_additions(context: Context) -> Module:
    """Other coordinates than the doublings', if doublings lead there and back, and it pays."""
    selector, plain = context.selector, context.points()
    links = [
        (formula.inputs[0].coordinates.name, formula.outputs[0].coordinates.name)
        for formula in library_formulas(context.curve)
        if role_of(formula) == DOUBLE
    ]
    prices = {plain: 2 * context.price("double", plain) + context.price("add", plain)}
    home = plain.space
    for start, name in dict.fromkeys(links):
        if start == home.name != name and (name, start) in links and name in selector.systems:
            space = selector.coordinates(name)
            jobs = [Job(DOUBLE, (home,), space), Job(DOUBLE, (space,), home)]
            jobs += [selector.job(x, space) for x in ("add", *EVERY_SYSTEM_HAS)]
            if all(map(selector.has, jobs)):
                prices[context.points(name)] = round(fsum(map(selector.price, jobs[:3])), 9)
    return min(prices, key=prices.__getitem__)


def _build(context: Context, options: Options) -> Built:
    n, points = context.curve.order, _for_additions(context)
    layouts = (Layout(n, n, 1, w, x) for w in widths(context.curve, options) for x in (False, True))
    layout = cheapest_layout(context, layouts, points)
    if spread := spread_points(context):
        points, layout = spread, replace(layout, is_affine=False)
    module = context.load(
        Path(__file__).with_suffix(".low"),
        prefix="window_",
        offered={"apply": points.apply},
        G=points,
        Run=(spread or context.points()).Point,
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

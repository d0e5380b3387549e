"""k*G in constant time, from a table of multiples of the generator."""

from collections.abc import Callable
from dataclasses import replace
from math import fsum
from pathlib import Path
from typing import Any

from opgen.algebra.group import Point
from opgen.codegen.algorithms.algorithm import Built, Options
from opgen.codegen.features.comb import Comb, combs, points_of
from opgen.codegen.features.feature import Exports, Feature
from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.each_lane import EachLane, each_lane
from opgen.codegen.lowering.encoding import encoding_of
from opgen.codegen.selection.workload import Workload
from opgen.codegen.spread.each_lane import each_wide_lane
from opgen.errors import InputError
from opgen.low import Array, Module, Word

USUAL_TABLE_BYTES = 32768
_SOURCE = Path(__file__).with_suffix(".low")
_IN_LANES = _SOURCE.with_name("base_in_lanes.low")
_WORKLOAD = Workload("base", {"mixed-add": 0.2, "double": 0.05})
_LANES = (1, 2, 4)  # one table serves every path of GF(2^m) and GF(3^m); the widest counts most
_LOOKUPS_PER_SUM = 4  # masked reads of an element, in the time of one addition


def point_bytes(context: Context) -> int:
    """Of the coordinates of an affine point, in memory."""
    arrays = (of for of in context.F.Element.members.values() if isinstance(of, Array))
    bits = sum(of.length * of.element.bits for of in arrays if isinstance(of.element, Word))
    return len(context.curve.generator) * bits // 8


def most_points(context: Context, options: Options, least: int) -> int:
    """That a table may hold."""
    size, limit = point_bytes(context), options.base_table
    if limit is not None and limit < least * size:
        cause = f"a table of the generator's multiples takes at least {least * size} bytes here"
        raise InputError(cause, f"raise `--base-table` to {least * size}")
    usual = 0 if options.is_small else USUAL_TABLE_BYTES
    return max((limit or usual) // size, least)


def _price(context: Context, G: Module, comb: Comb, percent: int = 100) -> float:
    """`percent` is the time of a product in lanes."""
    lookup = len(context.curve.generator) * context.selector.cost_model["A"] / _LOOKUPS_PER_SUM
    additions = comb.windows if comb.lanes == 1 else comb.passes * comb.steps
    formulas = additions * context.price("mixed-add", G)
    formulas += comb.doublings * context.price("double", G)
    if comb.lanes > 1:
        formulas = (formulas + comb.joins * context.price("add", G)) * percent / 100
    return round(fsum([formulas, comb.windows * comb.entries * lookup]), 9)


def _fits_lanes(context: Context, each: EachLane, comb: Comb, G: Module) -> bool:
    affine = context.selector.affine
    return (
        comb.windows >= comb.passes * each.count  # the first pass has a window for every lane
        and G.space != affine
        and all(each.can("add", G.space, other) for other in (affine, G.space))
        and each.can("double", G.space)
        and each.can("convert", affine, to=G.space)
    )


def load_comb(context: Context, options: Options) -> Module:
    """Its `multiply(k)` gives k*G as a `G.Point`."""

    def load(context: Context) -> Module:
        G, shapes = context.points(_WORKLOAD), list(combs(context.curve.order))
        most = most_points(context, options, least=min(comb.points for comb in shapes))
        widths = _LANES if context.curve.field.p <= 3 and not options.is_small else _LANES[:1]

        def price(comb: Comb) -> tuple[float, int]:
            prices = (n * _price(context, G, replace(comb, lanes=n)) for n in widths)
            return round(fsum(prices), 9), comb.points

        comb = min((comb for comb in shapes if comb.points <= most), key=price)
        rows, top = points_of(context.curve, comb)
        # The table stays as it is, so that all paths share one.
        offered = filter(None, [*each_wide_lane(context, G), each_lane(context, G)])
        if each := next((x for x in offered if _fits_lanes(context, x, comb, G)), None):
            in_lanes = replace(comb, lanes=each.count)
            comb = min(comb, in_lanes, key=lambda x: _price(context, G, x, each.percent))

        def stored(points: list[Point]) -> list[Any]:
            return [[context.F.encode(int(x)) for x in point or ()] for point in points]

        parameters: dict[str, Any] = {"each": each} if comb.lanes > 1 else {}
        return context.load(
            *[_SOURCE, _IN_LANES][: 1 + bool(parameters)],
            prefix="base_",
            G=G,
            E=encoding_of(context),
            comb=comb,
            rows=list(map(stored, rows)),
            top=stored(top),
            TABLE_BYTES=comb.points * point_bytes(context),
            **parameters,
        )

    return context.shared(load, key=("comb", type(context)))


def _build(context: Context, options: Options, multiplication: Callable[[], Built]) -> Exports:
    module = load_comb(context, options)
    return {"mul_base_bytes": module.mul_base_bytes, "mul_base": module.mul_base}


FEATURES = [Feature("base", ("mul_base_bytes", "mul_base"), _build, has_table=True)]

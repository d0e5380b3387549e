"""k*G in constant time, from a table of multiples of the generator."""

from collections.abc import Callable
from math import fsum
from pathlib import Path
from typing import Any

from opgen.algebra.group import Point
from opgen.codegen.algorithms.algorithm import Built, Options
from opgen.codegen.features.comb import Comb, combs, points_of
from opgen.codegen.features.feature import Exports, Feature
from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.encoding import encoding_of
from opgen.codegen.selection.workload import Workload
from opgen.errors import InputError
from opgen.low import Array, Module, Word

USUAL_TABLE_BYTES = 32768
_WORKLOAD = Workload("base", {"mixed-add": 0.2, "double": 0.05})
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


def _price(context: Context, G: Module, comb: Comb) -> float:
    lookup = len(context.curve.generator) * context.selector.cost_model["A"] / _LOOKUPS_PER_SUM
    each = context.price("mixed-add", G) + comb.entries * lookup
    return round(fsum([comb.windows * each, comb.doublings * context.price("double", G)]), 9)


def load_comb(context: Context, options: Options) -> Module:
    """Its `multiply(k)` gives k*G as a `G.Point`."""

    def load(context: Context) -> Module:
        G, shapes = context.points(_WORKLOAD), list(combs(context.curve.order))
        most = most_points(context, options, least=min(comb.points for comb in shapes))
        fitting = (comb for comb in shapes if comb.points <= most)
        comb = min(fitting, key=lambda comb: (_price(context, G, comb), comb.points))
        rows, top = points_of(context.curve, comb)

        def stored(points: list[Point]) -> list[Any]:
            return [[context.F.encode(int(x)) for x in point or ()] for point in points]

        return context.load(
            Path(__file__).with_suffix(".low"),
            prefix="base_",
            G=G,
            E=encoding_of(context),
            comb=comb,
            rows=list(map(stored, rows)),
            top=stored(top),
            TABLE_BYTES=comb.points * point_bytes(context),
        )

    return context.shared(load, key="comb")


def _build(context: Context, options: Options, multiplication: Callable[[], Built]) -> Exports:
    module = load_comb(context, options)
    return {"mul_base_bytes": module.mul_base_bytes, "mul_base": module.mul_base}


FEATURES = [Feature("base", ("mul_base_bytes", "mul_base"), _build, has_table=True)]

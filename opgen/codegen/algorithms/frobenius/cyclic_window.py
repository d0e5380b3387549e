"""Kobayashi, Hoshino and Aoki's cyclic window, for curves over GF(p) taken over GF(p^m)."""

from pathlib import Path

from opgen.algebra.curve import Curve
from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.algorithms.methods import (
    Method,
    cheapest,
    load_method,
    normalising_price,
    scalar_integers,
    settings,
)
from opgen.codegen.algorithms.recoding.frobenius import frobenius_ring
from opgen.codegen.algorithms.recoding.patterns import first_patterns, match_order, mean_matches
from opgen.codegen.lowering.context import Context
from opgen.codegen.selection.workload import Workload
from opgen.words import count_of

_LARGEST_DEGREE = 64  # a column of bits is one word
_LARGEST_TABLE = 400
_LARGEST_TABLE_UNASKED = 23
_WORKLOAD = Workload("cyclic-window", {"double": 1, "mixed-add": 1.5})


def _unmet(curve: Curve) -> str | None:
    field = curve.field
    if field.p <= 3 or not 1 < field.m <= _LARGEST_DEGREE:
        return f"a field GF(p^m) with p > 3 and m from 2 to {_LARGEST_DEGREE}"
    if any(int(x) >= field.p for x in curve.parameters.values()):
        return "coefficients in GF(p)"
    return None if frobenius_ring(curve) else "an order that does not divide that of E(GF(p))"


def _method(context: Context, table_size: int) -> Method:
    ring = frobenius_ring(context.curve)
    assert ring
    G, patterns = context.points(_WORKLOAD), first_patterns(ring.m, table_size)

    def load() -> object:
        # Clearing a pattern's top bit leaves an earlier pattern.
        tops = [pattern.bit_length() - 1 for pattern in patterns]
        recipes = [
            (patterns.index(u ^ 1 << top or 1), top) for u, top in zip(patterns, tops, strict=True)
        ]
        module = load_method(
            context,
            "cyclic_",
            Path(__file__).with_suffix(".low"),
            G=G,
            T=context.points("affine"),
            R=ring.arithmetic(scalar_integers(context), extra_bits=16),
            recipes=recipes,
            matches=match_order(patterns, ring.m),
        )
        return module.product_vartime

    additions = table_size + ring.p.bit_length() * mean_matches(patterns, ring.m)
    price = additions * context.price("mixed-add", G) + normalising_price(context, G, len(patterns))
    summary = (
        f"a cyclic window in base phi with L = {table_size} ({count_of(len(patterns), 'point')})"
    )
    return Method(summary, price, len(patterns), G, load)


def _build(context: Context, options: Options) -> Built:
    possible = range(len(first_patterns(context.curve.field.m, _LARGEST_TABLE)))
    sizes = settings("--table-size", options.table_size, possible, _LARGEST_TABLE_UNASKED)
    return cheapest((_method(context, size) for size in sizes), options).built(context)


ALGORITHMS = [
    Algorithm(
        name="cyclic-window",
        summary="Base-phi expansion, with a table of patterns that the Frobenius map rotates",
        source="Kobayashi, Hoshino and Aoki",
        constant_time=False,
        build=_build,
        unmet=_unmet,
        options=("table_size", "max_points"),
    )
]

"""Negre and Robert, "New Parallel Approaches for Scalar Multiplication", Tables 1, 3 and 4."""

import math
from collections.abc import Iterator

from benchmarks.papers.tables import Table, mean_counts, products, timed
from opgen.bench.measure import Measurement
from opgen.codegen.algorithms.recoding.windows import Window
from opgen.ir.cost import cost_of
from opgen.library import library

_MONTGOMERY = ("ladder", "montgomery-halving", "parallel-montgomery")
_TABLE_1 = {"b233": (157307, 707385, 149117), "b409": (734256, 4212043, 659460)}

_METHODS = (
    ("wnaf", Window(2, 4)),
    ("triple-and-add", Window(3, 2)),
    ("triple-and-add", Window(3, 3)),
)
_TABLE_3 = {
    "jacobian": {
        127: (2033, 1400, 1390),
        147: (2318, 1607, 1573),
        187: (2907, 2023, 1938),
        251: (3836, 2689, 2523),
    },
    "ml": {
        127: (2124, 1249, 1289),
        147: (2422, 1433, 1455),
        187: (3036, 1801, 1786),
        251: (4006, 2390, 2316),
    },
    "scaled": {
        127: (1139, 1172, 1195),
        147: (1288, 1344, 1347),
        187: (1595, 1688, 1649),
        251: (2080, 2238, 2134),
    },
}
_CURVES = {"jacobian": "t{}-minus", "scaled": "t{}-plus"}

# Cycles: double-and-add; triple-and-add, third-and-add and both at once, each at widths 2 and 3;
# and third-and-add beside double-and-add.
_TABLE_4 = {
    "t127-plus": (615346, 699185, 697243, 2774417, 2781878, 628639, 645469, 586731),
    "t251-plus": (3478306, 4128228, 3876161, 12315146, 12325814, 3735006, 3573207, 3282243),
    "t127-minus": (1323311, 845028, 846891, 3052728, 2750622, 747425, 744853),
    "t251-minus": (8938046, 5528848, 5068188, 11727985, 11010147, 4712970, 4383200),
}
_RATIOS = ("Paper", "opgen, one thread", "Two threads at best", "With the worker")


def _ratios(printed: float | None, row: Measurement, base: Measurement) -> list[str]:
    times = (row.seconds, row.two_thread_seconds, row.worker_seconds)
    ratios = (printed, *(time and time / base.seconds for time in times))
    return [f"{ratio:.2f}" if ratio else "" for ratio in ratios]


def table_1() -> Table:
    rows = []
    for curve in ("b233", "b409", "b571"):
        cycles = _TABLE_1.get(curve, ())
        times = timed(curve, [*_MONTGOMERY[: max(len(cycles), 1)], "parallel-regular"])
        printed = {name: x / cycles[0] for name, x in zip(_MONTGOMERY, cycles, strict=False)}
        for name in (x for x in (*_MONTGOMERY, "parallel-regular") if x in times):
            rows.append([curve, name, *_ratios(printed.get(name), times[name], times["ladder"])])
    return Table(
        "Negre and Robert, Table 1: time, where the ladder's is 1",
        ("Curve", "Algorithm", *_RATIOS),
        rows,
        "A step of the halving ladder needs an inversion. Ours is constant-time and costs 90 "
        "products or more, while VPCLMULQDQ runs the ordinary ladder's products in lanes. So "
        "`parallel-montgomery` takes only a few bits off the first thread, and hardly pays. "
        "`parallel-regular` halves P itself and adds each half or its negative to one projective "
        "sum, with no inversion; P must then be public. The split comes from the default weights, "
        "which are the same for every binary field; `--cost` or `--split` moves it.",
    )


def halve_and_add() -> Table:
    rows = []
    for curve in ("b233", "b409"):
        times = timed(curve, ["wnaf", "halve-and-add"])
        rows.append([curve, f"{times['halve-and-add'].seconds / times['wnaf'].seconds:.2f}"])
    return Table(
        "Negre and Robert, Algorithm 3: time, where that of double-and-add is 1",
        ("Curve", "halve-and-add"),
        rows,
        "The paper calls a halving competitive with a doubling, and does not time it. Set `CC` for "
        "another compiler.",
    )


def _modelled(coordinates: str, m: int, window: Window) -> float:
    def price(name: str) -> int:
        cost = cost_of(library().formula(f"ternary/{coordinates}/{name}"))
        return cost["M"] + cost["S"]

    digits = m * math.log(3, window.base)
    step = price("double" if window.base == 2 else "triple")
    table = step + (len(window.multiples) - 1) * price("add")
    return table + digits * (step + window.density * price("mixed-add"))


def _count_rows(coordinates: str, m: int) -> Iterator[list[object]]:
    for (name, window), printed in zip(_METHODS, _TABLE_3[coordinates][m], strict=True):
        counted = ""
        if coordinates in _CURVES and m in (127, 251):
            curve = _CURVES[coordinates].format(m)
            counts = mean_counts(curve, name, "S=1,C=0,A=0,D=0", window=window.width)
            counted = f"{products(counts):.0f} + {counts['I']:.0f}I"
        modelled = round(_modelled(coordinates, m, window))
        yield [coordinates, m, name, window.width, printed, modelled, counted]


def table_3() -> Table:
    return Table(
        "Negre and Robert, Table 3: products and squares",
        ("Coordinates", "m", "Algorithm", "w", "Paper", "From our formulas", "Counted in our code"),
        [row for name, sizes in _TABLE_3.items() for m in sizes for row in _count_rows(name, m)],
        "The middle column takes the library's formulas, the expected number of digits, and no "
        "products by constants. It lies below the paper's, most of all for Jacobian and ML "
        "coordinates, whose formulas here are cheaper than those of its Table 2. The counts are "
        "means over 100 scalars, where the library has a curve and the cost model picks those "
        "coordinates. They include the products by constants, which are full products on these "
        "curves, and the conversions to affine coordinates.",
    )


def _ternary_times(curve: str) -> list[tuple[str, Measurement]]:
    names = ("triple-and-add", "third-and-add", "parallel-third")
    by_width = {width: timed(curve, names, window=width, partner="triple") for width in (2, 3)}
    doubling = timed(curve, ["parallel-third"], partner="double")["parallel-third"]
    return [
        ("wnaf, w = 4", timed(curve, ["wnaf"], window=4)["wnaf"]),
        *((f"{name}, w = {w}", by_width[w][name]) for name in names for w in by_width),
        ("parallel-third, with doubling", doubling),
    ]


def table_4() -> Table:
    rows = []
    for curve, cycles in _TABLE_4.items():
        times = _ternary_times(curve)
        for (name, row), printed in zip(times, cycles, strict=False):
            rows.append([curve, name, *_ratios(printed / cycles[0], row, times[0][1])])
    return Table(
        "Negre and Robert, Table 4: time, where that of double-and-add is 1",
        ("Curve", "Algorithm", *_RATIOS),
        rows,
        "The paper's thirding inverts. The library's does not, so third-and-add is much nearer "
        "the other methods, and a second thread takes a larger share of the scalar. Where the "
        "best time on two threads is below 1, the parallel version can pay, given an idle core. "
        "On a busy computer the worker's column falls back to that of one thread.",
    )

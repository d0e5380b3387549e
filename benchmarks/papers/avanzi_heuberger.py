"""Avanzi and Heuberger's Tables 1 and 2: the entries that their own cost formulas give."""

import re

from benchmarks.papers.tables import Table, mean_counts, products, timed

_CUBE = {97: 0.15, 163: 0.10, 193: 0.09, 239: 0.07, 509: 0.045}
_INVERSE = {97: 15, 163: 17, 193: 20, 239: 30, 509: 40}

Entries = dict[str, dict[int, tuple[float, int | None]]]  # by algorithm and m: cost and width


def _row(*entries: tuple[float, int | None] | None) -> dict[int, tuple[float, int | None]]:
    return {m: entry for m, entry in zip(_CUBE, entries, strict=True) if entry}


def _fixed(*costs: float) -> dict[int, tuple[float, int | None]]:
    return _row(*((cost, None) for cost in costs))


_TABLE_1: Entries = {
    "tau-smart": _fixed(535.6, 854.4, 1001.9, 1211.8, 2509.0),
    "tau-naf": _fixed(339.2, 533.5, 624.1, 748.7, 1537.0),
    "tau-low-memory": _row((392.4, 3), (547.5, 3), (621.3, 3), (705.3, 3), (1325.0, 3)),
    "tau-sqrt-memory": _row(None, (493.3, 4), (553.5, 4), (616.9, 4), (1115.0, 4)),
}
_TABLE_2: Entries = {
    "tau-smart": _fixed(449.2, 757.2, 897.2, 1111.8, 2371.8),
    "tau-naf": _fixed(264.6, 449.4, 533.4, 662.2, 1418.2),
    "tau-low-memory": _row((207.1, 3), (339.0, 3), None, None, None),
    "tau-sqrt-memory": _row((183.9, 4), (286.6, 4), (333.2, 4), (375.2, 5), (701.2, 6)),
}
_HEADER = ("Algorithm", "m", "w", "Paper", "opgen", "Ratio", "Inversions")


def _rows(entries: Entries, has_free_cubes: bool) -> list[list[object]]:
    rows: list[list[object]] = []
    for algorithm, sizes in entries.items():
        for m, (printed, width) in sizes.items():
            cube = 0 if has_free_cubes else _CUBE[m]
            cost = f"S=1,C={cube},I={_INVERSE[m]},A=0,D=0"
            counts = mean_counts(f"ss{m}", algorithm, cost, window=width)
            ours = products(counts, cube)
            figures = [printed, f"{ours:.1f}", f"{ours / printed:.2f}", round(counts["I"])]
            rows.append([algorithm, m, width or "", *figures])
    return rows


def table_1() -> Table:
    return Table(
        "Avanzi and Heuberger, Table 1: products, with cubings at the paper's price",
        _HEADER,
        _rows(_TABLE_1, has_free_cubes=False),
        "Means over 100 scalars, counted in the generated code. The paper leaves out the "
        "conversions to affine coordinates: we count their products and list their inversions "
        "apart. It also takes 2m/(2w + 1) digits, where an expansion must narrow its last digits "
        "in order to end. Against that, our inner sums apply no Frobenius map before their first "
        "digit, and 1 + mu*tau serves at odd widths too. The paper's other entries do not follow "
        "from its formulas, and the library has no curves for m = 773 and 1223.",
    )


def table_2() -> Table:
    return Table(
        "Avanzi and Heuberger, Table 2: products, with cubings free",
        _HEADER,
        _rows(_TABLE_2, has_free_cubes=True),
        "The same counts, for a normal basis. Only Algorithm 3 is clearly dearer here: it pays "
        "for making its table affine, and its wide digits are narrowed most.",
    )


# From Table 1, the cost and the registers of each method at its best. Its number is the paper's.
_AGAINST_BASELINE = {
    ("Blake, Murty and Xu", "tau-window", False): {97: (296.1, 9), 509: (1035.4, 27)},
    ("1", "tau-low-memory", False): {97: (392.4, 3), 509: (1325.0, 3)},
    ("2", "tau-low-memory", True): {97: (331.7, 5), 509: (1300.5, 5)},
    ("3", "tau-sqrt-memory", False): {97: (278.1, 4), 509: (1032.5, 10)},
    ("4", "tau-sqrt-memory", True): {97: (278.1, 6), 509: (1024.1, 12)},
}


def against_baseline() -> Table:
    rows = []
    for m in (97, 509):
        times = []
        for (name, algorithm, converts), printed in _AGAINST_BASELINE.items():
            options = {"basis_conversion": converts, "only": ("mul_bytes_vartime",)}
            row = timed(f"ss{m}", [algorithm], **options)[algorithm]
            times.append(row.seconds)
            counts = row.operations
            settings = re.findall(r"width (\d+).*\((\d+) point", row.method)
            cost = products(counts, _CUBE[m]) + _INVERSE[m] * counts["I"]
            figures = [f"{cost:.0f}", f"{counts['A']:.0f}", row.stack_bytes]
            time = f"{row.seconds / times[0]:.2f}"
            rows.append([m, name, *printed[m], *settings[0], *figures, time])
    ours = ("w", "Points", "Cost", "Sums", "Stack", "Time")
    return Table(
        "Avanzi and Heuberger against their baseline, at the default settings",
        ("m", "Algorithm", "Paper: cost", "Paper: registers", *ours),
        rows,
        "Costs are in products, with cubings and inversions at the paper's price. Ours count all "
        "of `mul_bytes`, with the test of the subgroup, so compare them with each other. The "
        "paper's registers are the points of the table and of the Horner schemes; our points are "
        "the table's, and the stack, in bytes, has everything. The baseline is `tau-window`, which "
        "already stores a third of what Blake, Murty and Xu do. Algorithms 2 and 4 change basis "
        "by adding rows of a constant table, which shows under sums.",
    )

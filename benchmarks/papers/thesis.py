"""Chuengsatiansup's thesis, Tables 4.4 and 4.8 and its example 1739."""

from collections.abc import Mapping

from benchmarks.papers.tables import Table, counting

_RUNS = ((1, 1), (2, 4), (5, 3), (8, 8))  # triplings w and doublings w'
_WITHOUT_TRADES, _WITH_TRADES = "S=1,D=1,A=0.05", "S=0.8,D=1,A=0"


def counted(curve: str, cost: str, scalars: list[int]) -> list[tuple[int, int]]:
    """The M and S that each scalar takes beyond those of the scalar 1."""

    def beyond(counts: Mapping[str, float]) -> tuple[int, int]:
        return round(counts["M"] - base["M"]), round(counts["S"] - base["S"])

    count = counting(curve, "double-base", cost, split=40)
    base = count([1])
    return [beyond(count([k])) for k in scalars]


def _cost(counts: tuple[int, int]) -> str:
    return "{}M + {}S".format(*counts)


def table_4_4() -> Table:
    scalars = [*(3**w << v for w, v in _RUNS), 1739]
    printed = [
        *(
            [(9 * w + 4 * v, 6 * w + 4 * v + 1), (7 * w + 3 * v - 1, 8 * w + 5 * v + 2)]
            for w, v in _RUNS
        ),
        [(67, 50)],
    ]
    ours = [counted("brainpoolp256r1", cost, scalars) for cost in (_WITHOUT_TRADES, _WITH_TRADES)]
    names = [*(f"3^{w} * 2^{v}" for w, v in _RUNS), "1739"]
    rows = [
        [name, _cost(paper[0]), _cost(plain), "".join(map(_cost, paper[1:])), _cost(traded)]
        for name, paper, plain, traded in zip(names, printed, *ours, strict=True)
    ]
    return Table(
        "The thesis, Table 4.4 and the example 1739: prime curves with any a",
        ("Scalar", "Results I", "opgen, S = M", "Results II", "opgen, S = 0.8M"),
        rows,
        "Counted in the generated `double-base` for brainpoolP256r1, less what the scalar 1 "
        "takes. A product by a counts as M. Where a square is cheaper than a product, the "
        "clean-up passes trade one for the other, as Results II do by hand.",
    )


def table_4_8() -> Table:
    runs = [(0, 1), (1, 0), (4, 0), *_RUNS]
    ours = counted("b233", "S=0.2,D=1,A=0.05", [3**w << v for w, v in runs])
    rows = [
        [f"3^{w} * 2^{v}", _cost((15 * w + 5 * v, 6 * w + 5 * v + (v == 0))), _cost(counts)]
        for (w, v), counts in zip(runs, ours, strict=True)
    ]
    return Table(
        "The thesis, Table 4.8: binary curves",
        ("Scalar", "Paper", "opgen"),
        rows,
        "Counted likewise for B-233. Its a is 1, which saves a product in each tripling.",
    )

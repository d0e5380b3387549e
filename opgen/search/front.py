"""The Pareto front: the formulas that no other matches in every count."""

from collections.abc import Callable, Iterable

from opgen.ir.cost import cost_of
from opgen.ir.elementary import elementary
from opgen.ir.formula import Formula
from opgen.passes.ordering import count_registers


def registers_of(formula: Formula) -> int:
    return count_registers(elementary(formula.program, formula.characteristic))


def products_of(formula: Formula) -> tuple[int, ...]:
    """What the second phase seldom changes. A square is never dearer than a product."""
    cost = cost_of(formula)
    return cost["I"], cost["R"] + cost["H"], cost["M"], cost["M"] + cost["S"], cost["C"], cost["D"]


def measures_of(formula: Formula) -> tuple[int, ...]:
    """The dear operations, then additions with small multiples and negations, then registers."""
    cost = cost_of(formula)
    return *products_of(formula), cost["A"] + cost["K"] + cost["N"], registers_of(formula)


def pareto_front(
    formulas: Iterable[Formula], measure: Callable[[Formula], tuple[int, ...]] = measures_of
) -> list[Formula]:
    """In the order given. Of formulas that tie, the first stays."""
    first: dict[tuple[int, ...], Formula] = {}
    for formula in formulas:
        first.setdefault(measure(formula), formula)
    return [
        formula
        for counts, formula in first.items()
        if not any(other != counts and all(map(int.__le__, other, counts)) for other in first)
    ]

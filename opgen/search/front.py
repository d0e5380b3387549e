"""The Pareto front: the formulas that no other matches in every count."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from opgen.ir.cost import Cost, cost_of
from opgen.ir.elementary import elementary
from opgen.ir.formula import Formula
from opgen.passes.ordering import count_registers

_Item = TypeVar("_Item")


def registers_of(formula: Formula) -> int:
    return count_registers(elementary(formula.program, formula.characteristic))


def products_of(formula: Formula) -> tuple[int, ...]:
    """What the second phase seldom changes. A square is never dearer than a product."""
    return _products(cost_of(formula))


def counts_of(cost: Cost) -> tuple[int, ...]:
    """The dear operations, then additions with small multiples and negations."""
    return *_products(cost), cost["A"] + cost["K"] + cost["N"]


def _products(cost: Cost) -> tuple[int, ...]:
    return cost["I"], cost["R"] + cost["H"], cost["M"], cost["M"] + cost["S"], cost["C"], cost["D"]


def measures_of(formula: Formula) -> tuple[int, ...]:
    return *counts_of(cost_of(formula)), registers_of(formula)


def pareto_front(
    formulas: Iterable[_Item], measure: Callable[[_Item], tuple[int, ...]]
) -> list[_Item]:
    """In the order given. Of formulas that tie, the first stays."""
    first: dict[tuple[int, ...], _Item] = {}
    for formula in formulas:
        first.setdefault(measure(formula), formula)
    return [
        formula
        for counts, formula in first.items()
        if not any(other != counts and all(map(int.__le__, other, counts)) for other in first)
    ]

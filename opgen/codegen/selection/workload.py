"""Chooses coordinates by the operations that an algorithm will do in them."""

from collections.abc import Mapping

from opgen.codegen.selection.book import FormulaBook, Job, NoFormula, is_projective
from opgen.codegen.selection.derived import differences
from opgen.ir.model import Coordinates

# How often each operation runs for a bit of the scalar. Its keys are roles, or those of `job`.
Workload = Mapping[str, float]

WINDOWED: Workload = {"double": 1, "add": 0.12, "mixed-add": 0.1}

_EVERY_SYSTEM_HAS = ("add", "mixed-add", "double", "negate", "from-affine", "to-affine")
_BINARY_ROLES = ("add", "subtract")


def job(book: FormulaBook, operation: str, space: Coordinates) -> Job:
    affine = book.affine
    named = {
        "mixed-add": Job("add", (space, affine), space),
        "from-affine": Job("convert", (affine,), space),
        "to-affine": Job("convert", (space,), affine),
    }
    arity = 2 if operation in _BINARY_ROLES or "Q" in operation else 1
    return named.get(operation, Job(operation, (space,) * arity, space))


def _is_usable(book: FormulaBook, space: Coordinates) -> bool:
    """Points can be compared, and a failed formula shows in a denominator or a flag."""
    shows_failure = is_projective(space) or book.curve.group.neutral is None
    return shows_failure and differences(space) is not None


def best_coordinates(book: FormulaBook, workload: Workload) -> Coordinates:
    """The cheapest in which the workload and all the point functions have formulas."""

    def search() -> str:
        prices = {}
        for name, space in book.systems.items():
            estimates = {op: book.estimate(job(book, op, space)) for op in workload}
            if None not in estimates.values() and _is_usable(book, space):
                prices[name] = sum(workload[op] * (estimates[op] or 0) for op in workload)
        cause = f"no coordinates on {book.curve.name} have formulas for {', '.join(workload)}"
        failure = NoFormula(cause, "give those formulas as an INPUT file")
        for name in sorted(prices, key=prices.__getitem__):
            try:
                for operation in (*workload, *_EVERY_SYSTEM_HAS):
                    book.get(job(book, operation, book.systems[name]))
            except NoFormula as error:
                failure = error
            else:
                return name
        raise failure

    counts = ", ".join(f"{count:.3g} {operation}" for operation, count in workload.items())
    return book.coordinates(book.decide(f"coordinates for {counts}", search))

"""Chooses coordinates by the operations that an algorithm will do in them."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import fsum

from opgen.codegen.selection.coordinates import is_projective
from opgen.codegen.selection.derived import differences
from opgen.codegen.selection.jobs import NoFormula, Operation
from opgen.codegen.selection.pins import coordinates_key
from opgen.codegen.selection.selector import Selector
from opgen.ir.model import Coordinates
from opgen.ir.scaling import scaling_weights


@dataclass(frozen=True)
class Workload:
    """How often each operation runs for a bit of the scalar. A lock knows it by its name alone."""

    name: str
    counts: Mapping[Operation, float]


# That of the public type `Point`.
WINDOWED = Workload("windows", {"double": 1, "add": 0.12, "mixed-add": 0.1})

EVERY_SYSTEM_HAS = ("add", "mixed-add", "double", "negate", "from-affine", "to-affine")


def best_coordinates(selector: Selector, workload: Workload) -> Coordinates:
    """The cheapest in which the workload and all the point functions have formulas."""
    # The members of the public type are those of the curve's own model.
    usable = {
        name: space
        for name, space in selector.systems.items()
        if workload is not WINDOWED or space.model == selector.curve.model
    }

    def failure_in(name: str) -> NoFormula | None:
        try:
            for operation in (*workload.counts, *EVERY_SYSTEM_HAS):
                selector.get(selector.job(operation, usable[name]))
        except NoFormula as error:
            return error
        return None

    def still_holds(name: str) -> bool:
        return name in usable and _holds_all_points(selector, usable[name]) and not failure_in(name)

    def search() -> str:
        prices = {name: _estimate(selector, workload, space) for name, space in usable.items()}
        operations = ", ".join(map(str, workload.counts))
        cause = f"no coordinates on {selector.curve.name} have formulas for {operations}"
        last_failure = NoFormula(cause, "give those formulas as an INPUT file")
        priced = {name: price for name, price in prices.items() if price is not None}
        for name in sorted(priced, key=priced.__getitem__):
            if (failure := failure_in(name)) is None:
                return name
            last_failure = failure
        raise last_failure

    return usable[selector.pins.decide(coordinates_key(workload.name), search, still_holds)]


def _estimate(selector: Selector, workload: Workload, space: Coordinates) -> float | None:
    terms = []
    for operation, count in workload.counts.items():
        price = selector.estimate(selector.job(operation, space))
        if price is None:
            return None
        terms.append(count * price)
    return round(fsum(terms), 9) if _holds_all_points(selector, space) else None


def _holds_all_points(selector: Selector, space: Coordinates) -> bool:
    """Whether points can be compared, and the neutral element has a form or a flag.

    That an affine neutral element has a form is shown with the conversion to affine coordinates.
    """
    if differences(space) is None:
        return False
    if selector.curve.group.neutral is not None:
        return is_projective(space)
    return not is_projective(space) or any(scaling_weights(space))

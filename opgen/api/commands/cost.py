"""`opgen cost`."""

from collections.abc import Iterable, Iterator

from opgen.errors import InputError
from opgen.ir.cost import Cost as Cost
from opgen.ir.cost import CostModel, cost_as_written, cost_of
from opgen.ir.formula import Formula
from opgen.library.inputs import read_inputs
from opgen.progress import Progress


def cost(formula: Formula, *, as_written: bool = False) -> Cost:
    return cost_as_written(formula) if as_written else cost_of(formula)


def cost_inputs(
    inputs: Iterable[str], weights: str, as_written: bool, progress: Progress
) -> Iterator[tuple[str, dict[str, object]]]:
    """Each formula's label, and its entry in the JSON. One bad input does not stop the others."""
    CostModel.parse(weights, constants=None)
    constants: dict[str, None] = {}
    for found in read_inputs(inputs):
        progress(f"counting {found.label}")
        entry: dict[str, object] = {"name": found.name, "path": found.path}
        if isinstance(found.content, InputError):
            entry["error"] = str(found.content)
        else:
            counts = cost(found.content, as_written=as_written)
            constants |= dict.fromkeys(found.content.constants.names)
            model = CostModel.parse(weights, found.content.characteristic, constants=None)
            price = model.price(counts)
            entry |= {"cost": str(counts), "counts": counts.as_dict(), "price": price}
        yield found.label, entry
    CostModel.parse(weights, constants=constants)  # a name that no formula has is a typo

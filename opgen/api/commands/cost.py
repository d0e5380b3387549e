"""`opgen cost`."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from opgen.errors import InputError, OpgenError
from opgen.ir.cost import Cost as Cost
from opgen.ir.cost import CostModel, cost_as_written, cost_of
from opgen.ir.formula import Formula
from opgen.ir.model import Kind
from opgen.library.inputs import read_inputs
from opgen.progress import Progress


def cost(formula: Formula, *, as_written: bool = False) -> Cost:
    return cost_as_written(formula) if as_written else cost_of(formula)


def cost_inputs(
    inputs: Iterable[str],
    weights: str,
    as_written: bool,
    progress: Progress,
    lanes: int | None = None,
) -> Iterator[tuple[str, dict[str, object]]]:
    """Each formula's label, and its entry in the JSON. One bad input does not stop the others."""
    CostModel.parse(weights, constants=None)
    if as_written and lanes:
        raise InputError("`--as-written` counts no rounds", "leave it out, or `--lanes`")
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
            model = replace(model, lanes=lanes or 1)
            entry |= _priced(counts, model)
            if lower := {} if as_written else _counts_below(found.content):
                entry["over"] = {field: _priced(each, model) for field, each in lower.items()}
        yield found.label, entry
    CostModel.parse(weights, constants=constants)  # a name that no formula has is a typo


def _priced(counts: Cost, model: CostModel) -> dict[str, object]:
    entry = {"cost": str(counts), "counts": counts.as_dict(), "price": model.price(counts)}
    return entry | ({"rounds": len(model.timing(counts).rounds)} if model.lanes > 1 else {})


def _counts_below(formula: Formula) -> dict[str, Cost]:
    """In the lower fields of a nested tower, as far down as proved formulas lead."""
    counts: dict[str, Cost] = {}
    if formula.space.kind is Kind.TOWER and formula.tower.base:
        from opgen.api.commands.towers import descents  # only this needs the prover

        with suppress(OpgenError):
            for field, lower in descents(formula):
                counts[field] = cost_of(lower)
    return counts

"""`opgen cost`."""

from typing import Annotated

import typer

from opgen.cli.options import Inputs, Json, Weights
from opgen.cli.output import printable, progress, say, say_json, say_table


def command(
    inputs: Inputs,
    as_written: Annotated[
        bool, typer.Option("--as-written", help="Count the text as the EFD does.")
    ] = False,
    weights: Weights = "",
    as_json: Json = False,
) -> None:
    """Count the operations of formulas, and compare them.

    Example: opgen cost shortw/jacobian --cost S=0.8,D=0,A=0
    """
    from opgen.errors import InputError
    from opgen.ir.cost import CostModel, cost_as_written, cost_of
    from opgen.library.inputs import read_inputs

    CostModel.parse(weights)
    results: list[dict[str, object]] = []
    rows = []
    with progress("counting"):
        for found in read_inputs(inputs):
            result: dict[str, object] = {"name": found.name, "path": found.path}
            if isinstance(formula := found.content, InputError):
                say(printable(str(formula)), error=True)
                results.append(result | {"error": str(formula)})
                continue
            cost = cost_as_written(formula) if as_written else cost_of(formula)
            price = CostModel.parse(weights, formula.characteristic).price(cost)
            results.append(result | {"cost": str(cost), "counts": cost.as_dict(), "price": price})
            rows.append((found.label, str(cost), f"{price:g}M"))
    if as_json:
        say_json({"results": results})
    elif rows:
        say_table(("formula", "operations", "price"), rows)
    raise typer.Exit(2 if len(rows) < len(results) else 0)

"""`opgen cost`."""

from typing import Annotated, cast

import typer

from opgen.api.options import Lanes, Weights
from opgen.cli.options import Inputs, Json
from opgen.cli.output import printable, progress, say, say_json, say_table


def _operations(entry: dict[str, object]) -> str:
    return f"{entry['cost']}" + (f"; rounds: {entry['rounds']}" if "rounds" in entry else "")


def command(
    inputs: Inputs,
    as_written: Annotated[
        bool, typer.Option("--as-written", help="Count the text as the EFD does.")
    ] = False,
    cost: Weights = "",
    lanes: Lanes = None,
    as_json: Json = False,
) -> None:
    """Count the operations of formulas, and compare them.

    Example: opgen cost shortw/jacobian --cost S=0.8,D=0,A=0
    """
    from opgen.api.commands.cost import cost_inputs

    results, rows = [], []
    with progress("counting") as update:
        for label, entry in cost_inputs(inputs, cost, as_written, update, lanes):
            results.append(entry)
            if "error" in entry:
                say(printable(str(entry["error"])), error=True)
                continue
            lower = cast("dict[str, dict[str, object]]", entry.get("over", {}))
            levels = {label: entry} | {f"{label} over {field}": x for field, x in lower.items()}
            rows += [(name, _operations(x), f"{x['price']:g}M") for name, x in levels.items()]
    if as_json:
        say_json({"results": results})
    elif rows:
        say_table(("formula", "operations", "price"), rows)
    raise typer.Exit(2 if any("error" in entry for entry in results) else 0)

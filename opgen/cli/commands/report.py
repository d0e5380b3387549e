"""`opgen report`."""

from pathlib import Path
from typing import Annotated

import typer

from opgen import api
from opgen.api.options import Weights
from opgen.cli.options import Inputs
from opgen.cli.output import deliver, exit_status, printable, progress, say


def command(
    inputs: Inputs,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE.html", help="The page to write.")
    ],
    cost: Weights = "",
    moves: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="The search behind each Pareto front; 0 for none."),
    ] = None,
) -> None:
    """Write one page about formulas and plans, which works offline.

    The folder of a campaign gives its atlas.

    Example: opgen report shortw/jacobian/double a-minus-3 -o report.html
    """
    with progress("reading") as show:
        page = api.report(inputs, cost, moves, show)
    for error in page.errors:
        say(printable(str(error)), error=True)
    deliver(page.html, output)
    say(printable(f"Wrote {output}."), error=True)
    raise typer.Exit(exit_status(page.verdicts))

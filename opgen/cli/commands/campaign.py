"""`opgen campaign`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from opgen import api
from opgen.api.options import CampaignOptions
from opgen.cli.options import INPUT_HELP, Json
from opgen.cli.output import exit_status, printable, progress, say, say_json, say_table


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the campaign is kept.")],
    options: CampaignOptions,
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="[INPUT...]", help=INPUT_HELP)
    ] = None,
    as_json: Json = False,
) -> None:
    """Search from many inputs, seeds and cost models, and keep every proved find.

    Later rounds start from the best so far. Without INPUT it resumes, and repeats no finished job.
    The fronts are written to DIR/best, and `opgen report DIR` makes an atlas.

    Example: opgen campaign hunt binary/lopez-dahab --cost efd --cost large-constants
    """
    with progress("reading") as update:
        run = api.campaign(folder, inputs or (), progress=update, **options)
    for error in run.errors:
        say(printable(str(error)), error=True)
    for x in run.failures:
        jobs = f"{x.jobs} jobs" if x.jobs > 1 else "a job"
        say(printable(f"{x.input}: error: {jobs} failed: {x.cause}"), error=True)
    if as_json:
        say_json(
            {
                "jobs": {"done": run.done, "total": run.total},
                "results": list(map(asdict, run.results)),
                "failures": list(map(asdict, run.failures)),
                "errors": list(map(str, run.errors)),
            }
        )
    else:
        rows = [
            (x.name, x.cost_model, _price(x.start_price), _price(x.price), x.cost)
            for x in run.results
        ]
        if rows:
            say_table(("name", "prices", "start", "best", "cost"), rows)
        written = f" The fronts are in {folder / 'best'}." if rows else ""
        say(printable(f"{run.done} of {run.total} jobs done.{written}"))
    raise typer.Exit(exit_status(["error"] * len(run.errors) + ["refuted"] * len(run.failures)))


def _price(price: float | None) -> str:
    return "-" if price is None else f"{price:g}"

"""`opgen atomic`."""

from enum import StrEnum
from typing import Annotated

import typer
from typer import Argument, Option

from opgen.api import completion
from opgen.api.options import AtomicOptions
from opgen.cli.options import Json, OutputFile
from opgen.cli.output import deliver, printable, progress, say, say_json


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    LATEX = "latex"
    OP = "op"


def command(
    name: Annotated[
        str,
        Argument(
            metavar="PLAN", autocompletion=completion.plans, help="A library plan, or an .op file."
        ),
    ],
    options: AtomicOptions,
    output_format: Annotated[
        Format,
        Option(
            "--format",
            metavar="text|json|latex|op",
            help="`op` gives tables to keep, check and generate from.",
        ),
    ] = Format.TEXT,
    output: OutputFile = None,
    as_json: Json = False,
) -> None:
    """Pack point operations into atomic blocks, or check the tables that a file holds.

    Example: opgen atomic a-minus-3 --pattern SANAMA
    """
    from opgen.api.commands.atomic import pack_or_check

    output_format = Format.JSON if as_json else output_format
    with progress("preparing the formulas") as update:
        tables = pack_or_check(name, options, update)
    if not tables.faults:
        deliver(printable(tables.format(output_format)), output)
        return
    if output_format is Format.JSON:
        say_json({"plan": tables.plan.name, "faults": [x.as_json() for x in tables.faults]})
    else:
        say(printable("\n".join(map(str, tables.faults))))
    raise typer.Exit(3 if all(fault.kind == "undecided" for fault in tables.faults) else 1)

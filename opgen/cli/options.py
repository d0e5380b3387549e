"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from opgen.api import completion

INPUT_HELP = "An .op file (or FILE.op:NAME), a library name, an EFD formula file, or a folder."

Input = Annotated[str, typer.Argument(metavar="INPUT", help=INPUT_HELP)]
Inputs = Annotated[list[str], typer.Argument(metavar="INPUT...", help=INPUT_HELP)]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
OutputFile = Annotated[
    Path | None,
    typer.Option("-o", "--output", metavar="FILE", help="Write here, not to standard output."),
]
Format = Annotated[
    str,
    typer.Option(
        "--format",
        metavar="op|efd|op3|latex|sage|calls",
        autocompletion=completion.formats,
        help="What to write.",
    ),
]

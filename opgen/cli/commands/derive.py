"""`opgen derive`."""

from typing import Annotated

import typer

from opgen.api.options import OptimizeOptions
from opgen.cli.options import Format, Input, Json, OutputFile
from opgen.cli.output import deliver_search, progress


def command(
    source: Input,
    options: OptimizeOptions,
    coordinates: Annotated[
        bool, typer.Option("--coordinates", help="INPUT is a plan: find its best coordinates.")
    ] = False,
    format_name: Format = "op",
    output: OutputFile = None,
    as_json: Json = False,
) -> None:
    """Find a cheap formula from its claim alone, and prove it. Ctrl-C gives the best so far.

    INPUT is a formula with no statements, or an operation's folder in an EFD tree. The statements
    of any other formula are ignored.

    Example: opgen derive twisted-edwards/extended/add --cost efd
    """
    from opgen.api.commands.derive import coordinates_for, derive_input

    with progress("searching") as update:
        search = coordinates_for if coordinates else derive_input
        log = search(source, options, format_name, update)
    deliver_search(log, output, as_json)

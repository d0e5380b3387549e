"""`opgen import`."""

from pathlib import Path
from typing import Annotated

import typer

from opgen import api
from opgen.api.options import ImportOptions
from opgen.cli.options import OutputFile
from opgen.cli.output import deliver


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="C or Rust source.")],
    options: ImportOptions,
    output: OutputFile = None,
) -> None:
    """Read a C or Rust function as a program, without running it.

    Example: opgen import ec.c --function xDBL --op 'fp2mul(a, b, out) = a*b' -o xdbl.op
    """
    deliver(api.import_function(file, **options), output)

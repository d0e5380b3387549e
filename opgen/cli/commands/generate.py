"""`opgen generate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from opgen.cli import generation as flags
from opgen.cli.options import Json
from opgen.cli.output import progress, say, say_json, say_table
from opgen.errors import InputError

if TYPE_CHECKING:
    from opgen.codegen.order import Order


@flags.takes_order
def command(
    order: "Order",
    folder: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="The folder to write to.")
    ],
    as_json: Json = False,
) -> None:
    """Write C or Rust for a curve, from proved formulas.

    Example: opgen generate --curve b233 --lang c -o out
    """
    from opgen.codegen.generate import generate
    from opgen.files import write_files

    if not order.curve:
        raise InputError("no curve is given", "add `--curve C`; see `opgen list curves`")
    with progress("generating"):
        request = order.request()
        output = generate(request)
    write_files({folder / name: text for name, text in output.files.items()})
    files = [str(folder / name) for name in output.files]
    columns = ("function", "formula", "before", "after")
    rows = [
        (used.function, used.formula.full_name, str(used.cost_before), str(used.cost))
        for used in output.formulas
    ]
    security = request.curve.security
    if as_json:
        formulas = [dict(zip(columns, row, strict=True)) for row in rows]
        say_json({"files": files, "formulas": formulas, "security": security.status})
        return
    say_table(columns, rows)
    say(f"\nEach formula is proved. {security.reason}")
    say(flags.wrote(folder, output.files))

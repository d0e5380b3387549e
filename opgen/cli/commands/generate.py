"""`opgen generate`."""

from math import ceil
from pathlib import Path
from typing import Annotated

import typer

from opgen.api.options import CodeOptions, GenerateOptions
from opgen.cli.options import Json
from opgen.cli.output import printable, progress, say, say_json, say_table


def command(
    options: CodeOptions[str, str],
    folder: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="The folder to write to.")
    ],
    as_json: Json = False,
) -> None:
    """Write C, Rust or Verilog for a curve or a field, from proved formulas.

    Example: opgen generate --curve b233 --lang c -o out
    """
    from opgen.api.commands.generate import generate_into

    with progress("reading") as update:
        request, output = generate_into(folder, GenerateOptions(**options.values()), update)
    files = [str(folder / name) for name in output.files]
    columns = ("function", "formula", "before", "after")
    rows = [
        (used.function, used.formula.full_name, str(used.cost_before), str(used.cost))
        for used in output.formulas
    ]
    if request.curve.notice:
        say(printable(f"note: {request.curve.notice}"), error=True)
    for finding in output.evidence.undecided:
        lines = [f"`{finding.name}` is only tested on the {finding.cpu_path} path"]
        say(printable(f"warning: {'; '.join(lines + finding.explanation())}"), error=True)
    security = getattr(request.curve, "security", None)  # a field alone has none
    if as_json:
        formulas = [dict(zip(columns, row, strict=True)) for row in rows]
        say_json({"files": files, "formulas": formulas, "security": security and security.status})
        return
    if rows:
        say_table(columns, rows)
        say("")
    tested = f" but {', '.join(output.evidence.tested)}" if output.evidence.tested else ""
    proved = "Each formula is proved, and each" if rows else "Proved: each"
    below = "stage of the microcode" if output.manifest.hardware else f"field kernel{tested}"
    say(f"{proved} {below}. {security.reason if security else ''}".rstrip())
    sizes = (f"{folder / name} ({ceil(len(x) / 1000)} KB)" for name, x in output.files.items())
    say(printable(f"Wrote {' and '.join(sizes)}."))

"""`opgen vendor`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from opgen.cli import generation as flags
from opgen.cli.options import Json
from opgen.cli.output import printable, progress, say, say_json, say_table
from opgen.errors import InputError

if TYPE_CHECKING:
    from opgen.codegen.order import Order

_DONE = {"missing": "wrote", "outdated": "removed", "abandoned": "removed"}


@flags.takes_order
def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder of the host project.")],
    order: "Order",
    module: Annotated[bool, typer.Option("--module", help="A Rust module, not a crate.")] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit 1 if a file is not current.")
    ] = False,
    update: Annotated[bool, typer.Option("--update", help="Choose the formulas anew.")] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Overwrite hand edits and other files in the way.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Keep generated code in another project, with its build files and tests.

    With --curve it adds or replaces one output. Without, it follows DIR/opgen.toml.

    Example: opgen vendor third_party/ecc --curve p256 --lang c
    """
    from dataclasses import asdict, astuple, replace

    from opgen.vendor import vendor

    order = replace(order, module=module)
    if not order.curve and order.has_options:
        remedy = "add `--curve`, or edit opgen.toml and give only the folder"
        raise InputError("these options describe an output, but name no curve", remedy)
    with progress("reading") as show:
        outcome = vendor(
            folder,
            order if order.curve else None,
            check=check,
            update=update,
            force=force,
            progress=show,
        )
    if as_json:
        files = [{"path": str(folder / name), "state": x} for name, x in outcome.files.items()]
        say_json({"files": files, "formulas": list(map(asdict, outcome.formulas))})
    else:
        if outcome.formulas:
            say_table(("output", "job", "before", "after"), list(map(astuple, outcome.formulas)))
        elif update:
            say("No formula changed.")
        for name, state in outcome.files.items():
            say(printable(f"{state if check else _DONE.get(state, 'updated'):9} {folder / name}"))
        if not outcome.files:
            say(printable(f"{folder} is current."))
    raise typer.Exit(1 if check and outcome.files else 0)

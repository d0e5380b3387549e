"""`opgen vendor`."""

from dataclasses import asdict, astuple
from pathlib import Path
from typing import Annotated

import typer

from opgen import api
from opgen.api.options import GenerateOptions, VendorOptions
from opgen.cli.options import Json
from opgen.cli.output import printable, progress, say, say_json, say_table

_DONE = {"missing": "wrote", "outdated": "removed", "abandoned": "removed"}


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder of the host project.")],
    output: GenerateOptions,
    options: VendorOptions,
    as_json: Json = False,
) -> None:
    """Keep generated code in another project, with its build files and tests.

    With --curve or --field it adds or replaces one output. Without, it follows DIR/opgen.toml.

    Example: opgen vendor third_party/ecc --curve p256 --lang c
    """
    given = output if output.curve or output.field else None
    if not given and output != GenerateOptions():
        remedy = "add `--curve` or `--field`, or edit opgen.toml and give only the folder"
        raise api.InputError("these options describe an output, but name no curve", remedy)
    with progress("reading") as show:
        outcome = api.vendor(folder, given, progress=show, **options)
    for notice in outcome.notices:
        say(printable(f"note: {notice}"), error=True)
    check, update = options["check"], options["update"]
    if as_json:
        files = [{"path": str(folder / name), "state": x} for name, x in outcome.files.items()]
        formulas = list(map(asdict, outcome.formulas))
        say_json({"files": files, "formulas": formulas, "other_version": outcome.other_version})
    else:
        if outcome.formulas:
            say_table(("output", "job", "before", "after"), list(map(astuple, outcome.formulas)))
        elif update:
            say("No formula changed.")
        for name, state in outcome.files.items():
            line = f"{state if check else _DONE.get(state, 'updated'):9} {folder / name}"
            if outcome.other_version and state in ("stale", "outdated") and name != "opgen.toml":
                line += f" (made by another version of opgen, {outcome.other_version})"
            say(printable(line))
        if not outcome.files:
            say(printable(f"{folder} is current."))
    raise typer.Exit(1 if check and outcome.files else 0)

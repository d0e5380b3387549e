"""`opgen check`."""

from dataclasses import asdict
from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from opgen.api.options import CheckOptions
from opgen.cli.options import Json
from opgen.cli.output import printable, progress, say, say_json


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder with generated code.")],
    options: CheckOptions,
    as_json: Json = False,
) -> None:
    """Compile generated code on each path, and test it against the reference arithmetic.

    Example: opgen check out --constant-time
    """
    from opgen.api.commands.check import check_outputs

    results = []
    with progress("checking") as update:
        for generated, result in check_outputs(folder, options, update):
            results.append((generated, result))
            if as_json:
                continue
            summary, _, more = result.detail.partition("\n")
            heading = f"{generated.source}, {result.path} path, {result.toolchain}"
            lines = [f"{heading}: {result.check} {result.status} ({summary})"]
            lines += [indent(more, "    ")] if more else []
            for name, seconds in result.seconds.items():
                symbol = generated.manifest.functions[name].symbol
                lines.append(f"    {symbol} takes {seconds * 1e6:.1f} µs")
            say(printable("\n".join(lines)))
    if as_json:
        say_json({"results": [{"source": str(g.source), **asdict(r)} for g, r in results]})
    if any(result.status == "failed" for _, result in results):
        raise typer.Exit(1)
    if any(result.status == "not checked" for _, result in results):
        raise typer.Exit(3)

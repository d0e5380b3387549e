"""`opgen list`."""

from typing import Annotated

import typer

from opgen import api
from opgen.api import completion
from opgen.cli.options import Json
from opgen.cli.output import say, say_json, say_table

_ONLY_IN_JSON = ("source", "security")


def command(
    kind: Annotated[
        str, typer.Argument(metavar="[formulas|curves|algorithms|models|plans]")
    ] = "formulas",
    curve: Annotated[
        str | None,
        typer.Option(
            metavar="C", autocompletion=completion.curves, help="Only what applies to this curve."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Browse the library.

    Example: opgen list algorithms --curve b233
    """
    items = api.list_items(kind, curve)
    if as_json:
        say_json({"items": items})
        return
    if not items:
        say(f"none of the library's {kind} applies to {curve}")
        return
    columns = [key for key in items[0] if key not in _ONLY_IN_JSON]
    rows = [[_cell(item[key]) for key in columns] for item in items]
    say_table([key.replace("_", " ") for key in columns], rows)
    notes = {f"{item['status']}: {item['security']}" for item in items if "security" in item}
    if notes:
        say("\n" + "\n".join(sorted(notes)))


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(value) if isinstance(value, list) else str(value)

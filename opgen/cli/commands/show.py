"""`opgen show`."""

from typing import Annotated

import typer

from opgen.api import completion
from opgen.cli.options import Json
from opgen.cli.output import deliver, say_json


def command(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME", autocompletion=completion.formulas, help="A name from `opgen list`."
        ),
    ],
    as_json: Json = False,
) -> None:
    """Print a formula, model, plan or curve as a file to start from.

    Example: opgen show shortw/jacobian/double > my.op
    """
    from opgen.api.commands.show import show_items

    items, text = show_items(name)
    if as_json:
        say_json({"items": items, "text": text})
    else:
        deliver(text, None)

"""`opgen convert`."""

from typing import Annotated

import typer

from opgen import api
from opgen.cli.options import Format, Input, OutputFile
from opgen.cli.output import deliver


def command(
    source: Input,
    format_name: Format = "op",
    output: OutputFile = None,
    over: Annotated[
        str, typer.Option(metavar="FIELD", help="Write a nested tower's formula in a lower field.")
    ] = "",
) -> None:
    """Write a formula in another format. Only the result of --over is proved.

    Example: opgen convert shortw/jacobian/double --format latex
    """
    formulas = api.load_formulas([source])
    formulas = [api.descend(formula, over) for formula in formulas] if over else formulas
    deliver(api.convert(formulas, format_name), output)

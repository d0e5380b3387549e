"""`opgen convert`."""

from opgen import api
from opgen.cli.options import Format, Input, OutputFile
from opgen.cli.output import deliver


def command(
    source: Input,
    format_name: Format = "op",
    output: OutputFile = None,
) -> None:
    """Write a formula in another format. This proves nothing.

    Example: opgen convert shortw/jacobian/double --format latex
    """
    deliver(api.convert(api.load_formulas([source]), format_name), output)

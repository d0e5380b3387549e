"""`opgen convert`."""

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
    from opgen.library.formats import convert
    from opgen.library.inputs import load_formulas

    deliver(convert(load_formulas([source]), format_name), output)

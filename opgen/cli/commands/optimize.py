"""`opgen optimize`."""

from opgen.api.options import OptimizeOptions
from opgen.cli.options import Format, Input, Json, OutputFile
from opgen.cli.output import deliver_search, progress


def command(
    source: Input,
    options: OptimizeOptions,
    format_name: Format = "op",
    output: OutputFile = None,
    as_json: Json = False,
) -> None:
    """Search for a cheaper formula, and prove it. Ctrl-C gives the best so far.

    Example: opgen optimize edwards/projective/add-textbook --cost small-constants
    """
    from opgen.api.commands.optimize import optimize_input

    with progress("searching") as update:
        log = optimize_input(source, options, format_name, update)
    deliver_search(log, output, as_json)

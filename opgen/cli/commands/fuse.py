"""`opgen fuse`."""

from opgen.api.options import SearchOptions
from opgen.cli.options import Format, Inputs, Json, OutputFile
from opgen.cli.output import deliver_search, progress


def command(
    inputs: Inputs,
    options: SearchOptions,
    format_name: Format = "op",
    output: OutputFile = None,
    as_json: Json = False,
) -> None:
    """Join operations that run one after another, and search for what they share.

    Given one operation, find the values that it should carry from one run to the next.

    Example: opgen fuse shortw/jacobian/double shortw/jacobian/triple
    """
    from opgen.api.commands.fuse import fuse_inputs

    with progress("searching") as update:
        log = fuse_inputs(inputs, options, format_name, update)
    deliver_search(log, output, as_json)

"""`opgen fuse`."""

from typing import TYPE_CHECKING

from opgen.cli import searching
from opgen.cli.options import Format, Inputs, Json, OutputFile
from opgen.cli.output import progress

if TYPE_CHECKING:
    from opgen.search.flags import Flags


@searching.takes_flags
def command(
    inputs: Inputs,
    flags: "Flags",
    format_name: Format = "op",
    output: OutputFile = None,
    as_json: Json = False,
) -> None:
    """Join operations that run one after another, and search for what they share.

    Given one operation, find the values that it should carry from one run to the next.

    Example: opgen fuse shortw/jacobian/double shortw/jacobian/triple
    """
    from opgen.cli.findings import Findings
    from opgen.codegen.prices import cost_model
    from opgen.library.inputs import load_formulas
    from opgen.search.carrying import carry
    from opgen.search.fusion import compose, fuse

    formulas, options = load_formulas(inputs), flags.options()
    model = cost_model(flags.cost, formulas[0], options.curve)
    findings = Findings(flags.command("fuse", *inputs), format_name)
    # One operation may come back with two conversions.
    findings.check_format([compose(formulas)] if formulas[1:] else formulas * 3)
    with progress("searching") as report:
        if formulas[1:]:
            findings.add_orders(fuse(formulas, model, options, report))
        else:
            findings.add_carried(carry(formulas[0], model, options, report))
    findings.deliver(output, as_json)

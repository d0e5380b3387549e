"""`opgen optimize`."""

from typing import TYPE_CHECKING, Annotated

import typer

from opgen.cli import searching
from opgen.cli.options import Format, Input, Json, OutputFile
from opgen.cli.output import progress

if TYPE_CHECKING:
    from opgen.search.flags import Flags


@searching.takes_flags
def command(
    source: Input,
    flags: "Flags",
    front: Annotated[
        bool, typer.Option("--front", help="Write every formula of the Pareto front.")
    ] = False,
    format_name: Format = "op",
    output: OutputFile = None,
    as_json: Json = False,
) -> None:
    """Search for a cheaper formula, and prove it. Ctrl-C gives the best so far.

    Example: opgen optimize edwards/projective/add-textbook --cost small-constants
    """
    from opgen.cli.findings import Findings
    from opgen.codegen.prices import cost_model
    from opgen.library.inputs import load_formulas
    from opgen.search.optimize import optimize

    formulas = load_formulas([source])
    options = flags.options(whole_front=front).shared_among(len(formulas))
    findings = Findings(flags.command("optimize", source, *["--front"] * front), format_name)
    findings.check_format(formulas * (1 + front))
    with progress("searching") as report:
        for formula in formulas:
            if findings.was_interrupted:
                findings.formulas.append(formula)
                continue
            model = cost_model(flags.cost, formula, options.curve)
            findings.add(optimize(formula, model, options, report), whole_front=front)
    findings.deliver(output, as_json)

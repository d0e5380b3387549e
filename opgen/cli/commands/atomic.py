"""`opgen atomic`."""

from enum import StrEnum
from typing import Annotated

import typer
from typer import Argument, Option

from opgen.cli import completion
from opgen.cli.options import Json, OutputFile, Weights
from opgen.cli.output import deliver, printable, progress, say, say_json
from opgen.ir.plan import Plan, Subtraction
from opgen.search.atomic.limits import Limits


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    LATEX = "latex"
    OP = "op"


def command(
    name: Annotated[
        str,
        Argument(
            metavar="PLAN", autocompletion=completion.plans, help="A library plan, or an .op file."
        ),
    ],
    weights: Weights = "",
    subtraction: Annotated[
        Subtraction | None,
        Option(
            metavar="neg|merged|split", help="Negate then add; share the A slot; or use a B slot."
        ),
    ] = None,
    patterns: Annotated[
        int, Option(metavar="N", help="The most patterns in a cycle, up to 4.")
    ] = Limits.patterns,
    pattern: Annotated[
        str | None, Option(metavar="SLOTS", help="A fixed pattern (SANAMA) or cycle (SAMA,SAMAM).")
    ] = None,
    blocks: Annotated[
        str | None, Option(metavar="N:N", help="The number of blocks of each operation.")
    ] = None,
    registers: Annotated[int | None, Option(metavar="N", help="The most registers.")] = None,
    ahead: Annotated[
        int, Option(metavar="N", help="The most operations to compute ahead, up to 4.")
    ] = Limits.ahead,
    variants: Annotated[
        int, Option(metavar="N", help="Add N variants of each formula by search, up to 8.")
    ] = 0,
    effort: Annotated[
        int, Option(metavar="N", help="The solver's budget, in millions of its steps.")
    ] = Limits.effort,
    output_format: Annotated[
        Format,
        Option(
            "--format",
            metavar="text|json|latex|op",
            help="`op` gives tables to keep, check and generate from.",
        ),
    ] = Format.TEXT,
    output: OutputFile = None,
    as_json: Json = False,
) -> None:
    """Pack point operations into atomic blocks, or check the tables that a file holds.

    Example: opgen atomic a-minus-3 --pattern SANAMA
    """
    from opgen.library.plans import load_plan
    from opgen.report.atomic_formats import format_blocks
    from opgen.search.atomic.flags import Flags

    flags = Flags(
        cost=weights,
        subtraction=subtraction,
        patterns=patterns,
        pattern=pattern,
        blocks=blocks,
        registers=registers,
        ahead=ahead,
        variants=variants,
        effort=effort,
    )
    output_format = Format.JSON if as_json else output_format
    plan, packed = load_plan(name), None
    if plan.tables:
        plan = flags.applied_to(plan)
        _check(plan, registers, output_format)
    else:
        with progress("preparing the formulas") as update:
            packed = flags.pack(plan, update)
        plan = packed.plan
    deliver(printable(format_blocks(plan, packed, output_format)), output)


def _check(plan: Plan, registers: int | None, output_format: Format) -> None:
    from opgen.verify.tables import find_faults

    with progress("checking the tables"):
        faults = find_faults(plan, registers)
    if not faults:
        return
    if output_format is Format.JSON:
        say_json({"plan": plan.name, "faults": [fault.as_json() for fault in faults]})
    else:
        say(printable("\n".join(map(str, faults))))
    raise typer.Exit(3 if all(fault.kind == "undecided" for fault in faults) else 1)

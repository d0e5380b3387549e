"""`opgen verify`."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from opgen import api
from opgen.api import completion
from opgen.cli.kernel_findings import report_findings
from opgen.cli.options import INPUT_HELP, Json
from opgen.cli.output import coloured, exit_status, printable, progress, say, say_json

if TYPE_CHECKING:
    from opgen.api.commands.verify import Verified

_MOST_EXPLAINED = 8


def command(
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="[INPUT]...", help=INPUT_HELP)
    ] = None,
    curve: Annotated[
        str,
        typer.Option(
            metavar="C", autocompletion=completion.curves, help="Prove its kernels and loops."
        ),
    ] = "",
    field: Annotated[
        str, typer.Option(metavar="F", help="Prove the kernels of a prime, or of a file's field.")
    ] = "",
    as_json: Json = False,
    limit: Annotated[
        float, typer.Option(min=0, metavar="N", help="Work for one proof, in millions of terms.")
    ] = 30,
) -> None:
    """Prove formulas, kernels and loops, or refute them with a counterexample.

    Example: opgen verify my.op shortw/jacobian/double
    """
    from opgen.api.commands.verify import verify_inputs

    if not (inputs or curve or field):
        raise api.InputError(
            "there is nothing to prove", "give an INPUT, `--curve C` or `--field F`"
        )
    if curve and field:
        raise api.InputError("a curve has its own field", "give `--curve` or `--field`, not both")
    entries, tally = [], Counter[str]()
    held: list[Verified] = []
    with progress("reading") as update:
        for result in verify_inputs(inputs or (), limit, update):
            tally[result.word] += 1
            if result.word == "error":
                say(printable(str(result.entry["reason"])), error=True)
            if as_json:
                entries.append(result.entry)
                continue
            held.append(result)
            if tally.total() > _MOST_EXPLAINED:
                _report(held, explain_proofs=False)
        _report(held, explain_proofs=True)
        findings = []
        if field or curve:  # the code generator takes a second to load
            from opgen.api.commands.verify_kernels import verify_curve, verify_field

            findings += verify_field(field, progress=update) if field else []
            findings += verify_curve(curve, inputs or (), progress=update) if curve else []
    tally.update(finding.verdict for finding in findings)
    if as_json:
        say_json({"results": entries + [finding.as_json() for finding in findings]})
    elif tally.total() > 1:
        report_findings(findings)
        say(", ".join(f"{count} {word}" for word, count in tally.items()))
    raise typer.Exit(exit_status(tally))


def _report(held: list["Verified"], explain_proofs: bool) -> None:
    """In a long run, a proved formula gets one line, and its warnings."""
    for result in held:
        say(f"{coloured(result.word.ljust(9))} {printable(result.label)}")
        for line in result.lines if explain_proofs or result.word != "proved" else result.warnings:
            say(f"    {line}")
    held.clear()

"""`opgen verify`."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from opgen.cli.options import Inputs, Json
from opgen.cli.output import coloured, exit_status, printable, progress, say, say_json

if TYPE_CHECKING:
    from opgen.api.commands.verify import Verified

_MOST_EXPLAINED = 8


def command(
    inputs: Inputs,
    as_json: Json = False,
    limit: Annotated[
        float, typer.Option(min=0, metavar="N", help="Work for one proof, in millions of terms.")
    ] = 30,
) -> None:
    """Prove formulas, or refute them with a counterexample.

    Example: opgen verify my.op shortw/jacobian/double
    """
    from opgen.api.commands.verify import verify_inputs

    entries, tally = [], Counter[str]()
    held: list[Verified] = []
    with progress("reading") as update:
        for result in verify_inputs(inputs, limit, update):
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
    if as_json:
        say_json({"results": entries})
    elif tally.total() > 1:
        say(", ".join(f"{count} {word}" for word, count in tally.items()))
    raise typer.Exit(exit_status(tally))


def _report(held: list["Verified"], explain_proofs: bool) -> None:
    """In a long run, a proved formula gets one line, and its warnings."""
    for result in held:
        say(f"{coloured(result.word.ljust(9))} {printable(result.label)}")
        for line in result.lines if explain_proofs or result.word != "proved" else result.warnings:
            say(f"    {line}")
    held.clear()

"""`opgen verify`."""

from collections import Counter
from typing import Annotated

import typer

from opgen.cli.options import Inputs, Json
from opgen.cli.output import coloured, exit_status, printable, progress, say, say_json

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
    from opgen.errors import InputError
    from opgen.library.inputs import read_inputs
    from opgen.verify import verify
    from opgen.verify.explanation import as_json as verdict_as_json
    from opgen.verify.explanation import explain

    results, tally = [], Counter[str]()
    held: list[tuple[str, str, list[str]]] = []
    with progress("reading") as update:
        for found in read_inputs(inputs):
            update(f"{tally.total()} done, proving {found.label}")
            try:
                verdict = verify(found.formula(), int(min(limit, 1e12) * 1e6))
                result, lines = verdict_as_json(verdict), list(explain(verdict))
            except InputError as error:
                say(printable(str(error)), error=True)
                result, lines = {"verdict": "error", "reason": str(error)}, []
            tally[str(result["verdict"])] += 1
            if as_json:
                results.append({"name": found.name, "path": found.path, **result})
                continue
            held.append((str(result["verdict"]), found.label, lines))
            if tally.total() > _MOST_EXPLAINED:
                _report(held, explain_proofs=False)
    _report(held, explain_proofs=True)
    if as_json:
        say_json({"results": results})
    elif tally.total() > 1:
        say(", ".join(f"{count} {word}" for word, count in tally.items()))
    raise typer.Exit(exit_status(tally))


def _report(held: list[tuple[str, str, list[str]]], explain_proofs: bool) -> None:
    """In a long run, a proved formula gets one line."""
    for word, label, lines in held:
        say(f"{coloured(word.ljust(9))} {printable(label)}")
        for line in lines if explain_proofs or word != "proved" else ():
            say(f"    {line}")
    held.clear()

"""`opgen verify`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from opgen.errors import InputError
from opgen.library.inputs import read_inputs
from opgen.progress import Progress
from opgen.verify import Verdict as Verdict
from opgen.verify import verify as verify
from opgen.verify.explanation import as_json, explain


@dataclass(frozen=True)
class Verified:
    """`word` is proved, refuted, undecided or error. `lines` explain it; `entry` is its JSON."""

    label: str
    word: str
    lines: list[str]
    entry: dict[str, object]
    warnings: list[str]


def verify_inputs(inputs: Iterable[str], limit: float, progress: Progress) -> Iterator[Verified]:
    """`limit` is in millions of terms. One bad input does not stop the others."""
    for done, found in enumerate(read_inputs(inputs)):
        progress(f"{done} done, proving {found.label}")
        try:
            verdict = verify(found.formula(), int(min(limit, 1e12) * 1e6))
            entry, lines = as_json(verdict), list(explain(verdict))
        except InputError as error:
            entry, lines = {"verdict": "error", "reason": str(error)}, []
        entry = {"name": found.name, "path": found.path, **entry}
        yield Verified(
            found.label,
            str(entry["verdict"]),
            lines,
            entry,
            [x for x in lines if x.startswith("warning")],
        )

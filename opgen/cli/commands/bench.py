"""`opgen bench`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from opgen.cli import completion
from opgen.cli import generation as flags
from opgen.cli.options import Json, Weights
from opgen.cli.output import printable, progress, say, say_json, say_table
from opgen.errors import InputError

if TYPE_CHECKING:
    from opgen.bench.measure import Benchmark
    from opgen.codegen.manifest import Manifest
    from opgen.codegen.request import Request

_CALIBRATION_CURVE = "p256"
_LONGEST_SECONDS = 600


def command(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A folder with generated code.")
    ] = None,
    curve: Annotated[
        str,
        typer.Option(
            "--curve",
            metavar="C",
            autocompletion=completion.curves,
            help="Compare the algorithms for this curve.",
        ),
    ] = "",
    algorithms: flags.Algorithms = None,
    language: Annotated[
        str,
        typer.Option(
            "--lang",
            metavar="c|rust",
            autocompletion=completion.languages,
            help="The language for `--curve`.",
        ),
    ] = "",
    weights: Weights = "",
    calibrates: Annotated[
        bool, typer.Option("--calibrate", help="Print this computer's weights for `--cost`.")
    ] = False,
    seconds: Annotated[
        float, typer.Option("--seconds", metavar="T", help="How long to time each function.")
    ] = 0.2,
    as_json: Json = False,
) -> None:
    """Time generated code, count its field operations and measure its stack.

    Example: opgen bench --curve k233
    """
    from opgen.bench.measure import bench, compare
    from opgen.check.outputs import find_outputs
    from opgen.codegen.request import read_request

    if not 0.001 <= seconds <= _LONGEST_SECONDS:
        raise InputError(f"cannot time for {seconds} seconds", f"give 0.001 to {_LONGEST_SECONDS}")
    if folder and (curve or algorithms or language or weights):
        remedy = "give a folder alone, or `--curve` with the other options"
        raise InputError("a folder's code is measured as it is", remedy)
    if calibrates and (algorithms or weights):
        raise InputError("`--calibrate` measures a field", "leave out `--algorithm` and `--cost`")
    if not (folder or curve or calibrates):
        raise InputError("there is nothing to measure", "give a folder, or `--curve C`")
    if folder:
        outputs = find_outputs(folder)
        if calibrates:
            _calibrate([code.manifest for code in outputs], seconds, as_json)
        else:
            _report((bench(code, seconds) for code in outputs), as_json)
        return
    settings = {"language": language or "c", "algorithms": tuple(algorithms or ()), "cost": weights}
    requests = [read_request((), curve or _CALIBRATION_CURVE, None, **settings)]
    if calibrates:
        _calibrate(requests, seconds, as_json)
    else:
        _report((compare(request, seconds) for request in requests), as_json)


def _report(pending: Iterable["Benchmark"], as_json: bool) -> None:
    with progress("building and measuring"):
        benchmarks = list(pending)
    if as_json:
        say_json({"results": [row for each in benchmarks for row in _records(each)]})
        return
    for benchmark in benchmarks:
        _show(benchmark)


def _calibrate(subjects: Sequence["Manifest | Request"], seconds: float, as_json: bool) -> None:
    from opgen.bench.calibration import calibrate, format_weights

    with progress("measuring"):
        measured = [(x.curve, calibrate(x.curve, x.language, seconds)) for x in subjects]
    if as_json:
        rows = [{"curve": c.name, "weights": w, "cost": format_weights(w)} for c, w in measured]
        say_json({"results": rows})
        return
    for curve, weights in measured:
        say(printable(f"Weights in the field of {curve.name}, where M is 1:"), error=True)
        say(format_weights(weights))


def _records(benchmark: "Benchmark") -> list[dict[str, object]]:
    setting = asdict(benchmark)
    return [result | setting for result in setting.pop("results")]


def _show(benchmark: "Benchmark") -> None:
    say(printable(f"{benchmark.curve}, {benchmark.path} path, {benchmark.toolchain}\n"))
    rows = [
        (row.name, _time(row.seconds), f"{row.stack_bytes} B", _operations(row.operations))
        for row in benchmark.results
    ]
    say_table(("name", "time", "stack", "field operations"), rows)
    say()
    for row in (row for row in benchmark.results if row.method):
        notes = [row.method]
        if row.two_thread_seconds:
            notes.append(f"{_time(row.two_thread_seconds)} on two threads at best")
        if row.worker_seconds:
            notes.append(f"{_time(row.worker_seconds)} with the worker")
        say(printable(f"{row.name}: {'; '.join(notes)}"))


def _time(seconds: float) -> str:
    return f"{seconds * 1e9:.1f} ns" if seconds < 1e-6 else f"{seconds * 1e6:.1f} µs"


def _operations(counts: Mapping[str, float]) -> str:
    terms = (f"{round(n, 1 if n < 10 else None):g}{kind}" for kind, n in counts.items())
    return " + ".join(terms) or "none"

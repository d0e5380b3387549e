"""`opgen bench`."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from opgen import api
from opgen.api.options import BenchOptions, ComparisonOptions, GenerateOptions
from opgen.cli.options import Json
from opgen.cli.output import printable, progress, say, say_json, say_table

if TYPE_CHECKING:
    from opgen.api.commands.bench import Footprint, Synthesis


def command(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A folder with generated code.")
    ] = None,
    *,
    comparison: ComparisonOptions,
    calibrates: Annotated[
        bool, typer.Option("--calibrate", help="Print this computer's weights for `--cost`.")
    ] = False,
    emulator: Annotated[
        str,
        typer.Option(metavar="CMD", help="Give code size, stack and instructions under QEMU."),
    ] = "",
    options: BenchOptions,
    as_json: Json = False,
) -> None:
    """Time generated code, count its field operations and measure its stack; synthesise Verilog.

    Example: opgen bench --curve k233
    """
    if folder and any(comparison.values()):
        remedy = "give a folder alone, or `--curve` with the other options"
        raise api.InputError("a folder's code is measured as it is", remedy)
    if calibrates and (comparison["algorithms"] or comparison["cost"]):
        remedy = "leave out `--algorithm` and `--cost`"
        raise api.InputError("`--calibrate` measures a field", remedy)
    if emulator.strip():
        if calibrates or not folder:
            remedy = "give a folder, and leave out `--curve` and `--calibrate`"
            raise api.InputError("`--emulator` measures generated code", remedy)
        _emulate(folder, emulator, as_json)
        return
    if not (folder or comparison["curve"] or calibrates):
        raise api.InputError("there is nothing to measure", "give a folder, or `--curve C`")
    comparison["lang"] = comparison["lang"] or "c"
    if calibrates:
        _calibrate(folder or GenerateOptions(**comparison), options, as_json)
        return
    with progress("building and measuring") as update:
        if folder:
            benchmarks = api.bench(folder, progress=update, **options)
        else:
            benchmarks = [api.compare(GenerateOptions(**comparison), progress=update, **options)]
    if as_json:
        say_json({"results": [row for each in benchmarks for row in _records(each)]})
        return
    for benchmark in benchmarks:
        if isinstance(benchmark, api.Benchmark):
            _show(benchmark)
        else:
            _show_synthesis(benchmark)


def _calibrate(subject: Path | GenerateOptions, options: BenchOptions, as_json: bool) -> None:
    from opgen.api.commands.bench import calibrations

    with progress("measuring"):
        rows = list(calibrations(subject, options))
    if as_json:
        say_json({"results": rows})
        return
    for row in rows:
        say(printable(f"Weights in the field of {row['curve']}, where M is 1:"), error=True)
        say(str(row["cost"]))


def _emulate(folder: Path, emulator: str, as_json: bool) -> None:
    from opgen.api.commands.bench import footprints

    with progress("building and counting") as update:
        found = list(footprints(folder, emulator, update))
    if as_json:
        say_json({"results": [row for each in found for row in _records(each)]})
        return
    for each in found:
        say(printable(f"{each.curve}, {each.path} path, {each.toolchain}\n"))
        rows = [
            (row.name, f"{row.code_bytes:,} B", f"{row.stack_bytes:,} B", f"{row.instructions:,}")
            for row in each.results
        ]
        say_table(("name", "code", "stack", "instructions"), rows)
        say(f"All the functions together have {each.total_code_bytes:,} B of code.\n")
    say("Code includes constants and all that is called. Instructions are not cycles.")


def _records(benchmark: "api.Benchmark | Footprint | Synthesis") -> list[dict[str, object]]:
    setting = asdict(benchmark)
    return [result | setting for result in setting.pop("results")]


def _show(benchmark: "api.Benchmark") -> None:
    say(printable(f"{benchmark.curve}, {benchmark.path} path, {benchmark.toolchain}\n"))
    rows = [
        (row.name, _time(row.seconds), f"{row.stack_bytes} B", _operations(row.operations))
        for row in benchmark.results
    ]
    say_table(("name", "time", "stack", "field operations"), rows)
    if not benchmark.counts_are_exact:
        say("This opgen would generate other code. Any operations are counted in that code.")
    say()
    for row in (row for row in benchmark.results if row.method):
        notes = [row.method]
        if row.two_thread_seconds:
            notes.append(f"{_time(row.two_thread_seconds)} on two threads at best")
        if row.worker_seconds:
            notes.append(f"{_time(row.worker_seconds)} with the worker")
        say(printable(f"{row.name}: {'; '.join(notes)}"))


def _show_synthesis(found: "Synthesis") -> None:
    machine = f"K = {found.multipliers}, D = {found.digit}"
    say(printable(f"{found.curve}, {machine}, {found.toolchain}\n"))
    figures = (found.luts, found.flip_flops, found.ram_bits, found.rom_bits, found.depth)
    columns = ("LUT4s", "flip-flops", "RAM bits", "ROM bits", "depth")
    say_table(columns, [tuple(f"{n:,}" for n in figures)])
    say()
    rows = []
    for row in found.results:
        note = f"Miller's loop takes {row.loop_cycles:,}" if row.loop_cycles else ""
        if row.block_cycles:
            note = f"on a random scalar; {' and '.join(map(str, row.block_cycles))} a block"
        rows.append((row.name, f"{row.cycles:,}", note))
    say_table(("name", "cycles", ""), rows)


def _time(seconds: float) -> str:
    return f"{seconds * 1e9:.1f} ns" if seconds < 1e-6 else f"{seconds * 1e6:.1f} µs"


def _operations(counts: Mapping[str, float]) -> str:
    terms = (f"{round(n, 1 if n < 10 else None):g}{kind}" for kind, n in counts.items())
    return " + ".join(terms) or "none"

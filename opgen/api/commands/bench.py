"""`opgen bench`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Unpack

from opgen.api.options import BenchOptions, GenerateOptions
from opgen.bench import calibration, footprint, measure, synthesis
from opgen.bench.footprint import Footprint as Footprint
from opgen.bench.measure import Benchmark as Benchmark
from opgen.bench.regenerating import regenerate
from opgen.bench.synthesis import Synthesis as Synthesis
from opgen.check.outputs import Generated, find_outputs
from opgen.check.toolchains import words_of
from opgen.codegen.request import Output, read_request
from opgen.errors import InputError, OpgenError
from opgen.flags import completed
from opgen.progress import Progress, silent
from opgen.vendor.vendoring import vendored_output

_CALIBRATION_CURVE = "p256"


def bench(
    folder: str | Path, *, progress: Progress = silent, **options: Unpack[BenchOptions]
) -> list[Benchmark | Synthesis]:
    """A `Synthesis` for each output in Verilog."""
    seconds = completed(BenchOptions, options)["seconds"]
    benchmarks: list[Benchmark | Synthesis] = []
    for code in find_outputs(Path(folder)):
        progress(f"measuring {code.source}")
        if code.manifest.hardware:
            benchmarks.append(synthesis.bench(code))
        else:
            benchmarks.append(measure.bench(code, _generated_again(code), seconds))
    return benchmarks


def footprints(folder: Path, emulator: str, progress: Progress) -> Iterator[Footprint]:
    """`opgen bench --emulator`."""
    command = words_of(emulator, "--emulator")
    for code in find_outputs(folder):
        progress(f"measuring {code.source}")
        _require_software(code.manifest.language, "--emulator")
        yield from footprint.measure(code, command)


def _require_software(language: str, flag: str) -> None:
    if language == "verilog":
        remedy = "run `opgen generate --lang verilog -o DIR`, and then `opgen bench DIR` alone"
        raise InputError(f"`{flag}` measures C and Rust", remedy)


def _generated_again(code: Generated) -> Output | None:
    with suppress(OpgenError):
        key = (code.manifest.prefix, code.manifest.language)
        if output := vendored_output(code.source.parent, key):
            return output
    return regenerate(code)


def compare(
    order: GenerateOptions, *, progress: Progress = silent, **options: Unpack[BenchOptions]
) -> Benchmark:
    """`opgen bench --curve`: the given algorithms, or else all that apply, fastest first."""
    _require_software(order.lang, "--curve")
    progress(f"measuring the algorithms of {order.curve}")
    return measure.compare(read_request(order), completed(BenchOptions, options)["seconds"])


def calibrate(curve: str | Path, *, lang: str = "c", **options: Unpack[BenchOptions]) -> str:
    """This computer's weights in the curve's field, to pass as `cost`."""
    (row,) = calibrations(GenerateOptions(str(curve), lang), completed(BenchOptions, options))
    return str(row["cost"])


def calibrations(
    subject: Path | GenerateOptions, options: BenchOptions
) -> Iterator[dict[str, object]]:
    """The weights in the field of one curve, or of each output in a folder."""
    if isinstance(subject, Path):
        fields = [(x.manifest.subject, x.manifest.language) for x in find_outputs(subject)]
    else:
        request = read_request(GenerateOptions(subject.curve or _CALIBRATION_CURVE, subject.lang))
        fields = [(request.curve, request.lang)]
    for curve, language in fields:
        _require_software(language, "--calibrate")
        weights = calibration.calibrate(curve, language, options["seconds"])
        yield {"curve": curve.name, "weights": weights, "cost": calibration.format_weights(weights)}

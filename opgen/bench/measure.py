"""The benchmark of one generated output, and that of all the algorithms on a curve."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

from opgen.algebra.curve import Curve
from opgen.algebra.encoding import encode_point, encode_scalar
from opgen.bench.counting import OperationCounter
from opgen.bench.meter import Meter, Samples
from opgen.bench.regenerating import is_same_code
from opgen.bench.threads import with_workers, worker_function
from opgen.check.outputs import Generated
from opgen.check.toolchains import default_toolchain, fastest_path
from opgen.codegen.algorithms.registry import algorithms
from opgen.codegen.generate import generate
from opgen.codegen.manifest import Manifest, TypeName
from opgen.codegen.request import Output, Request
from opgen.errors import CheckError

SAMPLES = 16
SECONDS = 0.2
_PAIRINGS = ("tate_bytes", "eta_t_bytes")
_FIELD_FUNCTIONS = ("fe_mul", "fe_square", "fe_cube", "fe_inverse")


@dataclass(frozen=True)
class Measurement:
    """`two_thread_seconds` is the time with both halves at once, less that of handing one over."""

    name: str
    function: str
    seconds: float
    operations: Mapping[str, float]
    stack_bytes: int
    method: str = ""
    two_thread_seconds: float | None = None
    worker_seconds: float | None = None


@dataclass(frozen=True)
class Benchmark:
    """Counts are inexact if they are of other code: what this version makes of the same options."""

    curve: str
    language: str
    path: str
    toolchain: str
    results: list[Measurement]
    counts_are_exact: bool = True


def scalar_samples(curve: Curve, count: int = SAMPLES) -> Samples:
    rng, point = Random(0), encode_point(curve, curve.generator)
    return [(encode_scalar(curve, rng.randrange(1, curve.order)), point) for _ in range(count)]


@contextmanager
def _scratch_copy(output: Output) -> Iterator[Generated]:
    """Its files, in a folder that is then removed."""
    with tempfile.TemporaryDirectory(prefix="opgen-") as folder:
        for name, text in output.files.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        (source,) = (name for name in output.files if not name.endswith(".h"))
        yield Generated(Path(folder, source), output.manifest)


def bench(
    code: Generated, output: Output | None, seconds: float = SECONDS, everything: bool = True
) -> Benchmark:
    """The multiplications; with `everything`, also the pairings, formulas and main kernels.

    The code is timed. Operations are counted in `output`, which is that code generated again.
    """
    manifest = code.manifest
    path, toolchain = fastest_path(manifest.paths), default_toolchain(manifest.language)
    with tempfile.TemporaryDirectory(prefix="opgen-") as folder:
        timer = Meter(with_workers(code, Path(folder)), path, toolchain, Path(folder))
        meters = _Instruments(timer, OperationCounter(output) if output else None, seconds)
        results = [*meters.multiplications(), *(meters.others() if everything else ())]
        setting = (manifest.subject.name, manifest.language, timer.path, str(toolchain))
    is_exact = output is not None and is_same_code(code, output)
    return Benchmark(*setting, results, is_exact)


def applicable(curve: Curve) -> tuple[str, ...]:
    return tuple(name for name, algorithm in algorithms().items() if not algorithm.unmet(curve))


def compare(request: Request, seconds: float = SECONDS) -> Benchmark:
    """The request's algorithms, or else all that apply to its curve, fastest first."""
    request = replace(request, algorithms=request.algorithms or applicable(request.curve))
    has_worker = any("threads" in algorithm.options for algorithm in request.chosen_algorithms)
    output = generate(replace(request, threads=has_worker))
    with _scratch_copy(output) as code:
        benchmark = bench(code, output, seconds, everything=False)
    return replace(benchmark, results=sorted(benchmark.results, key=lambda row: row.seconds))


@dataclass(frozen=True)
class _Instruments:
    timer: Meter
    counter: OperationCounter | None
    seconds: float

    def multiplications(self) -> Iterator[Measurement]:
        manifest, products = self.timer.manifest, None
        samples = scalar_samples(manifest.curve) if manifest.algorithms else []
        for algorithm, function in manifest.algorithms.items():
            if function not in manifest.functions:
                continue
            results = self.timer.read(function, samples).results
            products = products or results
            if results != products:
                raise CheckError(f"`{algorithm}` disagrees with the others", "run `opgen check`")
            yield replace(
                self._measure(function, samples, self.seconds),
                name=algorithm,
                method=manifest.summaries[algorithm],
                two_thread_seconds=self._two_threads(algorithm.replace("-", "_"), samples),
                worker_seconds=self._worker(worker_function(algorithm), samples),
            )

    def others(self) -> Iterator[Measurement]:
        manifest = self.timer.manifest
        for name in (*_PAIRINGS, *manifest.formulas, *_FIELD_FUNCTIONS):
            if name in manifest.functions:
                yield self._measure(name, [typical_arguments(manifest, name)], self.seconds / 10)

    def _measure(self, function: str, samples: Samples, seconds: float) -> Measurement:
        timed = self.timer.read(function, samples, seconds)
        counts = self.counter.count(function, samples) if self.counter else {}
        symbol = self.timer.manifest.functions[function].symbol
        return Measurement(function, symbol, timed.seconds, counts, timed.stack_bytes)

    def _worker(self, function: str, samples: Samples) -> float | None:
        if function not in self.timer.manifest.functions:
            return None
        return self.timer.read(function, samples, self.seconds).seconds

    def _two_threads(self, stem: str, samples: Samples) -> float | None:
        names = self.timer.manifest.functions
        steps = [
            next((name for name in names if name.removesuffix("_vartime") == f"{stem}_{step}"), "")
            for step in ("split", "high", "low", "join")
        ]
        if not all(steps):
            return None
        split = self.timer.read(steps[0], samples, self.seconds / 10)
        jobs = [[job] for job in split.results]
        high, low = (self.timer.read(half, jobs, self.seconds / 2) for half in steps[1:3])
        parts = list(zip(high.results, low.results, strict=True))
        join = self.timer.read(steps[3], parts, self.seconds / 10)
        return split.seconds + max(high.seconds, low.seconds) + join.seconds


def typical_arguments(manifest: Manifest, name: str) -> Sequence[Any]:
    """Random field elements throughout. A formula takes as long on them as on a point."""
    if name in _PAIRINGS:
        return [encode_point(manifest.curve, manifest.curve.generator)] * 2
    rng = Random(0)

    def value(of: TypeName) -> Any:
        if of == manifest.element:
            return manifest.subject.field.random(rng)
        if not isinstance(of, str):
            return [value(of[0]) for _ in range(of[1])]
        return list(map(value, manifest.structs[of])) if of in manifest.structs else 0

    return list(map(value, manifest.functions[name].parameters))

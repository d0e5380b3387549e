"""Cost weights, measured on this computer."""

import tempfile
from pathlib import Path
from random import Random

from opgen.algebra.bare_field import BareField
from opgen.algebra.curve import Curve
from opgen.backends import print_c, print_rust
from opgen.bench.measure import SECONDS
from opgen.bench.meter import Meter
from opgen.check.outputs import Generated
from opgen.check.toolchains import default_toolchain, fastest_path
from opgen.codegen.files import constants_of
from opgen.codegen.manifest import Manifest, curve_record, describe_exports
from opgen.codegen.tower_kernels import runtime_of
from opgen.kernels.family import FieldOptions
from opgen.kernels.runtime import Kernels
from opgen.low import Unit, link, load

_PASSES = 5
_ROUNDS = {"I": 2, "R": 8, "H": 8}
_USUAL_ROUNDS = 128
_LENGTH = {"c": "\n#define loops_{} {}\n", "rust": "\npub const {}: usize = {};\n"}


def calibrate(
    curve: Curve | BareField, language: str, seconds: float = SECONDS
) -> dict[str, float]:
    """The time of each kind of operation in the curve's field, in products."""
    rng = Random(0)
    operands = [curve.field.random(rng) for _ in range(2)]
    with tempfile.TemporaryDirectory(prefix="opgen-") as folder:
        code = _write_loops(curve, language, Path(folder))
        path = fastest_path(code.manifest.paths)
        meter = Meter(code, path, default_toolchain(language), Path(folder))

        def time_of(kind: str) -> float:
            count = _ROUNDS.get(kind, _USUAL_ROUNDS)
            reading = meter.read(
                f"time_{kind.lower()}", [[*operands, count]], seconds / _PASSES / 2
            )
            return reading.seconds / count

        # The kinds take turns, so that a change in the clock's speed touches them all.
        kinds = [name[-1].upper() for name in code.manifest.functions if name.startswith("time_")]
        passes = [{kind: time_of(kind) for kind in kinds} for _ in range(_PASSES)]
    least = {kind: min(times[kind] for times in passes) for kind in kinds}
    net = {kind: max(time - least["A"] * (kind != "A"), 0) for kind, time in least.items()}
    return {kind: _rounded(time / net["M"]) for kind, time in net.items() if kind != "M"}


def _rounded(weight: float) -> float:
    return round(float(f"{weight:.3g}"), 3)


def format_weights(weights: dict[str, float]) -> str:
    """As `--cost` takes them."""
    return ",".join(f"{kind}={weight:g}" for kind, weight in weights.items())


def _kernels(F: Kernels) -> dict[str, str]:
    """By kind. The loop for A has only the additions that every loop has."""
    kernels = {"M": "mul", "I": "inverse", "S": "square", "C": "cube", "A": "", "N": "neg"}
    if F.field.p <= 3:
        kernels |= {"R": "sqrt" if F.field.p == 2 else "cbrt", "T": "trace"}
    if F.half_trace or F.third_trace:
        kernels["H"] = "half_trace" if F.half_trace else "third_trace"
    return kernels


def _loops(F: Kernels) -> Unit:
    rounds = load(Path(__file__).with_suffix(".low"), F=F, Element=F.Element).rounds
    exports = {f"time_{kind.lower()}": rounds.specialise(x) for kind, x in _kernels(F).items()}
    return link({"fe_from_bytes": F.from_bytes, **exports})


def _write_loops(curve: Curve | BareField, language: str, folder: Path) -> Generated:
    runtime = runtime_of(curve.field, FieldOptions())
    kernels = {path: runtime.kernels(path) for path in runtime.paths}
    units = {path: _loops(F) for path, F in kernels.items()}
    printed = print_c(units, "loops") if language == "c" else print_rust(units)
    unit, F = units[runtime.paths[0]], kernels[runtime.paths[0]]
    source = folder / ("loops.c" if language == "c" else "loops.rs")
    lengths = (_LENGTH[language].format(name, n) for name, (n, _) in constants_of(curve).items())
    declarations = printed.declarations + "".join(lengths)
    source.write_text(f"{declarations}\n{printed.definitions}", encoding="utf-8")
    (folder / "loops.h").write_text(declarations, encoding="utf-8")
    structs, functions, constants = describe_exports(unit, printed.names)
    manifest = Manifest(
        language,
        "loops",
        *curve_record(curve),
        paths=runtime.paths,
        element=printed.names[F.Element],
        structs=structs,
        functions=functions,
        constants=constants,
        algorithms={},
        summaries={},
        formulas={},
    )
    return Generated(source, manifest)

"""Generated code with and without `formulas/found/`: `python -m benchmarks.finds [WORD]`.

The two versions take turns, and each one's least time counts.
"""

import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from opgen.algebra.curve import Curve
from opgen.bench.measure import scalar_samples
from opgen.bench.meter import Meter
from opgen.check.outputs import Generated
from opgen.check.toolchains import default_toolchain, fastest_path
from opgen.codegen.generate import generate
from opgen.codegen.request import Request
from opgen.codegen.selection import candidates
from opgen.codegen.selection.models import library_formulas
from opgen.files import write_files
from opgen.ir.formula import Formula
from opgen.library.curves import load_curve

ROWS = [
    ("k233", "tau-window", "mul_bytes_vartime"),
    ("b233", "wnaf", "mul_bytes_vartime"),
    ("t127-minus", "fixed-window", "mul_bytes"),
]
_TURNS, _SECONDS = 30, 0.005


def _without_finds(curve: Curve) -> list[Formula]:
    return [x for x in library_formulas(curve) if not x.source.startswith("Found by opgen")]


def _meter(request: Request, folder: Path) -> Meter:
    output = generate(request)
    write_files({folder / name: text for name, text in output.files.items()})
    (source,) = folder.glob("*.c")
    path = fastest_path(output.manifest.paths)
    return Meter(Generated(source, output.manifest), path, default_toolchain("c"), folder)


def measure(name: str, algorithm: str, function: str) -> str:
    request = Request(load_curve(name), algorithms=(algorithm,), only=(function,))
    samples = scalar_samples(request.curve)
    with tempfile.TemporaryDirectory() as folder:
        with patch.object(candidates, "library_formulas", _without_finds):
            meters = [_meter(request, Path(folder, "without"))]
        meters.append(_meter(request, Path(folder, "with")))
        turns = [[x.read(function, samples, _SECONDS) for x in meters] for _ in range(_TURNS)]
    assert turns[0][0].results == turns[0][1].results
    before, after = (min(x.seconds for x in readings) for readings in zip(*turns, strict=True))
    return (
        f"{name:13} {algorithm:13} {before * 1e6:7.1f} µs without, {after * 1e6:7.1f} µs with: "
        f"{before / after:.2f} times the speed"
    )


if __name__ == "__main__":
    for row in (row for row in ROWS if all(word in row for word in sys.argv[1:])):
        print(measure(*row), flush=True)

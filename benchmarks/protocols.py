"""python -m benchmarks.protocols [CURVE...]: the time of k*G and of a*G + b*P over that of k*P."""

import sys
import tempfile
from pathlib import Path
from random import Random

from opgen.algebra.encoding import encode_point, encode_scalar
from opgen.check.driver import started
from opgen.check.outputs import find_outputs
from opgen.check.toolchains import default_toolchain, fastest_path
from opgen.codegen.generate import generate
from opgen.codegen.request import Request
from opgen.files import write_files
from opgen.library.curves import load_curve

CURVES = ("p256", "secp256k1", "b233", "k233", "t127-plus", "oef7")
FUNCTIONS = ("mul_bytes", "mul_base_bytes", "mul_add_bytes_vartime")
TABLE_BYTES = 65536
ROUNDS = 15


def times(name: str, folder: Path) -> list[float]:
    """The least of each, over rounds in which they take turns."""
    curve, rng = load_curve(name), Random(0)
    files = generate(Request(curve, only=FUNCTIONS, base_table=TABLE_BYTES)).files
    write_files({folder / file: text for file, text in files.items()})
    (generated,) = find_outputs(folder)
    a, b = (encode_scalar(curve, rng.randrange(curve.order)) for _ in range(2))
    point = encode_point(curve, curve.group.multiply(7, curve.generator))
    calls = list(zip(FUNCTIONS, ((a, point), (a,), (a, b, point)), strict=True))
    with started(generated, fastest_path(generated.manifest.paths), default_toolchain("c")) as code:
        rounds = [[code.time(f, *x, seconds=0.02) for f, x in calls] for _ in range(ROUNDS)]
    return [min(column) for column in zip(*rounds, strict=True)]


def main() -> None:
    print("| Curve | k·P | k·G | a·G + b·P |\n|---|--:|--:|--:|")
    for name in sys.argv[1:] or CURVES:
        with tempfile.TemporaryDirectory() as folder:
            plain, base, both = times(name, Path(folder))
        print(f"| {name} | {plain * 1e6:.1f} µs | {base / plain:.2f} | {both / plain:.2f} |")


if __name__ == "__main__":
    main()

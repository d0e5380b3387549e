"""How time and memory grow with the input: `python -m benchmarks.scaling [campaign]`.

Times are the CPU seconds of the whole command, start-up included.
"""

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from opgen.library import format_op, library

_FOLDER_SIZES = (500, 5000)
_REPEATS = (1, 10)
_JOBS = (1000, 10_000)


def measure(*arguments: str | Path) -> tuple[float, float]:
    return measure_python("-m", "opgen", *arguments)


def measure_python(*arguments: str | Path) -> tuple[float, float]:
    """CPU seconds, and the peak of memory in MB."""
    command = [sys.executable, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def row(title: str, *runs: tuple[float, float]) -> None:
    cells = [f"{seconds:6.2f} s {memory:4.0f} MB" for seconds, memory in runs]
    ratio = f"   time x {runs[-1][0] / runs[0][0]:.1f}" if runs[1:] else ""
    print(f"{title:44}{'   '.join(cells)}{ratio}", flush=True)


def write_folder(folder: Path, size: int) -> Path:
    formulas = library().formulas("shortw/") + library().formulas("binary/lopez-dahab/")
    folder.mkdir()
    for number in range(size):
        formula = replace(formulas[number % len(formulas)], name=f"f{number}")
        (folder / f"f{number}.op").write_text(format_op([formula]))
    return folder


def write_long_formula(path: Path, repeats: int) -> Path:
    """An addition done at `repeats` scales of P2, each result weighed in, so that none is dead."""
    lines = [
        "use shortw",
        "formula long on jacobian:",
        "claim P3 = P1 + P2",
        "X3, Y3, Z3 = 0, 0, 0",
    ]
    for n in range(repeats):
        lines += [
            f"k = X1 + {n + 1}*Z2",
            "U, V, W = add(X1, Y1, Z1, k^2*X2, k^3*Y2, k*Z2)",
            "X3, Y3, Z3 = X3 + U/k^6, Y3 + V/k^9, Z3 + W/k^3",
        ]
    lines += [f"X3, Y3 = {repeats}*X3, {repeats**2}*Y3", f"nonzero {repeats}"]
    path.write_text("\n".join(lines) + "\n")
    return path


def campaigns() -> None:
    """The shortest jobs that there are, so that the campaign's own work shows."""
    with tempfile.TemporaryDirectory() as name:
        program = Path(name, "sum.op")
        program.write_text("program sum(a, b) -> (c):\n    c = a + b\n")
        flags = program, "--moves", "0", "--rounds", "1", "--workers", "1", "--seeds"
        runs = (measure("campaign", Path(name, str(n)), *flags, str(n)) for n in _JOBS)
        row(f"campaign: {' and '.join(map(str, _JOBS))} jobs", *runs)


def main() -> None:
    row("--help", min(measure("--help") for _ in range(5)))
    row("import opgen.api", min(measure_python("-c", "import opgen.api") for _ in range(5)))
    row(
        "verify one library formula",
        min(measure("verify", "jacobian/triple-a-minus-3") for _ in range(3)),
    )
    if reference := os.environ.get("OPGEN_REFERENCE"):
        row("verify the EFD", measure("verify", Path(reference, "efd")))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        page = ("-o", scratch / "page.html", "--moves", "0")
        folders = [write_folder(scratch / str(size), size) for size in _FOLDER_SIZES]
        for command, *options in (("cost",), ("verify",), ("report", *page)):
            runs = (measure(command, folder, *options) for folder in folders)
            row(f"{command}: {' and '.join(map(str, _FOLDER_SIZES))} formulas", *runs)
        files = [write_long_formula(scratch / f"long{n}.op", n) for n in _REPEATS]
        for command, *options in (
            ("verify",),
            ("optimize", "--moves", "2000"),
            ("schedule",),
            ("generate", "--curve", "p256", "-o", scratch / "out"),
            ("report", *page),
        ):
            runs = (measure(command, file, *options) for file in files)
            row(f"{command}: a formula, and one {_REPEATS[-1]} times as long", *runs)


if __name__ == "__main__":
    if sys.argv[1:] != ["campaign"]:
        main()
    campaigns()

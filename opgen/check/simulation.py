"""Simulates an accelerator against the reference arithmetic."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from opgen.check.outputs import Generated
from opgen.codegen.hardware.cases import Case, testbench_for
from opgen.errors import CheckError, InputError, suggest

_LONGEST_LOG = 2000
_PATIENCE_SECONDS = 3600


@dataclass(frozen=True)
class Simulator:
    """Its commands run in a folder with `design.v` and `testbench.v`, whose module is `{top}`."""

    name: str
    build: Sequence[str]
    run: Sequence[str]


_SOURCES = ("design.v", "testbench.v")
SIMULATORS = {
    "icarus": Simulator(
        "Icarus Verilog", ("iverilog", "-g2005", "-s", "{top}", *_SOURCES), ("vvp", "-n", "a.out")
    ),
    "verilator": Simulator(
        "Verilator",
        ("verilator", "--binary", "--top-module", "{top}", "-o", "run", *_SOURCES),
        ("obj_dir/run",),
    ),
}


def simulator_named(name: str) -> Simulator:
    """With no name, the first that is installed."""
    if name and name not in SIMULATORS:
        remedy = suggest(name, SIMULATORS, f"choose from {', '.join(SIMULATORS)}")
        raise InputError(f"there is no simulator `{name}`", remedy)
    wanted = [SIMULATORS[name]] if name else list(SIMULATORS.values())
    for simulator in wanted:
        if shutil.which(simulator.build[0]):
            return simulator
    names, packages = " or ".join(x.name for x in wanted), " or ".join(x.build[0] for x in wanted)
    raise InputError(f"simulating needs {names}", f"install the package {packages}")


def run_tool(command: Sequence[str], folder: Path) -> str:
    """What it prints. Raises CheckError if it fails."""
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_PATIENCE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise CheckError(f"{command[0]} did not end in {_PATIENCE_SECONDS} s") from None
    except OSError as error:
        raise InputError(f"cannot run {command[0]}: {error.strerror}", "install it") from None
    log = done.stdout.decode(errors="replace")
    if done.returncode:
        raise CheckError(f"{command[0]} failed\n{log[-_LONGEST_LOG:].strip()}")
    return log


def simulate(
    generated: Generated, cases: dict[str, list[Case]], simulator: Simulator
) -> dict[str, list[int]]:
    """The cycles of each case, by operation. Raises CheckError at the first wrong answer.

    The cases are in the order of the operations.
    """
    manifest = generated.manifest
    titles = [f"`{name}` on {case.title}" for name, each in cases.items() for case in each]
    with tempfile.TemporaryDirectory(prefix="opgen-") as name:
        folder = Path(name)
        shutil.copyfile(generated.source, folder / "design.v")
        (folder / "testbench.v").write_text(testbench_for(manifest, cases), encoding="utf-8")
        run_tool([word.format(top=f"{manifest.prefix}_tb") for word in simulator.build], folder)
        try:
            log = run_tool(simulator.run, folder)
        except CheckError as error:
            if found := re.search(r"FAIL: case (\d+) (.*)", error.cause):
                raise CheckError(f"{titles[int(found[1]) - 1]} {found[2]}") from None
            raise
    cycles = re.findall(r"^case \d+: operation \d+ took (\d+) cycles", log, re.MULTILINE)
    if f"PASS: {len(titles)} cases" not in log or len(cycles) != len(titles):
        raise CheckError(f"the simulation ended early\n{log[-_LONGEST_LOG:].strip()}")
    counts = map(int, cycles)
    return {name: [next(counts) for _ in each] for name, each in cases.items()}

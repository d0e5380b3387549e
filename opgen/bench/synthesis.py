"""`opgen bench` on Verilog: cycles from a simulation, and area from Yosys."""

import json
import re
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from opgen.check.outputs import Generated
from opgen.check.simulation import run_tool, simulate, simulator_named
from opgen.codegen.hardware.cases import reference_cases
from opgen.codegen.hardware.record import Accelerator
from opgen.errors import InputError

# `synth -lut 4`, but the memories stay memories. Each module is mapped once.
_SCRIPT = """
read_verilog design.v
synth -top {top} -run :fine
opt -fast -full
techmap
opt -fast
abc -fast -lut 4
opt -fast
flatten
opt_clean
tee -q -o cells.json stat -json
tee -q -o memories.txt dump t:$mem_v2
delete t:$mem_v2
tee -q -o depth.txt ltp -noff
"""


@dataclass(frozen=True)
class Timing:
    """Atomic blocks are timed on a random scalar. `loop_cycles` are those of Miller's loop."""

    name: str
    cycles: int
    loop_cycles: int | None
    block_cycles: Sequence[int]


@dataclass(frozen=True)
class Area:
    """`ram_bits` hold the registers, and `rom_bits` the microcode. `depth` is in LUTs."""

    toolchain: str
    luts: int
    flip_flops: int
    ram_bits: int
    rom_bits: int
    depth: int


@dataclass(frozen=True)
class Synthesis(Area):
    curve: str
    multipliers: int
    digit: int
    results: Sequence[Timing]


def bench(code: Generated) -> Synthesis:
    manifest, simulator = code.manifest, simulator_named("")
    accelerator = Accelerator.read(manifest.hardware)
    area = synthesise(code.source, manifest.prefix)
    cases = {name: each[:1] for name, each in reference_cases(manifest, False).items()}
    cycles = simulate(code, cases, simulator)
    timings = [
        Timing(x.name, max(cycles[x.name], default=x.most_cycles), x.loop_cycles, x.block_cycles)
        for x in accelerator.operations
    ]
    return Synthesis(
        **vars(area),
        curve=manifest.subject.name,
        multipliers=accelerator.multipliers,
        digit=accelerator.digit,
        results=timings,
    )


def synthesise(source: Path, top: str) -> Area:
    if not shutil.which("yosys"):
        raise InputError("measuring an accelerator needs Yosys", "install the package yosys")
    with tempfile.TemporaryDirectory(prefix="opgen-") as name:
        folder = Path(name)
        shutil.copyfile(source, folder / "design.v")
        (folder / "script.ys").write_text(_SCRIPT.format(top=top))
        run_tool(["yosys", "-q", "script.ys"], folder)
        report, memories, path = (
            (folder / x).read_text() for x in ("cells.json", "memories.txt", "depth.txt")
        )
    statistics = json.loads(report)
    cells = statistics["modules"][f"\\{top}"]["num_cells_by_type"]
    bits = {True: 0, False: 0}  # by whether it is written
    for memory in memories.split("cell $mem_v2")[1:]:
        size = {k: int(v) for k, v in re.findall(r"\\(SIZE|WIDTH|WR_PORTS) (\d+)\n", memory)}
        bits[size["WR_PORTS"] > 0] += size["SIZE"] * size["WIDTH"]
    return Area(
        " ".join(statistics["creator"].split()[:2]),
        cells.get("$lut", 0),
        sum(count for kind, count in cells.items() if "DFF" in kind),
        bits[True],
        bits[False],
        max(map(int, re.findall(r"length=(\d+)", path))),
    )

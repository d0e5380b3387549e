"""Cycles and area of accelerators, against the published ones: `python -m benchmarks.hardware`.

Arguments choose rows by name. With `--place COMMAND`, such as `nextpnr-ecp5`, each is also placed
and routed, which takes minutes.
"""

import argparse
import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from opgen import api
from opgen.bench import synthesis
from opgen.check.outputs import Generated, find_outputs
from opgen.check.simulation import run_tool
from opgen.cli.output import progress, say_table
from opgen.codegen.hardware.record import Accelerator


@dataclass(frozen=True)
class Row:
    curve: str
    multipliers: int
    digit: int
    pairing: bool = True
    most_loop_cycles: int | None = None
    most_luts: int | None = None

    def __str__(self) -> str:
        return f"{self.curve}-{self.multipliers}-{self.digit}"


ROWS = [
    Row("ss97", 9, 3, most_loop_cycles=4500),
    Row("ss97", 7, 3, most_loop_cycles=5000, most_luts=12_000),
    Row("b233", 3, 8, pairing=False),
]

_DEVICE = ("--45k", "--package", "CABGA554", "--speed", "8")
# No package has pins for two elements, so operands arrive one bit at a time.
_HARNESS = """
module harness (input wire clk, input wire serial, output reg [{data} + 1:0] pins);
    reg [{inputs} - 1:0] inputs;
    wire [{data} + 1:0] outputs;
    always @(posedge clk) {{inputs, pins}} <= {{inputs[{inputs} - 2:0], serial, outputs}};
    {top} accelerator (
        .clk(clk), .busy(outputs[0]), .done(outputs[1]), .data_out(outputs[2 +: {data}]),
        {connections}
    );
endmodule
"""


def megahertz(code: Generated, nextpnr: str) -> float:
    """The clock that nextpnr estimates for a Lattice ECP5."""
    ports, folder = Accelerator.read(code.manifest.hardware).ports, code.source.parent
    widths = {"reset": 1, "start": 1, "write": 1, "operation": ports.operation}
    widths |= {"address": ports.address, "data_in": ports.data, "scalar": ports.scalar}
    connections, used = [], 0
    for name, width in widths.items():
        connections += [f".{name}(inputs[{used} +: {width}])"] * bool(width)
        used += width
    facts = {"top": code.manifest.prefix, "data": ports.data, "inputs": used}
    (folder / "harness.v").write_text(_HARNESS.format(**facts, connections=", ".join(connections)))
    script = "synth_ecp5 -nowidelut -top harness -json placed.json"
    run_tool(["yosys", "-q", "-p", script, code.source.name, "harness.v"], folder)
    flags = ("--json", "placed.json", "--seed", "1", "--report", "report.json")
    log = run_tool([nextpnr, *_DEVICE, *flags, "--freq", "100", "--timing-allow-fail"], folder)
    print(log, file=sys.stderr)
    (clock,) = json.loads((folder / "report.json").read_text())["fmax"].values()
    return float(clock["achieved"])


def measure(row: Row, nextpnr: str | None) -> tuple[tuple[str, ...], bool]:
    options = {"multipliers": row.multipliers, "digit": row.digit}
    files = api.generate(api.Order(row.curve, "verilog", pairing=row.pairing, **options))
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        (code,) = find_outputs(Path(folder))
        found = synthesis.bench(code)
        clock = f"{megahertz(code, nextpnr):.0f}" if nextpnr else ""
    (timing,) = found.results
    limits = ((timing.loop_cycles, row.most_loop_cycles), (found.luts, row.most_luts))
    is_met = all(figure <= most for figure, most in limits if figure and most)
    figures = (timing.loop_cycles, timing.cycles, found.luts, found.flip_flops)
    figures += (found.ram_bits, found.rom_bits, found.depth)
    cells = (f"{n:,}" if n else "" for n in figures)
    return (str(row), *cells, clock, "" if is_met else "missed"), is_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(map(str, ROWS)))
    parser.add_argument("--place", metavar="COMMAND")
    arguments = parser.parse_args()
    for name in set(arguments.rows) - set(map(str, ROWS)):
        parser.error(f"there is no row {name}")
    results = []
    with progress("measuring") as update:
        for row in ROWS:
            if not arguments.rows or str(row) in arguments.rows:
                update(f"measuring {row}")
                results.append(measure(row, arguments.place))
    columns = ("curve-K-D", "Miller loop", "cycles", "LUT4s", "flip-flops", "RAM bits", "ROM bits")
    say_table((*columns, "depth", "MHz", ""), [cells for cells, _ in results])
    return 0 if all(is_met for _, is_met in results) else 1


if __name__ == "__main__":
    sys.exit(main())

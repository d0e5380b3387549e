"""python -m benchmarks.microcontroller [CURVE...]: the tables of docs/microcontrollers.md."""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.microcontroller import firmware
from opgen.bench import footprint
from opgen.check.outputs import Generated, find_outputs
from opgen.codegen.generate import generate
from opgen.codegen.request import Request
from opgen.files import write_files
from opgen.library.curves import load_curve

CURVES = (
    *("p256", "secp256k1", "brainpoolp256r1", "sm2", "bn254", "curve25519", "edwards25519"),
    *("b233", "k233", "t127-plus", "ss97", "oef7"),
)
ATOMIC = ("p256", "b233", "t127-plus")


def compiler(cpu: str) -> tuple[str, ...]:
    return "arm-none-eabi-gcc", "-Os", f"-mcpu={cpu}"


def written(folder: Path, curve: str, **options: Any) -> Generated:
    files = generate(Request(load_curve(curve), profile="small", **options)).files
    write_files({folder / name: text for name, text in files.items()})
    return find_outputs(folder)[0]


def uses(generated: Generated, cpu: str) -> dict[str, footprint.Use]:
    """As `opgen bench --emulator` finds them, on the path that the compiler takes."""
    os.environ["CC"], os.environ["CFLAGS"] = " ".join(compiler(cpu)), ""
    return {use.name: use for use in next(footprint.measure(generated, ["qemu-arm"])).results}


def millions(use: footprint.Use) -> str:
    return f"{use.instructions / 1e6:.2f}M"


def print_firmware(folder: Path) -> None:
    generated = written(folder, "p256", only=firmware.FUNCTIONS)
    print("| CPU | Code | Stack: ECDH, signing, verifying | ECDH | k·G | a·G + b·P |")
    print("|---|--:|--:|--:|--:|--:|")
    for cpu in ("cortex-m4", "cortex-m0"):
        whole, found = firmware.measure(generated, compiler(cpu)), uses(generated, cpu)
        counts = " | ".join(millions(found[name]) for name in firmware.FUNCTIONS[:3])
        print(f"| {cpu} | {whole.code:,} | {', '.join(map(str, whole.stacks))} | {counts} |")


def print_multiplication(folder: Path, curve: str, *algorithms: str) -> None:
    name = "mul_bytes_vartime" if algorithms else "mul_bytes"
    generated = written(folder, curve, algorithms=algorithms, only=(name,))
    (algorithm,), use = generated.manifest.algorithms, uses(generated, "cortex-m4")[name]
    print(f"| {curve} | {algorithm} | {use.code_bytes:,} | {use.stack_bytes:,} | {millions(use)} |")


def main() -> None:
    curves = sys.argv[1:] or CURVES
    with tempfile.TemporaryDirectory() as folder:
        if "p256" in curves:
            print_firmware(Path(folder, "firmware"))
        print("\n| Curve | Algorithm | Code | Stack | Instructions |\n|---|---|--:|--:|--:|")
        for number, curve in enumerate(curves):
            print_multiplication(Path(folder, str(number)), curve)
        for curve in (curve for curve in curves if curve in ATOMIC):
            print_multiplication(Path(folder, curve), curve, "atomic")


if __name__ == "__main__":
    main()
